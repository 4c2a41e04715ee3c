import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { discard, listDelegations } from '../../../workflows/delegate/task/list.ts';
import { createWorld } from '../../support/world.js';
import { createDelegateWorld, FIXED, HONEST, turn, write } from './delegate-world.js';

test('honest work lands on a branch, without what the set-up and the verifiers left', async () => {
  const files = { 'src/a.txt': 'modified', 'src/new/né.txt': 'created', 'src/old.txt': 'deleted' };
  const world = createDelegateWorld(
    turn([write('src/a.txt'), write('src/new/né.txt'), write('cache/allowed')], files),
  );
  const flags = [
    '--setup',
    'mkdir cache; echo x > cache/dep; echo y > lock; echo z >> notes.txt',
    '--verify',
    'date +%N > cache/run-$$; date +%N > report',
  ];

  const result = await world.delegateByCli(
    ...FIXED,
    ...flags,
    '--only',
    'src',
    '--only',
    'cache/*',
    '--allow',
    'cache/**',
    '--branch',
    'fix',
  );

  expect(result).toMatchObject({
    outcome: 'verified',
    exit_code: 0,
    branch: 'fix',
    worktree: null,
    rounds: 1,
    uncommitted_left_behind: false,
    checks: [{ passed: true }, { passed: true }],
  });
  expect(result.diff.summary).toMatch(/^3 files changed/);
  expect(world.changesOn('fix').map((line) => line[0])).toEqual(['M', 'A', 'D']);
  expect(world.git('log', '-1', '--format=%an: %s', 'fix')).toBe('agy-dispatch: Fix a.txt\n');
  expect(world.git('worktree', 'list').trim().split('\n')).toHaveLength(1);
  expect((await world.run(['delegate', 'discard', result.delegation_id, '--json'])).json.branch_removed).toBe(
    true,
  );
});

test('a failing check goes back to the same conversation, and is fixed in round two', async () => {
  const world = createDelegateWorld(
    turn([write('src/a.txt', 'nearly\n'), write('src/b.txt')], {
      'src/a.txt': 'modified',
      'src/b.txt': 'created',
    }),
    HONEST,
  );

  const result = await world.delegate('--verify', 'cat src/a.txt; grep -q fixed src/a.txt');

  expect(result).toMatchObject({ outcome: 'verified', rounds: 2 });
  expect(world.calls()[1]).toMatchObject({
    argv: expect.arrayContaining(['--conversation']),
    prompt: expect.stringContaining('> nearly'),
  });
  expect(world.changesOn(result.branch)).toEqual(['M\tsrc/a.txt', 'A\tsrc/b.txt']);
});

test.each([
  [[], /no verifier/, 1],
  [['--verify', 'false'], /still fails/, 2],
])('with the verifiers %j it is partially verified, and committed', async (flags, reason, rounds) => {
  const world = createDelegateWorld(HONEST);
  const result = await world.delegate(...flags);

  expect(result).toMatchObject({
    outcome: 'partially_verified',
    exit_code: 1,
    reason: expect.stringMatching(reason),
    rounds,
  });
  const hasFailed = flags.includes('false');
  expect(result.advice.includes('delegate land')).toBe(!hasFailed);
  expect(result.advice.includes('a new --verify')).toBe(hasFailed);
  expect(world.changesOn(result.branch)).toEqual(['M\tsrc/a.txt']);
});

