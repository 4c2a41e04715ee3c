import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { identify } from '../../../base/os/processes/identity.ts';
import { diffTask } from '../../../workflows/delegate/diff.ts';
import { discard, listDelegations } from '../../../workflows/delegate/task/list.ts';
import { readRecord } from '../../../workflows/delegate/task/records.ts';
import { upgradeTasks } from '../../../workflows/upgrade/tasks.ts';
import { enter } from '../../support/context.js';
import { adds, createDelegateWorld, FIXED, landIn } from '../delegate/delegate-world.js';

const ID = 'task-0123abcd';
const BRANCH = `agy-dispatch/${ID}`;

/** A task as release 1.0.0 left it: a linked worktree with an edit and a deletion, or the commit made of them. */
function oldTask({ isCommitted = false, ...fields } = {}) {
  const world = createDelegateWorld(adds('b.txt'));
  const worktree = join(world.state, 'worktrees', ID);
  const inWorktree = (...args) => world.git('-C', worktree, ...args).trim();
  world.git('worktree', 'add', '--detach', worktree);
  world.write(join(worktree, 'src/a.txt'), 'fixed\n');
  rmSync(join(worktree, 'src/old.txt'));
  const record = {
    format: 1,
    delegation_id: ID,
    title: 'Fix a.txt',
    created_at: new Date().toISOString(),
    repository: world.project,
    base: inWorktree('rev-parse', 'HEAD'),
    owner: identify(process.pid),
    outcome: 'blocked',
    branch: null,
    commit: null,
    ...fields,
  };
  if (isCommitted) {
    inWorktree('commit', '--all', '--message=Fix a.txt');
    inWorktree('branch', BRANCH);
    Object.assign(record, { outcome: 'verified', branch: BRANCH, commit: inWorktree('rev-parse', 'HEAD') });
    world.git('worktree', 'remove', worktree);
  }
  const path = world.write(join(world.state, 'delegations', `${ID}.json`), JSON.stringify(record));
  enter(world);
  return Object.assign(world, { worktree, inWorktree, path });
}

test.each([
  ['kept', false],
  ['committed', true],
])(
  'a task that release 1.0.0 %s is shown, and goes on once it is given what was not stored',
  async (_, isCommitted) => {
    const world = oldTask({ isCommitted });
    expect(await upgradeTasks()).toBe(true);

    expect(listDelegations()).toMatchObject([{ delegation_id: ID, title: 'Fix a.txt' }]);
    expect((await diffTask(ID)).files).toEqual([
      { path: 'src/a.txt', change: 'modified' },
      { path: 'src/old.txt', change: 'deleted' },
    ]);
    expect(await world.resume(ID)).toMatchObject({
      exit_code: 3,
      advice: expect.stringContaining('--verify'),
    });
    const { outcome, branch } = await world.resume(ID, 'Add b', ...FIXED);
    expect(outcome).toBe('verified');
    expect(world.changesOn(branch)).toEqual(['A\tb.txt', 'M\tsrc/a.txt', 'D\tsrc/old.txt']);
    expect(existsSync(join(world.state, 'delegations'))).toBe(false);
  },
);

test('a task of 1.0.0 has a diff, and lands with --verify in the worktree that the user is in', async () => {
  const world = oldTask({ isCommitted: true });
  expect((await world.run(['delegate', 'diff', ID])).stdout).toContain('+fixed');
  expect((await landIn(world, ID)).advice).toContain('--verify');
  const cwd = join(world.root, 'other');
  world.git('worktree', 'add', '-b', 'other', cwd);
  const { json } = await world.run(['delegate', 'land', ID, '--json', ...FIXED], { cwd });
  expect(json).toMatchObject({ outcome: 'landed', into: 'other' });
  world.expectUntouched();
});

test('a linked worktree becomes a clone, and a commit made in it by hand is saved', async () => {
  const world = oldTask();
  world.inWorktree('commit', '--message=By hand', 'src/a.txt');
  await upgradeTasks();

  expect(statSync(join(world.worktree, '.git')).isDirectory()).toBe(true);
  expect(world.git('worktree', 'list')).not.toContain(ID);
  expect(world.git('log', '--glob=refs/agy-dispatch')).toContain('By hand');
  await discard(ID);
  expect(existsSync(world.worktree)).toBe(false);
  world.expectUntouched();
});

test('a task whose repository is gone is listed, and keeps its edits', async () => {
  const world = oldTask({ repository: '/no/such/repository' });
  await upgradeTasks();

  expect(listDelegations()).toMatchObject([{ worktree: world.worktree }]);
  await discard(ID);
  expect(readFileSync(join(world.worktree, 'src/a.txt'), 'utf8')).toBe('fixed\n');
});

test.each([
  ['still runs', { outcome: null }, false],
  ['is damaged', { title: 7 }, true],
])('a task that %s is left as it is', async (_, fields, isFinished) => {
  const world = oldTask(fields);

  expect(await upgradeTasks()).toBe(isFinished);
  expect([existsSync(world.path), listDelegations()]).toEqual([true, []]);
  expect(world.git('worktree', 'list')).toContain(ID);
});

test.each([
  [{ pending: 'Go on', handoff: 'Half' }, { name: 'working', message: 'Go on', handoff: 'Half' }, undefined],
  [{ questions: ['A or B?'] }, { name: 'asking', questions: ['A or B?'] }, undefined],
  [{ pending: '', tampered: true }, { name: 'tampered' }, undefined],
  [{ opted_out: true }, { name: 'reported' }, false],
])('the keys %j become a state, and only a real opt-out stays one', async (keys, state, confine) => {
  const request = { prompt: 'Fix a.txt', confine: false };
  oldTask({ isCommitted: true, task: { request, notes: [], reported: [], doubts: [], ...keys } });
  await upgradeTasks();

  const { task } = readRecord(ID);
  expect([task.state, task.request.confine]).toEqual([state, confine]);
});
