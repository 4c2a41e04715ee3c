import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createJobWorld } from '../support/jobs.js';
import { runKept } from './release.js';

function createKeptWorld(turns) {
  const world = createJobWorld(turns);
  return { world, job: (name, ...args) => runKept(world, `job ${name}`, ['job', ...args]) };
}

test('a job from its start to its removal', async () => {
  const { world, job } = createKeptWorld();
  const { job_id } = await runKept(world, 'job start', ['job', 'start'], { input: 'HOLD' });
  await job('wait when time is up', 'wait', job_id, '--timeout', '0.1');
  await job('result before the end', 'result', job_id);
  world.release();
  await job('wait', 'wait', job_id);
  await job('status', 'status', job_id);
  await job('list', 'list');
  await job('result', 'result', job_id);
  await job('result --page', 'result', job_id, '--page', '1');
  await runKept(world, 'job continue', ['job', 'continue', job_id], { input: 'And then?' });
  await world.job('wait', job_id);
  expect((await world.run(['job', 'watch'])).code).toBe(0);
  world.write(join(world.bin, 'agy'), '#!/bin/sh\nexit 7\n');
  expect((await world.run(['job', 'attach', job_id])).code).toBe(7);
  await job('prune', 'prune', '--unread');
});

test('jobs that fail or are stopped', async () => {
  const { world, job } = createKeptWorld([{ when: 'FAIL', error: 'Please sign in.', code: 401 }]);
  const failed = await world.startJob('FAIL');
  await job('wait for a failure', 'wait', failed);
  await job('result of a failure', 'result', failed);
  const { job_id } = await runKept(world, 'ask --background', ['ask', '--background', '--prompt', 'HOLD']);
  await job('cancel', 'cancel', job_id);
  await world.startJob('HOLD on');
  await runKept(world, 'off --stop', ['off', '--stop']);
});

const SETTINGS = { prompt: 'Look.', cwd: '.', vendor: 'agy', model: 'gemini-stand-in-low', effort: 'low' };

test.for([
  ['a list', [{ name: 'full', ...SETTINGS }, { name: 'bare' }]],
  ['a map', { full: SETTINGS, short: 'Look.' }],
])('a batch whose targets are %s', async ([, targets]) => {
  const { world, job } = createKeptWorld();
  const file = world.write('batch.json', JSON.stringify({ objective: 'Audit.', targets }));
  const { group_id } = await job('start --batch', 'start', '--batch', file);
  for (const command of ['wait', 'status', 'result', 'cancel'])
    await job(`${command} of a group`, command, group_id);
  expect(world.calls().filter(({ argv }) => argv.join(' ').includes(SETTINGS.model))).toHaveLength(1);
});
