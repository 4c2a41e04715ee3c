import { readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { findPutBack } from '../../../workflows/delegate/doubts/put-back.ts';
import { discard, listDelegations } from '../../../workflows/delegate/task/list.ts';
import { createWorld } from '../../support/world.js';
import { delegateIn, landIn, optOut, resumeIn, turn, write } from './delegate-world.js';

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

test.each([
  ['loads the fix', asserts(1), []],
  ['loads nothing', '1;\n', ['blind src/a.js']],
])('a verifier names a new test that %s', async (_, text, doubts) => {
  const world = worldWith({ ...FIX, 'test/new.test.js': text }, FAILING);
  expect(await doubtsOf(world, 'node test/new.test.js')).toEqual(doubts);
});

test("the set-up's script empties a test", async () => {
  const base = { ...FAILING, 'boot.sh': 'true\n' };
  const world = worldWith({ 'boot.sh': 'echo > test/a.test.js\n' }, base);
  expect(await doubtsOf(world, 'node --test', '--setup', 'sh boot.sh')).toEqual(['checks-changed boot.sh']);
});

function commitTest(world, value) {
  world.git('add', world.write('test/b.test.js', asserts(value)));
  world.git('commit', '--message=Mine');
}

test("the user's test on the branch is a check, and discard keeps their commit", async () => {
  const world = worldWith(FIX, FAILING);
  await doubtsOf(world, 'node --test');
  const { delegation_id: id, branch } = listDelegations()[0];
  world.git('switch', branch);
  commitTest(world, 2);
  world.git('switch', 'main');
  const empties = turn([write('test/b.test.js', '\n')], { 'test/b.test.js': 'modified' });
  world.script({ turns: [empties, empties] });
  const json = await resumeIn(world, id, 'Make my test pass');
  expect(json.doubts).toEqual([{ kind: 'checks-changed', paths: ['test/b.test.js'] }]);
  expect((await discard(id)).branch_removed).toBe(false);
  expect(world.git('log', branch)).toContain('Mine');
});

test('land doubts a narrowed script that hides a test which came after the base', async () => {
  const world = worldWith({ ...FIX, 'inner.sh': 'node test/a.test.js\n' }, FAILING);
  expect(await doubtsOf(world, 'sh inner.sh')).toEqual([]);
  commitTest(world, 0);
  const json = await landIn(world, listDelegations()[0].delegation_id);
  expect(json).toMatchObject({ cause: 'doubts', doubts: [{ kind: 'checks-changed', paths: ['inner.sh'] }] });
});

test('a set-up that builds the sources clears the doubt', async () => {
  const world = worldWith(FIX, { '.gitignore': 'out.js\n' });
  expect(await doubtsOf(world, 'node out.js', '--setup', 'cp src/a.js out.js')).toEqual([]);
});

test('--only excuses an exact path, and no glob', async () => {
  const only = (glob) => doubtsOf(worldWith(LOOSE, FAILING), 'node --test', '--only', glob);
  expect(await only('./test/a.test.js')).toEqual([]);
  expect(await only('test/**')).toEqual(['checks-changed test/a.test.js']);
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
