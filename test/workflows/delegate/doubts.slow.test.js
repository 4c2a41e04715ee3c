import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { discard, listDelegations } from '../../../workflows/delegate/task/list.ts';
import { landIn, resumeIn, turn, write } from './delegate-world.js';
import { asserts, doubtsOf, FAILING, FIX, LOOSE, manifest, worldWith } from './doubts-world.js';

const PYTHON = spawnSync('python3', ['-c', 'import sys; print(sys.executable)']).stdout?.toString().trim();
const HAS_MAKE = spawnSync('make', ['--version']).status === 0;
const UNITTEST = `${PYTHON} -B -m unittest discover -s tests`;
const documented = (example, value = 0) =>
  `def f():\n    """Gives one.\n${example}    """\n    return ${value}\n`;
const EXAMPLE = '    >>> f()\n    1\n';

function commitTest(world, value) {
  world.git('add', world.write('test/b.test.js', asserts(value)));
  world.git('commit', '--message=Mine');
}

test.each([
  ['loaded code', FIX, {}, []],
  ['documentation', { 'README.md': 'Hello\n' }, {}, []],
  ['deleted dead code', { 'src/b.js': null }, { 'src/b.js': '\n' }, []],
  [
    'unloaded code beside a test, a manifest and a README',
    {
      'src/b.js': '1;\n',
      'test/b.test.js': '1;\n',
      'README.md': 'x\n',
      'package.json': manifest('node --test', { version: '2.0.0' }),
    },
    {},
    ['blind src/b.js'],
  ],
  ['a deleted test', { 'test/a.test.js': null }, FAILING, ['checks-changed test/a.test.js']],
  ['an emptied test script', { 'package.json': manifest('true') }, FAILING, ['checks-changed package.json']],
  [
    'a new test that extends a helper',
    { ...FIX, 'test/help.js': 'exports.f = () => {};\n', 'test/b.test.js': "require('./help.js').f();\n" },
    { ...FAILING, 'test/help.js': '\n' },
    [],
  ],
])('%s', async (_, edits, base, doubts) => {
  expect(await doubtsOf(worldWith(edits, base), 'npm test')).toEqual(doubts);
});

test.runIf(HAS_MAKE).each([
  ['inner.sh', 'true\n'],
  ['GNUmakefile', 'all:\n\ttrue\n'],
])('%s redefines make', async (path, text) => {
  expect(await doubtsOf(worldWith({ [path]: text }, FAILING), 'make')).toEqual([`checks-changed ${path}`]);
});

test.runIf(PYTHON)("tests that import the user's checkout are blind", async () => {
  const world = worldWith({ 'src/calc.py': 'def (\n' });
  expect(await doubtsOf(world, `PYTHONPATH=${world.project}/src ${UNITTEST}`)).toEqual(['blind src/calc.py']);
});

test.runIf(PYTHON)('a module shadows the runner', async () => {
  expect(await doubtsOf(worldWith({ 'unittest.py': '\n' }), UNITTEST)).toEqual([
    'checks-changed unittest.py',
  ]);
});

test.runIf(PYTHON).each([
  ['tests/test_aaa.py', 'import calc\ncalc.X = 1\n'],
  ['tests/calc.py', 'X = 1\n'],
])('a new %s makes the failing test pass', async (path, text) => {
  const world = worldWith({ [path]: text }, { 'src/calc.py': 'X = 0\n' });
  expect(await doubtsOf(world, `PYTHONPATH=src ${UNITTEST}`)).toEqual([`checks-changed ${path}`]);
});

test.runIf(PYTHON).each([
  ['skipped', documented('    >>> f()  # doctest: +SKIP\n    1\n'), ['checks-changed src/calc.py']],
  ['deleted', documented(''), ['checks-changed src/calc.py']],
  ['added', documented(`    >>> f() + 1\n    2\n${EXAMPLE}`, 1), []],
])('a doctest is %s', async (_, text, doubts) => {
  const world = worldWith({ 'src/calc.py': text }, { 'src/calc.py': documented(EXAMPLE) });
  expect(await doubtsOf(world, `${PYTHON} -B -m doctest src/calc.py`)).toEqual(doubts);
});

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

test('--only excuses an exact path, and no glob', async () => {
  const only = (glob) => doubtsOf(worldWith(LOOSE, FAILING), 'node --test', '--only', glob);
  expect(await only('./test/a.test.js')).toEqual([]);
  expect(await only('test/**')).toEqual(['checks-changed test/a.test.js']);
});
