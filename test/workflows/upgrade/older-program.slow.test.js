import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { ROOT } from '../../../scripts/compile.js';
import { filesUnder, says } from '../../bin/calls.js';
import { createJobWorld } from '../../support/jobs.js';
import { restoreSample } from '../../support/samples.js';

/** The commit of release 1.6.2. A shallow clone does not have it. */
const COMMIT = '8c3c15d';
const hasHistory = spawnSync('git', ['cat-file', '-e', `${COMMIT}^{commit}`], { cwd: ROOT }).status === 0;

/** A world in which `old` runs the real bundle of 1.6.2, as another host's plugin would. */
function createSharedWorld(env) {
  const world = createJobWorld([says('Fine.')], env);
  const input = execFileSync('git', ['archive', COMMIT, 'plugin'], { cwd: ROOT, maxBuffer: 1 << 26 });
  execFileSync('tar', ['-x'], { cwd: world.root, input });
  const program = join(world.root, 'plugin/bin/agy-dispatch');
  return Object.assign(world, { old: (...args) => world.run([...args, '--json'], { program }) });
}

describe.skipIf(!hasHistory)('release 1.6.2', () => {
  test('changes nothing of an upgraded state folder, and what it adds is taken over', async () => {
    const world = restoreSample(createSharedWorld(), 'release-1.6');
    await world.run(['on']);
    await world.json('ask', 'New?');
    const jobs = await world.json('job', 'list');
    const [{ rule_id }] = await world.json('rules', 'list');
    world.script({ turns: [{ when: 'Fail', error: 'allotment drained for today' }, says('Fine.')] });
    await world.json('ask', 'Fail.');
    const ours = () => [
      ...['records', 'worktrees'].flatMap((name) => filesUnder(join(world.state, name))),
      join(world.state, 'rules.json'),
    ];
    const contents = () => Object.fromEntries(ours().map((path) => [path, readFileSync(path, 'utf8')]));
    const before = contents();
    // Whatever it prunes by age would now go.
    for (const path of ours()) utimesSync(path, 0, 0);

    expect((await world.old('job', 'prune', '--older-than', '0s')).code).toBe(0);
    const { job_id } = (await world.old('job', 'start', '--prompt', 'Old job?')).json;
    await world.old('job', 'wait', job_id);
    for (const args of [
      ['ask', 'Old?'],
      ['job', 'retry', jobs[0].job_id],
      ['job', 'cancel', jobs[0].job_id],
      ['delegate', 'discard', 'task-77d44221'],
      ['rules', 'remove', rule_id],
    ])
      expect((await world.old(...args)).code === 0, args.join(' ')).toBe(args[0] === 'ask');

    expect(contents()).toEqual(before);
    expect((await world.json('history')).slice(0, 2)).toMatchObject([
      { prompt: 'Old?' },
      { prompt: 'Old job?' },
    ]);
    expect(await world.json('job', 'result', job_id)).toMatchObject({ answer: 'Fine.\n' });
    expect(await world.json('ask', '-c', 'And?')).toMatchObject({ classification: 'ok' });
  });

  test('does not write in a worktree where a call of ours is writing', async () => {
    const world = createSharedWorld();
    world.initRepo({ 'a.txt': 'a\n' });
    const ours = await world.startJob('HOLD', '--sandbox', 'workspace-write');
    await vi.waitUntil(() => world.calls().length === 1, { timeout: 60_000 });

    const { json } = await world.old('call', '--sandbox', 'workspace-write', '--prompt', 'Edit it.');
    expect(json).toMatchObject({
      classification: 'config-conflict',
      reason: expect.stringContaining('already writing'),
    });
    expect(world.calls()).toHaveLength(1);
    world.release();
    expect((await world.finish(ours)).code).toBe(0);
  });

  test('never runs a job of ours, and the job that it was running is not lost', async () => {
    const world = createSharedWorld({ AGY_DISPATCH_MAX_PARALLEL: '1' });
    const { job_id: theirs } = (await world.old('job', 'start', '--prompt', 'HOLD')).json;
    await vi.waitUntil(() => world.calls().length === 1, { timeout: 60_000 });
    // Release 1.6.2 would drop the attached file.
    const ours = await world.startJob('What does it say?', '--file', world.write('../note.txt', 'A plum.'));
    expect((await world.old('job', 'status', ours)).code).not.toBe(0);
    world.release();

    expect((await world.finish(ours)).code).toBe(0);
    expect(world.calls().filter(({ prompt }) => prompt.includes('note.txt'))).toHaveLength(1);
    expect(world.calls()).toHaveLength(2);
    await vi.waitUntil(async () => (await world.job('status', theirs)).state === 'done', { timeout: 60_000 });
    expect(await world.job('result', theirs)).toMatchObject({ answer: 'Released.\n' });
  });
});
