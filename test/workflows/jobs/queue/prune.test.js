import { expect, test } from 'vitest';
import { createQueueWorld } from '../../../support/queue.js';

test('prune keeps an unread result, whichever turn gave it, and says how to read it', async () => {
  const world = createQueueWorld();
  const [read, unread, steered] = [
    await world.startJob('One'),
    await world.startJob('Two'),
    await world.startJob('Three'),
  ];
  await world.job('continue', steered, 'And then?');
  await world.job('wait', read, unread, steered);
  for (const id of [read, steered]) await world.job('result', id);

  const { stdout } = await world.run(['job', 'prune']);
  expect(stdout).toMatch(/^Removed 1 job\.\nKept 2 unread results\./);
  expect(stdout).toContain(`job result ${steered} --turn 1`);
  await world.job('result', steered, '--turn', '1');
  expect(await world.job('prune', '--older-than', '0s')).toMatchObject({
    removed: [steered],
    unread: [{ job_id: unread, turn: 1 }],
  });
  expect(await world.job('prune', '--unread')).toMatchObject({ removed: [unread], unread: [] });
});

test('an answer has not been read until its last page has, and a group stays whole', async () => {
  const world = createQueueWorld([{ when: 'long', steps: [{ say: 'word '.repeat(2000) }] }]);
  const batch = world.write('batch.yaml', 'objective: Look\ntargets: {big: long, small: short}\n');
  const { group_id, jobs } = await world.job('start', '--batch', batch);
  const [big, small] = jobs.map(({ job_id }) => job_id);
  await world.job('wait', group_id);
  await world.job('result', small);
  for (const page of ['1', '9']) await world.job('result', big, '--page', page);

  expect(await world.job('prune')).toMatchObject({ removed: [], unread: [{ job_id: big }] });
  await world.job('result', big, '--page', '2');
  expect((await world.job('prune')).removed.toSorted()).toEqual([big, small].toSorted());
});

test('automatic pruning removes an old job only if its result was read', async () => {
  const world = createQueueWorld();
  const [read, unread] = [await world.startJob('One'), await world.startJob('Two')];
  await world.job('wait', read, unread);
  await world.job('result', read);
  for (const id of [read, unread]) world.edit(id, { ended_at: '2020-01-01T00:00:00Z' });
  const last = await world.startJob('Three');
  await world.drain();

  expect((await world.job('list')).map(({ job_id }) => job_id)).toEqual([last, unread]);
});

test('a lost job may be pruned once its result has been asked for', async () => {
  const world = createQueueWorld();
  const id = await world.startJob('Go');
  world.occupy(id, { supervisor: { pid: process.pid, started: 'long ago' } });

  expect(await world.job('prune')).toMatchObject({ removed: [], unread: [{ job_id: id, turn: 1 }] });
  await world.job('result', id);
  expect(await world.job('prune')).toMatchObject({ removed: [id] });
});
