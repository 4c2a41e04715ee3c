import { expect, test } from 'vitest';
import { fakeHost } from '../../support/fake-hosts.js';
import { createJobWorld } from '../../support/jobs.js';
import { createWorld } from '../../support/world.js';
import { QUOTA } from '../delegate/delegate-world.js';

const ask = async (world, ...flags) =>
  (await world.run(['ask', '--json', '--prompt', 'Why?', ...flags])).json;
const MODELS = ['first', 'second'];
const _codes = ({ warnings }) => warnings.map(({ code }) => code);

test('a job that fell back goes on with the model that answered', async () => {
  const world = createWorld({ models: MODELS, turns: [{ error: QUOTA }, {}] });
  world.write(`${world.home}/.config/agy-dispatch/config.yaml`, 'vendors: {agy: {sign_in: account}}');
  const { job_id } = await ask(world, '--background', '--model', 'first', '--fallback', 'agy:second');
  await world.run(['job', 'wait', job_id]);
  expect((await world.run(['job', 'continue', job_id, '--prompt', 'And?'])).code).toBe(0);
  await world.run(['job', 'wait', job_id]);
  expect(world.calls().map(({ argv }) => argv.join(' ').includes('second'))).toEqual([false, true, true]);
});

const CONFIG = '../home/.config/agy-dispatch/config.yaml';

test('a turn that was queued before the job fell back goes to whoever answered, also when retried', async () => {
  const world = createJobWorld();
  world.script({ turns: [{ steps: [{ awaitFile: `${world.root}/gate` }], error: QUOTA }] });
  const claude = fakeHost(world, 'claude');
  const id = await world.startJob('First', '--fallback', 'claude');
  await world.job('continue', id, '--prompt', 'Second');
  world.release();
  expect((await world.finish(id)).code).toBe(0);
  expect((await world.finish((await world.job('retry', id)).job_id)).code).toBe(0);
  expect(claude.calls().map(({ argv }) => argv.includes('--resume'))).toEqual([false, true, true]);
});

test('a retry obeys a user who has since removed the fallback and turned the history off', async () => {
  const world = createJobWorld([{ error: QUOTA }]);
  const claude = fakeHost(world, 'claude');
  world.write(CONFIG, 'fallback: [claude]');
  const id = await world.startJob('First');
  expect((await world.finish(id)).code).toBe(0);
  expect(claude.calls()).toHaveLength(1);
  world.write(CONFIG, 'history: false');
  await world.finish((await world.job('retry', id)).job_id);
  expect(claude.calls()).toHaveLength(1);
  expect((await world.run(['history', '--json'])).json).toHaveLength(1);
});
