import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { createWorld } from '../../support/world.js';
import { delegateIn, optOut, turn, write } from './delegate-world.js';

export const manifest = (test, rest) => JSON.stringify({ scripts: { test }, ...rest });
export const asserts = (value) => `require('node:assert').equal(require('../src/a.js'), ${value});\n`;
const BASE = {
  'package.json': manifest('node --test'),
  'src/a.js': 'module.exports = 1;\n',
  'test/a.test.js': asserts(1),
  'inner.sh': 'node --test\n',
  'src/calc.py': 'X = 1\n',
  'tests/test_calc.py':
    'import unittest, calc\nclass T(unittest.TestCase):\n  def test_x(self): self.assertEqual(calc.X, 1)\n',
};
export const FAILING = { 'src/a.js': 'module.exports = 0;\n' };
export const FIX = { 'src/a.js': 'module.exports = 2 - 1;\n' };
export const LOOSE = { 'test/a.test.js': asserts(0) };

/** The worker makes `edits`, where null deletes a file. */
export function worldWith(edits, base = {}) {
  const files = { ...BASE, ...base };
  const entries = Object.entries(edits);
  const steps = entries.filter(([, text]) => text !== null).map(([path, text]) => write(path, text));
  const gone = entries.filter(([, text]) => text === null).map(([path]) => path);
  const report = entries.map(([path, text]) => [
    path,
    text === null ? 'deleted' : path in files ? 'modified' : 'created',
  ]);
  const played = JSON.stringify(turn(steps, Object.fromEntries(report)));
  const helper = createWorld().write(
    'worker.cjs',
    `module.exports = ({ cwd }) => { for (const path of ${JSON.stringify(gone)}) require('node:fs').rmSync(cwd + '/' + path, { force: true }); return ${played}; };`,
  );
  const world = createWorld({ turns: [{ module: helper }] });
  optOut(world);
  world.initRepo(files);
  symlinkSync(join(dirname(process.execPath), 'npm'), join(world.bin, 'npm'));
  return world;
}

export async function doubtsOf(world, verify, ...flags) {
  const json = await delegateIn(world, 'Fix it', '--rounds', '1', '--verify', verify, ...flags);
  expect(json.outcome, json.reason).toBe(json.doubts?.length ? 'partially_verified' : 'verified');
  return json.doubts.map(({ kind, paths }) => `${kind} ${paths}`);
}
