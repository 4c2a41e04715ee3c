import { expect, test } from 'vitest';
import { openInbox } from '../../../../workflows/jobs/job.ts';
import { createQueueWorld } from '../../../support/queue.js';

test('turns that were taken share the result and never run, and a later one still does', async () => {
  const world = createQueueWorld([{ when: 'Last', steps: [{ say: 'Third.' }] }]);
  const id = await world.startJob('HOLD');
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
  const world = createQueueWorld([{ when: 'Behind', steps: [{ say: 'Heard.' }] }]);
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

test('an agy that silently starts a new conversation fails the turn, and the job keeps its own', async () => {
  const world = createQueueWorld([
    { when: 'Again', newConversation: true, steps: [{ say: 'Hello, stranger.' }] },
  ]);
  const id = await world.startJob('First');
  const [{ conversation_id }] = (await world.job('wait', id)).jobs;
  await world.job('continue', id, '--prompt', 'Again');

  expect(await world.finish(id)).toMatchObject({ code: 65, stdout: '' });
  expect(await world.job('status', id)).toMatchObject({
    state: 'failed',
    ending: 'config-conflict',
    conversation_id,
  });
});

test('a message that is too long for the vendor is refused, and holds up no later one', async () => {
  const world = createQueueWorld([{ when: 'Short', steps: [{ say: 'Heard.' }] }]);
  const id = await world.startJob('HOLD');
  const long = world.write('long.txt', 'word '.repeat(40_000));

  expect(await world.job('continue', id, '--now', '--prompt-file', long)).toMatchObject({
    exit_code: 3,
    reason: expect.stringContaining('159000 bytes'),
  });
  expect(await world.job('continue', id, 'Short')).toMatchObject({ turns: 2 });
  world.release();
  expect((await world.finish(id)).stdout).toBe('Heard.\n');
});

test('a message to a group reaches the members that can take it, and names the others', async () => {
  const world = createQueueWorld([{ when: 'Again', steps: [{ say: 'Heard.' }] }], {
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

test("a message to a group puts its ended members back in the queue, in the group's order", async () => {
  const world = createQueueWorld();
  const targets = ['a', 'b', 'c'].map((name) => ({ name }));
  const batch = world.write('batch.json', JSON.stringify({ objective: 'Look', targets }));
  const { group_id } = await world.job('start', '--batch', batch, '--max-parallel', '1');
  await world.job('wait', group_id);

  const { jobs, refused } = await world.job('continue', group_id, 'HOLD');
  expect([jobs.map(({ turns }) => turns), refused]).toEqual([[2, 2, 2], []]);
  expect(jobs.map(({ job_id }) => world.record(job_id).ticket)).toEqual([1, 2, 3]);
  await world.job('cancel', group_id);
});
