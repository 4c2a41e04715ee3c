import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { adds, createDelegateWorld, FIXED, HONEST, QUOTA, turn, write } from './delegate-world.js';

const ASKS = turn([], {}, { status: 'blocked', requires_human: true, open_questions: ['A or B?'] });
const subjects = (world, branch) => world.git('log', '--format=%s', `main..${branch}`).trim().split('\n');

test('a question, its answer and later feedback share one conversation and one branch', async () => {
  const world = createDelegateWorld(ASKS, HONEST, adds('src/b.txt'));
  const { delegation_id: id, advice } = await world.delegate(...FIXED);
  expect(advice).toContain(`continue ${id} "ANSWER"`);
  expect(await world.resume(id)).toMatchObject({ exit_code: 3, reason: expect.stringContaining('waiting') });

  const { outcome, branch, commit } = await world.resume(id, 'Take B');
  expect(outcome).toBe('verified');
  expect(await world.resume(id)).toMatchObject({ outcome, commit, rounds: 0 });
  const last = await world.resume(id, 'Add b too');
  expect(last).toMatchObject({
    outcome,
    branch,
    diff: { files: [{ path: 'src/a.txt' }, { path: 'src/b.txt' }] },
  });
  expect(subjects(world, branch)).toEqual(['Fix a.txt', 'Fix a.txt']);

  const calls = world.calls();
  expect(calls.map(({ argv }) => argv.includes('--conversation'))).toEqual([false, true, true]);
  expect(calls[1].prompt).toContain('You asked: A or B?\nTake B');
  expect(calls[2].prompt).not.toContain('Standing limits');
  world.expectUntouched();
});

test('a task resumes after a quota wall, and says truly what its branch holds', async () => {
  const world = createDelegateWorld(
    HONEST,
    { steps: [write('src/b.txt')], error: QUOTA },
    turn([], { 'src/b.txt': 'created' }),
  );
  const { delegation_id: id, branch } = await world.delegate(...FIXED);
  const blocked = await world.resume(id, 'Add b too');
  expect(blocked).toMatchObject({ outcome: 'blocked', classification: 'cli-subscription-cap' });
  expect(blocked.advice).toContain(`${branch} is as it was`);

  rmSync(join(world.state, 'records/memos'), { recursive: true, force: true });
  expect(await world.resume(id)).toMatchObject({ outcome: 'verified' });
  expect(world.calls()[2].prompt).toContain('Add b too');
  expect(world.changesOn(branch)).toEqual(['M\tsrc/a.txt', 'A\tsrc/b.txt']);
});

test('a wider --only needs no call, and carries out the deletion that was refused', async () => {
  const world = createDelegateWorld(
    turn([write('src/a.txt')], { 'src/a.txt': 'modified', 'src/old.txt': 'deleted' }),
  );
  const {
    delegation_id: id,
    outcome,
    advice,
  } = await world.delegate(...FIXED, '--only', 'src/a.txt', '--rounds', '1');
  expect(outcome).toBe('rejected');
  expect(advice).toContain(`\`agy-dispatch delegate continue ${id} --only GLOB\``);
  const { stdout } = await world.run(['delegate', 'continue', id, '--only', 'src/old.txt']);
  expect(stdout).toMatch(/^worker +agy, not called this time$/m);
  expect(world.changesOn(`agy-dispatch/${id}`)).toEqual(['M\tsrc/a.txt', 'D\tsrc/old.txt']);
  expect(world.calls()).toHaveLength(1);
});

test.each([{}, { leak: true }])(
  'a write that lacked only --trust-workspace can go on with it: %j',
  async (timing) => {
    const files = { 'src/a.txt': 'modified', '.vscode/tasks.json': 'created' };
    const world = createDelegateWorld(
      turn([write('src/a.txt'), { ...write('.vscode/tasks.json'), ...timing }], files),
      turn([write('.vscode/tasks.json')], files),
    );
    const { delegation_id: id, advice } = await world.delegate(...FIXED);
    expect(advice).toContain('--trust-workspace');
    expect(await world.resume(id)).toMatchObject({ outcome: 'rejected' });
    const { branch } = await world.resume(id, '--trust-workspace');
    expect(world.changesOn(branch)).toEqual(['A\t.vscode/tasks.json', 'M\tsrc/a.txt']);
  },
);
