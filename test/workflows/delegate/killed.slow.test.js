import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { until } from '../../support/processes.js';
import { createDelegateWorld, FIXED, HONEST, turn, write } from './delegate-world.js';

const KILLS = Number(process.env.KILLS ?? 3);

/** Starts a task whose worker writes half.txt and hangs, does `meanwhile` in its worktree, and kills it. */
async function killInTurn(world, meanwhile = () => {}) {
  world.script({ turns: [{ steps: [write('half.txt'), { hang: true }] }] });
  const { child, done } = world.start(['delegate', 'Fix a.txt', ...FIXED]);
  const { cwd } = await until(() => world.calls()[0]);
  await until(() => existsSync(join(cwd, 'half.txt')));
  meanwhile(cwd);
  child.kill('SIGKILL');
  await done;
  return (await world.run(['delegate', 'list', '--json'])).stdout.match(/task-\w{8}/)[0];
}

test('a killed task goes on with the edits that it had', async () => {
  const world = createDelegateWorld();
  const id = await killInTurn(world);
  world.script({ turns: [turn([write('src/a.txt')], { 'src/a.txt': 'modified', 'half.txt': 'created' })] });
  const { branch } = await world.resume(id);
  expect(world.changesOn(branch)).toEqual(['A\thalf.txt', 'M\tsrc/a.txt']);
  expect(world.calls()[1].prompt).toMatch(/Fix a\.txt.*Earlier work/s);
});

test('a planted repository ends the task for good, although the task was killed before it looked', async () => {
  const world = createDelegateWorld();
  const id = await killInTurn(world, (cwd) => world.write(join(cwd, 'src/.git'), 'gitdir: /nowhere\n'));
  const { outcome, advice } = await world.resume(id);
  expect(outcome).toBe('rejected');
  expect(advice).not.toContain('continue');
  expect(await world.resume(id, '--trust-workspace', 'Go on')).toMatchObject({
    exit_code: 3,
    reason: expect.stringContaining('tampered'),
  });
});

test('a kill at any point of continue loses no edit', { timeout: 120_000 + KILLS * 10_000 }, async () => {
  const world = createDelegateWorld(HONEST);
  const { delegation_id: id, branch } = await world.delegate(...FIXED);
  const worktree = join(world.state, 'worktrees', id);
  let span = 0;
  // The first run is not killed. It measures the span over which the golden ratio spreads the kills.
  for (let kill = 0; kill <= KILLS; kill++) {
    const name = `file-${kill}.txt`;
    const report = { [name]: 'created' };
    world.script({ turns: [turn([write(name)], report)] });
    const began = performance.now();
    const { child, done } = world.start(['delegate', 'continue', id, `Add ${name}`]);
    if (kill > 0) await sleep(span * ((kill * 0.618) % 1)).then(() => child.kill('SIGKILL'));
    await done;
    span ||= performance.now() - began;

    // A worker that got as far as its edit does not make it again.
    const isWritten = existsSync(join(worktree, name));
    world.script({ turns: [turn(isWritten ? [] : [write(name)], report)] });
    const before = world.changesOn(branch);
    expect(await world.resume(id)).toMatchObject({ outcome: 'verified' });
    expect(world.changesOn(branch)).toEqual(
      expect.arrayContaining([...before, ...(isWritten ? [`A\t${name}`] : [])]),
    );
  }
  world.expectUntouched();
});
