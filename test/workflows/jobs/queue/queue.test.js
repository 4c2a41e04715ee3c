import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createQueueWorld } from '../../../support/queue.js';

const ONE_SLOT = { AGY_DISPATCH_MAX_PARALLEL: '1' };
const QUOTA = { when: 'quota', error: 'Individual quota reached. Resets in 3h0m0s.' };

test('the queue is first come first served, joins identical requests, and stops at a quota wall', async () => {
  const world = createQueueWorld([QUOTA], ONE_SLOT);
  const ids = [];
  for (const prompt of ['First', 'quota one', 'quota two']) ids.push(await world.startJob(prompt));
  ids.push(await world.startJob('Other model', '--model', 'gemini-stand-in-low'));
  expect(await world.job('start', '--prompt', 'quota two')).toMatchObject({ job_id: ids[2], reused: true });
  expect((await world.run(['job', 'wait', ...ids, '--any', '--timeout', '0', '--json'])).json).toMatchObject({
    timed_out: true,
  });

  const { jobs } = await world.job('wait', ...ids);
  expect(jobs.map(({ ending }) => ending)).toEqual([
    'ok',
    'cli-subscription-cap',
    'cli-subscription-cap',
    'ok',
  ]);
  expect(world.calls().map(({ prompt }) => prompt.split('\n').at(-1))).toEqual([
    'First',
    'quota one',
    'Other model',
  ]);
});

test("a group keeps to its limit and holds up no other job, and each job keeps to its submitter's", async () => {
  const world = createQueueWorld();
  const batch = world.write('batch.yaml', 'objective: Look\ntargets: [{name: a}, {name: b}]\n');
  const [a, b] = (await world.job('start', '--batch', batch, '--max-parallel', '1')).jobs.map(
    ({ job_id }) => job_id,
  );
  const outside = await world.startJob('Outside');
  Object.assign(world.env, ONE_SLOT);
  await world.startJob('Alone');

  expect(world.due()).toEqual([a, outside]);
  world.occupy(a);
  expect(world.due()).toEqual([outside]);
  world.occupy(a, { supervisor: { pid: process.pid, started: 'long ago' } });
  expect(await world.job('status', a)).toMatchObject({ state: 'lost' });
  expect(world.due()).toEqual([b, outside]);
});

test('a cancelled job says only that it was cancelled', async () => {
  const world = createQueueWorld();
  const id = await world.startJob('Go');

  expect(await world.job('cancel', id)).toMatchObject({ state: 'cancelled', ending: 'cancelled' });
  expect((await world.run(['job', 'list'])).stdout.match(/cancelled|error/g)).toEqual(['cancelled']);
  expect((await world.run(['job', 'watch', id])).stdout).toContain(`${id}  cancelled, `);
});

test('a job holds its conversation until it has ended', async () => {
  const world = createQueueWorld();
  const first = await world.startJob('First');
  const [{ conversation_id }] = (await world.job('wait', first)).jobs;
  const again = ['--conversation', conversation_id, '--prompt', 'Again'];
  const { job_id } = await world.job('start', ...again);
  const held = { exit_code: 3, reason: `${job_id} is using that conversation` };

  expect(await world.job('start', ...again)).toMatchObject({ job_id, reused: true });
  expect(await world.job('start', '--conversation', conversation_id, 'Other')).toMatchObject(held);
  expect(await world.job('continue', first, 'More')).toMatchObject(held);
  expect((await world.run(['ask', ...again, '--json'])).json).toMatchObject(held);
  expect((await world.finish(job_id)).code).toBe(0);
  expect((await world.run(['ask', ...again])).code).toBe(0);
});

test('bad ids and a damaged job are named, and the other jobs still list and prune', async () => {
  const world = createQueueWorld();
  const [broken, whole] = [await world.startJob('One'), await world.startJob('Two')];
  await world.drain();
  const held = await world.startJob('HOLD');
  writeFileSync(world.recordPath(broken), '{"format": 1, "job_');

  for (const [id, reason] of [
    ['../x', /not a job's id/],
    ['job-000000000000', /there is no/],
    [broken, /cannot be read/],
  ]) {
    expect(await world.job('status', id)).toMatchObject({
      exit_code: 3,
      reason: expect.stringMatching(reason),
    });
  }
  const list = await world.run(['job', 'list', '--json']);
  expect(list.json.map(({ job_id }) => job_id)).toEqual([held, whole]);
  expect(list.stderr).toContain(broken);
  expect(await world.job('prune', '--older-than', '1h')).toMatchObject({
    removed: [],
    warnings: [{ code: 'damaged-file' }],
  });
  await world.job('result', whole);
  expect(await world.job('prune')).toMatchObject({ removed: [whole] });
  await world.job('cancel', held);
});
