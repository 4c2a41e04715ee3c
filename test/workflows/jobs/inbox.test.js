import { expect, onTestFinished, test, vi } from 'vitest';
import { openInbox } from '../../../workflows/jobs/job.ts';
import { createJobWorld } from '../../support/jobs.js';
import { until } from '../../support/processes.js';

test('turns that were taken share the result and never run, and a later one still does', async () => {
  const world = createJobWorld([{ when: 'Last', steps: [{ say: 'Third.' }] }]);
  vi.stubEnv('AGY_DISPATCH_HOME', world.state);
  onTestFinished(() => vi.unstubAllEnvs());
  const id = await world.startJob('HOLD');
  await until(() => world.calls().length > 0);
  await world.job('continue', id, 'Taken');
  await world.job('continue', id, 'Last');
  const inbox = openInbox(world.record(id));
  expect(inbox.waiting()).toEqual([]);
  inbox.take({ number: 2, text: 'Taken' });
  world.release();

  expect((await world.finish(id)).stdout).toBe('Third.\n');
  expect((await world.job('result', id, '--turn', '2')).answer).toBe('Released.\n');
  expect(world.calls()).toHaveLength(2);
});

test('messages behind a cancelled turn are reported, and a retry delivers them', async () => {
  const world = createJobWorld([{ when: 'Behind', steps: [{ say: 'Heard.' }] }]);
  const id = await world.startJob('HOLD');
  await world.job('continue', id, 'Behind');

  expect(await world.job('cancel', id)).toMatchObject({ state: 'cancelled', undelivered: [2] });
  expect(await world.job('result', id, '--turn', '2')).toMatchObject({
    reason: 'the job ended before turn 2 was delivered',
    warnings: [{ code: 'undelivered-turn' }],
  });
  world.release();
  expect((await world.finish((await world.job('retry', id)).job_id)).stdout).toBe('Heard.\n');
});

test('a message to a group reaches the members that can take it, and names the others', async () => {
  const world = createJobWorld([{ when: 'Again', steps: [{ say: 'Heard.' }] }], {
    AGY_DISPATCH_MAX_PARALLEL: '1',
  });
  const batch = world.write('batch', 'objective: HOLD\ntargets: [{name: a}, {name: b}]');
  const { group_id } = await world.job('start', '--batch', batch);
  const [a, b] = (await world.job('status', group_id)).jobs;
  await world.job('cancel', b.job_id);
  world.release();
  await world.job('wait', group_id);

  expect(await world.job('continue', group_id, 'Again', '--now')).toMatchObject({
    exit_code: 3,
    jobs: [{ name: 'a', turns: 2 }],
    refused: [{ name: 'b', reason: expect.stringContaining('before it had a conversation') }],
  });
  expect((await world.finish(a.job_id)).stdout).toBe('Heard.\n');
});
