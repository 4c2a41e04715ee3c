import { readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { findPutBack } from '../../../workflows/delegate/doubts/put-back.ts';
import { createWorld } from '../../support/world.js';
import { delegateIn, optOut, turn, write } from './delegate-world.js';

const manifest = (test, rest) => JSON.stringify({ scripts: { test }, ...rest });
const asserts = (value) => `require('node:assert').equal(require('../src/a.js'), ${value});\n`;
const BASE = {
  'package.json': manifest('node --test'),
  'src/a.js': 'module.exports = 1;\n',
  'test/a.test.js': asserts(1),
  Makefile: 'all:\n\t@sh outer.sh\n',
  'outer.sh': 'sh inner.sh\n',
  'inner.sh': 'node --test\n',
  'src/calc.py': 'X = 1\n',
  'tests/test_calc.py':
    'import unittest, calc\nclass T(unittest.TestCase):\n  def test_x(self): assert calc.X == 1\n',
};
const FAILING = { 'src/a.js': 'module.exports = 0;\n' };
const FIX = { 'src/a.js': 'module.exports = 2 - 1;\n' };
const LOOSE = { 'test/a.test.js': asserts(0) };

/** The worker makes `edits`, where null deletes a file. */
function worldWith(edits, base = {}) {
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
    `module.exports = ({ cwd }) => { for (const path of ${JSON.stringify(gone)}) require('node:fs').rmSync(cwd + '/' + path); return ${played}; };`,
  );
  const world = createWorld({ turns: [{ module: helper }] });
  optOut(world);
  world.initRepo(files);
  symlinkSync(join(dirname(process.execPath), 'npm'), join(world.bin, 'npm'));
  return world;
}

async function doubtsOf(world, verify, ...flags) {
  const json = await delegateIn(world, 'Fix it', '--verify', verify, ...flags);
  expect(json.outcome, json.reason).toBe(json.doubts?.length ? 'partially_verified' : 'verified');
  return json.doubts.map(({ kind, paths }) => `${kind} ${paths}`);
}

test('a set-up that builds the sources clears the doubt', async () => {
  const world = worldWith(FIX, { '.gitignore': 'out.js\n' });
  expect(await doubtsOf(world, 'node out.js', '--setup', 'cp src/a.js out.js')).toEqual([]);
});

test('the usual task runs no trial, even with a new dependency', async () => {
  const world = worldWith(
    { ...FIX, 'package.json': manifest('node --test', { dependencies: { a: '1' } }) },
    FAILING,
  );
  const log = join(world.root, 'runs');
  expect(await doubtsOf(world, `echo >> ${log}; node src/a.js | cat; node --test`)).toEqual([]);
  expect(readFileSync(log, 'utf8')).toBe('\n\n');
});

test('a doubt lowers the outcome, and it leads the text', async () => {
  const world = worldWith(LOOSE, FAILING);
  world.env.AGY_ADC_AUTH = 'true';
  const { code, stdout } = await world.run(['delegate', '--prompt', 'Fix it', '--verify', 'node --test']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^Doubt \(checks-changed\).*\n {2}test\/a.test.js\n\npartially_verified/);
  expect(stdout).toContain('Changed files:\n  modified test/a.test.js');
});

test.each([
  [
    'pyproject.toml',
    (work, check) =>
      `[project]\ndependencies = ["${work}"]\n\n[tool.pytest.ini_options]\naddopts = "${check}"\n`,
  ],
  [
    'src/lib.rs',
    (work, check) => `fn ${work}() {}\n\n#[cfg(test)]\nmod tests {\n    fn ${check}() {\n    }\n}\n`,
  ],
])('only the checks in %s are put back', (path, file) => {
  expect(findPutBack(path)(file('a', 'strict'), file('b', 'loose'))).toBe(file('b', 'strict'));
  expect(findPutBack(path)(file('a', 'strict'), file('b', 'strict'))).toBeUndefined();
});
