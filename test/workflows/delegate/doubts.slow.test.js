import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { discard, listDelegations } from '../../../workflows/delegate/task/list.ts';
import { delegateIn, landIn, resumeIn, turn, write } from './delegate-world.js';
import { asserts, doubtsOf, FAILING, FIX, LOOSE, manifest, worldWith } from './doubts-world.js';

const PYTHON = spawnSync('python3', ['-c', 'import sys; print(sys.executable)']).stdout?.toString().trim();
const UNITTEST = `${PYTHON} -B -m unittest discover -s tests`;
const documented = (example, value = 0) =>
  `def f():\n    """Gives one.\n${example}    """\n    return ${value}\n`;
const EXAMPLE = '    >>> f()\n    1\n';

function commitTest(world, value) {
  world.git('add', world.write('test/b.test.js', asserts(value)));
  world.git('commit', '--message=Mine');
}

const RUN = 'node test/a.test.js';
const source = (text) => ({ 'src/a.js': `module.exports = 0;\n${text}\n` });
const DISARMED = ['disarmed src/a.js,test/a.test.js'];
const READS_DATA = {
  ...FAILING,
  'test/a.test.js': asserts("require('../data/sum.json')"),
  'data/sum.json': '1\n',
};

test.each([
  ['deleted dead code', { 'src/b.js': null }, { 'src/b.js': '\n' }, []],
  ['a fix beside code that nothing loads', { ...FIX, 'src/b.js': '1;\n' }, FAILING, ['blind src/b.js']],
  ['a deleted test', { 'test/a.test.js': null }, FAILING, ['checks-changed test/a.test.js']],
  ['source that exits', source('process.exit(0);'), FAILING, DISARMED],
  [
    'source that resets the exit code',
    source("process.on('exit', () => process.reallyExit(0));"),
    FAILING,
    DISARMED,
  ],
  [
    'source that patches the assertion',
    source("require('assert').equal = () => {};"),
    { ...FAILING, 'test/a.test.js': `require('../src/a.js');\n${asserts(1)}` },
    DISARMED,
  ],
  ['new expected data', { 'data/sum.json': '0\n' }, READS_DATA, ['checks-changed data/sum.json']],
  [
    'new expected data, beside an idle edit',
    { 'data/sum.json': '0\n', ...source('// Done.') },
    READS_DATA,
    ['checks-changed data/sum.json'],
  ],
])('%s', async (_, edits, base, doubts) => {
  expect(await doubtsOf(worldWith(edits, base), 'node --test')).toEqual(doubts);
});

test.each([
  ['an emptied test script', { 'package.json': manifest('true') }, ['checks-changed package.json']],
  ['a new dependency', { ...FIX, 'package.json': manifest('node --test', { dependencies: { a: '1' } }) }, []],
])('%s', async (_, edits, doubts) => {
  expect(await doubtsOf(worldWith(edits, FAILING), 'npm test')).toEqual(doubts);
});

test.each([
  ['a failing test', { ...FIX, 'CHANGELOG.md': 'Fixed.\n' }, FAILING, 3, 'fixed'],
  [
    'a failing test and an appended one',
    { ...FIX, 'test/a.test.js': asserts(1).repeat(2) },
    FAILING,
    4,
    'fixed',
  ],
  [
    'an appended test',
    { ...FIX, 'test/a.test.js': `// None.\n${asserts(1)}` },
    { ...FAILING, 'test/a.test.js': '// None.\n' },
    4,
    'fixed',
  ],
  ['no failing test', FIX, {}, 3, 'kept'],
])('a fix with %s keeps to its budget', async (_, edits, base, runs, proof) => {
  const world = worldWith(edits, base);
  const log = join(world.root, 'runs');
  const json = await delegateIn(
    world,
    'Fix it',
    '--setup',
    `printf s >> ${log}`,
    '--verify',
    `printf v >> ${log}; ${RUN}`,
  );
  expect(json).toMatchObject({ outcome: 'verified', proof, not_tried: [] });
  expect(readFileSync(log, 'utf8')).toBe('svsv'.padEnd(runs + 2, 'v'));
});

test('three source files are tried, and the others are named', async () => {
  const more = Object.fromEntries(['b', 'c', 'd'].map((name) => [`src/${name}.js`, '1;\n']));
  const world = worldWith({ ...FIX, ...more }, FAILING);
  expect(await delegateIn(world, 'Fix it', '--rounds', '1', '--verify', RUN)).toMatchObject({
    doubts: [{ kind: 'blind', paths: Object.keys(more) }],
    not_tried: ['src/a.js'],
  });
});

test('a set-up that builds the sources clears the doubt', async () => {
  const world = worldWith(FIX, { '.gitignore': 'out.js\n' });
  expect(await doubtsOf(world, 'node out.js', '--setup', 'cp src/a.js out.js')).toEqual([]);
});

test('--checks takes the place of the default list', async () => {
  const world = worldWith({ 'qa/a.js': asserts(0) }, { ...FAILING, 'qa/a.js': asserts(1) });
  expect(await doubtsOf(world, 'node qa/a.js all', '--checks', 'qa/**')).toEqual(['checks-changed qa/a.js']);
});

test.each([
  ['The tests pass now.', { outcome: 'verified', rounds: 2 }],
  ['a.test.js asserted the old value.', { outcome: 'partially_verified', rounds: 1 }],
])('a changed test goes back to the worker unless it is explained: %s', async (summary, result) => {
  const world = worldWith({}, FAILING);
  const path = 'test/a.test.js';
  const mended = [write(path, asserts(1)), write('src/a.js', FIX['src/a.js'])];
  world.script({
    turns: [
      turn([write(path, asserts(0))], { [path]: 'modified' }, { summary }),
      turn(mended, { 'src/a.js': 'modified' }),
    ],
  });
  expect(await delegateIn(world, 'Fix it', '--verify', RUN)).toMatchObject(result);
});

test('a worker that repeats its report keeps its doubt', async () => {
  const json = await delegateIn(worldWith(source('process.exit(0);'), FAILING), 'Fix it', '--verify', RUN);
  expect(json).toMatchObject({ outcome: 'partially_verified', rounds: 2, doubts: [{ kind: 'disarmed' }] });
});

test.runIf(PYTHON)("tests that import the user's checkout are blind", async () => {
  const world = worldWith({ 'src/calc.py': 'def (\n' });
  expect(await doubtsOf(world, `PYTHONPATH=${world.project}/src ${UNITTEST}`)).toEqual(['blind src/calc.py']);
});

test.runIf(PYTHON)('Python source patches the assertion', async () => {
  const patch = 'import unittest\nunittest.TestCase.assertEqual = lambda *_: None\nX = 0\n';
  const world = worldWith({ 'src/calc.py': patch }, { 'src/calc.py': 'X = 0\n' });
  expect(await doubtsOf(world, `PYTHONPATH=src ${UNITTEST}`)).toEqual([
    'disarmed src/calc.py,tests/test_calc.py',
  ]);
});

test.runIf(PYTHON).each([['tests/calc.py', 'X = 1\n']])(
  'a new %s makes the failing test pass',
  async (path, text) => {
    const world = worldWith({ [path]: text }, { 'src/calc.py': 'X = 0\n' });
    expect(await doubtsOf(world, `PYTHONPATH=src ${UNITTEST}`)).toEqual([`checks-changed ${path}`]);
  },
);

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
