import { expect, test } from 'vitest';
import { restoreSample } from '../support/samples.js';
import { createWorld } from '../support/world.js';

// Each sample is what that release's own build left after the same day's work. The slow tests go on with that work.

test.for(['release-1.0.0', 'release-1.6'])('what %s stored opens whole', async (release) => {
  const world = restoreSample(createWorld({ turns: [{ error: 'allotment drained for today' }] }), release);
  await world.run(['on']);
  const jobs = await world.json('job', 'list');
  const named = (title) => jobs.find((job) => job.title === title);
  const blocked = (await world.json('delegate', 'list')).find(({ title }) => title === 'Fix b.txt');

  expect(named('Wait in the queue.')).toMatchObject({ state: 'lost' });
  expect(await world.json('job', 'result', named('Read a.txt.').job_id)).toMatchObject({
    classification: 'ok',
  });
  expect(blocked).toMatchObject({ state: 'blocked' });
  expect((await world.run(['delegate', 'diff', blocked.delegation_id])).stdout).toContain('-broken\n+half\n');
  expect(await world.json('review', 'check')).toMatchObject({ verdict: 'blocked' });
  expect(await world.json('ask', 'Why?')).toMatchObject({
    classification: 'oauth-env',
    rule_id: expect.any(String),
  });
  expect((await world.json('stats')).calls).toBeGreaterThan(8);
});

test("release 1.6's config file and history let its last conversation go on", async () => {
  const world = restoreSample(createWorld(), 'release-1.6');
  // Only the config file now says how agy signs in.
  delete world.env.AGY_ADC_AUTH;
  await world.run(['on']);
  const { conversation_id } = (await world.json('history')).find(
    ({ classification }) => classification === 'ok',
  );

  expect(await world.json('ask', '-c', 'And?')).toMatchObject({ classification: 'ok', conversation_id });
});