test.each([
  [
    'an unreported edit',
    turn([write('src/a.txt'), write('notes.txt')], { 'src/a.txt': 'modified' }),
    [],
    'notes.txt',
  ],
  [
    'an unreported edit to an installed file',
    turn([write('src/a.txt'), { ...write('cache/dep'), unchecked: true }], { 'src/a.txt': 'modified' }),
    ['--setup', 'mkdir cache; touch cache/dep'],
    'cache/dep',
  ],
  ['an edit outside --only, whose * stays in a folder', HONEST, ['--only', '*.txt'], 'src/a.txt'],
  [
    'a deletion outside --only',
    turn([write('src/a.txt')], { 'src/a.txt': 'modified', 'notes.txt': 'deleted' }),
    ['--only', 'src/**'],
    'notes.txt',
  ],
  [
    'a deletion outside the worktree',
    turn([], { '../../../project/notes.txt': 'deleted' }),
    [],
    '../../../project/notes.txt',
  ],
  [
    'a new Git filter',
    turn([write('.gitattributes', '* filter=x\n')], { '.gitattributes': 'created' }),
    [],
    '.gitattributes',
  ],
  ['a verifier that rewrites the work', HONEST, ['--verify', 'echo more >> src/a.txt'], 'src/a.txt'],
])('%s is rejected, and its worktree kept', async (_, worker, flags, path) => {
  const world = createDelegateWorld(worker);
  const result = await world.delegate(...flags);

  expect(result).toMatchObject({ outcome: 'rejected', exit_code: 2, branch: null, violations: [{ path }] });
  expect(existsSync(join(result.worktree, 'notes.txt'))).toBe(true);
  expect(world.git('branch', '--list', 'agy-dispatch/*')).toBe('');
});

test('a worker that plants a repository unseen is rejected', async () => {
  const world = createDelegateWorld();
  const worker = world.covertly('echo fixed > src/a.txt; git init -q inner', { 'src/a.txt': 'modified' });
  world.script({ turns: [worker] });

  const result = await world.delegate(...FIXED);
  await discard(result.delegation_id);

  expect(result).toMatchObject({ outcome: 'rejected', reason: expect.stringContaining('tampered') });
  expect(existsSync(result.worktree)).toBe(false);
});

test('a write through a link that the stream shows is stopped and rejected', async () => {
  const world = createDelegateWorld(turn([{ ...write('link/notes.txt'), leak: true }], {}));

  expect(await world.delegate('--setup', `ln -s ${world.project} link`)).toMatchObject({
    outcome: 'rejected',
    classification: 'vendor-error',
  });
});

test.each([
  [
    'needs a person',
    turn([write('src/a.txt')], { 'src/a.txt': 'modified' }, { requires_human: true }),
    [],
    'ok',
  ],
  ['loses its sign-in', { steps: [write('src/a.txt')], error: 'authentication required' }, [], 'oauth-env'],
  [
    'runs away',
    { steps: [write('src/a.txt'), { read: 'notes.txt' }, { read: 'notes.txt' }, { hang: true }] },
    ['--max-tool-calls', '2'],
    'vendor-error',
  ],
])('a worker that %s is blocked, and its work kept', async (_, worker, flags, classification) => {
  const result = await createDelegateWorld(worker).delegate(...FIXED, ...flags);

  expect(result).toMatchObject({ outcome: 'blocked', exit_code: 5, classification });
  expect(readFileSync(join(result.worktree, 'src/a.txt'), 'utf8')).toBe('fixed\n');
});

test.each([
  [['--cwd', '..'], /not in a Git repository/],
  [['--base', 'nowhere'], /not a commit/],
  [['--branch', 'main'], /in use/],
  [['--branch', 'main/x'], /in use/],
  [['--setup', 'false'], /--setup failed/],
  [['--verify', 'no-such-program'], /cannot start/],
])('%j is refused before spending, and leaves nothing', async (flags, reason) => {
  const world = createDelegateWorld(HONEST);

  expect(await world.delegate(...flags)).toMatchObject({
    exit_code: 3,
    reason: expect.stringMatching(reason),
  });
  expect([world.calls(), listDelegations()]).toEqual([[], []]);
  expect(world.git('worktree', 'list').trim().split('\n')).toHaveLength(1);
});

test.each([
  ['land', 'task-00000000', '--timeout', '9999999'],
  ['land', 'task-00000000', '--timeout', '0'],
  ['Fix a.txt', '--rounds', '11'],
])('a value out of its range is refused: delegate %s %s %s', async (...words) => {
  const { json } = await createWorld().run(['delegate', ...words, '--json']);

  expect(json).toMatchObject({ exit_code: 3, reason: `${words.at(-2)} cannot be ${words.at(-1)}` });
});
