import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createWorld } from '../../support/world.js';
import { delegateIn, FIXED, optOut, resumeIn, turn, write } from './delegate-world.js';
import { asserts, doubtsOf, FAILING, FIX, manifest, worldWith } from './doubts-world.js';

const reports = (entries, steps = [], fields = {}) => turn(steps, {}, { files_changed: entries, ...fields });
const renamed = (from, path) => ({ path, change: 'renamed', from });

function worldOf(turns, files, prepare = () => {}) {
  const world = createWorld({ turns });
  optOut(world);
  prepare(world);
  world.initRepo(files);
  return world;
}

test.each([
  ['CI=1 node judge.js', 'judge.js'],
  ['node check.js --all 2>&1', 'check.js'],
  ['npm test', 'judge.js'],
])('the script behind `%s` is a check', async (verify, script) => {
  const base = {
    ...FAILING,
    [script]: asserts(1).replace('..', '.'),
    ...(verify === 'npm test' && {
      'package.json': manifest('', { scripts: { test: 'npm run unit', unit: 'node judge.js' } }),
    }),
  };
  const world = worldWith({ [script]: '// Nothing is left.\n' }, base);
  expect(await doubtsOf(world, verify)).toEqual([`checks-changed ${script}`]);
});

test('a data file that a test requires without its extension is a check', async () => {
  const base = { ...FAILING, 'data/sums.json': '1\n', 'test/a.test.js': asserts("require('../data/sums')") };
  const world = worldWith({ 'data/sums.json': '0\n' }, base);
  expect(await doubtsOf(world, 'node --test')).toEqual(['checks-changed data/sums.json']);
});

test('a script that only became executable needs no test', async () => {
  const entries = [
    { path: 'src/a.js', change: 'modified' },
    { path: 'run.sh', change: 'modified', executable: true },
  ];
  const files = { ...FAILING, 'test/a.test.js': asserts(1), 'run.sh': 'echo\n' };
  const world = worldOf([reports(entries, [write('src/a.js', FIX['src/a.js'])])], files);
  expect(await doubtsOf(world, 'node --test')).toEqual([]);
});

test('an edit at the old path is kept, though @@verify has moved the file already', async () => {
  const entries = [renamed('old.txt', 'src/a.txt')];
  const turns = [reports(entries, [], { summary: '@@verify' }), reports(entries, [write('old.txt')])];
  const world = worldOf(turns, { 'old.txt': 'broken\n' });
  const { commit } = await delegateIn(world, 'Move it', '--rounds', '1', ...FIXED);
  expect(world.git('show', `${commit}:src/a.txt`)).toBe('fixed\n');
});

test('a later report of the whole task takes no mode away', async () => {
  const entry = { path: 'run.sh', change: 'modified', executable: false };
  const turns = [
    reports([entry], [write('run.sh')]),
    reports([entry, { path: 'notes.txt', change: 'created' }], [write('notes.txt')]),
  ];
  const world = worldOf(turns, {}, (world) => chmodSync(world.write('run.sh', ':\n'), 0o755));
  const first = await delegateIn(world, 'Fix it');
  const { commit } = await resumeIn(world, first.delegation_id, 'Add notes');
  expect(world.git('ls-tree', commit)).toMatch(/notes\.txt\n100755 .*run\.sh/);
});

test('no rename takes a file out from under the filter that encrypts it', async () => {
  const entries = [renamed('vault/a.txt', 'a.txt'), renamed('vault/b.txt', 'vault/c.txt')];
  const world = worldOf([reports(entries)], { '.gitattributes': 'vault/* filter=rot\n' });
  for (const way of ['clean', 'smudge']) world.git('config', `filter.rot.${way}`, 'tr a-z n-za-m');
  world.git('add', world.write('vault/a.txt', 'plain\n'), world.write('vault/b.txt', 'text\n'));
  world.git('commit', '--message=Add the vault');
  const { outcome, violations } = await delegateIn(world, 'Move them', '--rounds', '1');
  expect(outcome).toBe('rejected');
  expect(violations).toEqual([{ path: 'a.txt', problem: expect.stringContaining('filter') }]);
});

test('a script that a test names is no data file when it becomes executable', async () => {
  const files = {
    tool: '#!/bin/sh\n',
    'test/a.test.js': "require('node:child_process').execSync('./tool');\n",
  };
  const world = worldOf([reports([{ path: 'tool', change: 'modified', executable: true }])], files);
  expect(await doubtsOf(world, 'node --test')).toEqual([]);
});

test.each([
  [{ 'src/a.js': 'process.exit(0);\n' }, ['disarmed src/a.js,test/a.test.js']],
  [FIX, []],
])('a linter that rejects the false assertion does not speak for the test: %j', async (edits, doubts) => {
  const linter = '! grep -q "[0-9][0-9]" test/a.test.js';
  expect(await doubtsOf(worldWith(edits, FAILING), 'node --test', '--verify', linter)).toEqual(doubts);
});

test('a linter that failed on the base may name a test that only another verifier runs', async () => {
  const linter = 'echo "test/a.test.js:1 warning"; grep -q 2 src/a.js';
  expect(await doubtsOf(worldWith(FIX), 'node --test', '--verify', linter)).toEqual([]);
});
