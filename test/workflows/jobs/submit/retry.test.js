import { expect, test } from 'vitest';
import { createJobWorld } from '../../../support/jobs.js';
import { createQueueWorld } from '../../../support/queue.js';
import { FIXED, HONEST, optOut } from '../../delegate/delegate-world.js';

const ANSWER = { steps: [{ say: 'Fine.' }] };

test("reruns only a group's failures, in their own folder, and the group shows the new runs", async () => {
  const world = createJobWorld([{ when: 'shaky', error: 'Something odd', exit: 1 }, ANSWER]);
  const batch = world.write('batch.yaml', 'objective: Look\ntargets: [{name: steady}, {name: shaky}]\n');
  const { group_id, jobs } = await world.job('start', '--batch', batch);
  expect((await world.finish(group_id)).code).not.toBe(0);
  world.script({ turns: [ANSWER] });
  const before = world.calls().length;

  const { json } = await world.run(['job', 'retry', group_id.slice(6, 13), '--json'], { cwd: world.bin });
  expect(json.group_id).toBe(group_id);
  expect(json.jobs.map(({ job_id }, index) => job_id === jobs[index].job_id)).toEqual([true, false]);
  expect((await world.finish(group_id)).code).toBe(0);
  expect(world.calls().slice(before)).toMatchObject([{ cwd: world.project }]);
  const { job_id } = json.jobs[1];
  expect((await world.job('list'))[0]).toMatchObject({ job_id, group_id, repository: world.project });
  expect((await world.job('status')).job_id).toBe(job_id);
  expect((await world.run(['job', 'status'], { cwd: world.bin })).code).toBe(3);
});

test('refuses an active job, and one that a new submission would be refused for', async () => {
  const world = createQueueWorld();
  world.initRepo();
  const id = await world.startJob('HOLD', '--sandbox', 'workspace-write');
  expect((await world.job('retry', id)).reason).toContain('is still');
  await world.job('cancel', id.slice(4, 9));
  const { json } = await world.run(['job', 'retry', id, '--json'], { env: { AGY_DISPATCH_HARDENED: '1' } });
  expect(json.reason).toContain('HARDENED');
});

test('continues the task that a delegation left', async () => {
  const world = createQueueWorld([{ error: 'Something odd', exit: 1 }]);
  optOut(world);
  world.initRepo({ 'src/a.txt': 'broken\n' });
  const run = async (...args) => (await world.run([...args, '--json'])).json;
  const { job_id } = await run('delegate', '--background', '--prompt', 'Fix a.txt', ...FIXED);
  await world.drain();
  const { delegation_id } = await run('job', 'result');
  world.script({ turns: [HONEST] });
  await world.finish((await run('job', 'retry', job_id)).job_id);
  expect(await run('delegate', 'list')).toMatchObject([{ delegation_id, state: 'verified' }]);
  expect((await run('delegate', 'diff')).delegation_id).toBe(delegation_id);
});
