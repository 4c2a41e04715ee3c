import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readRecord } from '../../../workflows/delegate/task/records.ts';
import { fakeHost } from '../../support/fake-hosts.js';
import { until } from '../../support/processes.js';
import { createDelegateWorld, FIXED, optOut, QUOTA, turn, write } from './delegate-world.js';

test('a worker that goes quiet is ended, and its edits are there for the next turn', async () => {
  const world = createDelegateWorld(
    { steps: [write('src/a.txt'), { hang: true }] },
    turn([], { 'src/a.txt': 'modified' }),
  );
  const first = await world.delegate(...FIXED, '--idle-timeout', '5');

  expect(first).toMatchObject({ outcome: 'blocked', classification: 'timeout', commit: null });
  expect((await world.resume(first.delegation_id, '--idle-timeout', '60')).outcome).toBe('verified');
});

const HANGS = { steps: [write('src/a.txt'), { hang: true }] };
const REPORTS = turn([], { 'src/a.txt': 'modified' });

async function startInBackground(world) {
  const job = async (...args) => (await world.run(['job', ...args, '--json'])).json;
  const { json } = await world.run(['delegate', '--background', '--json', '--prompt', 'Fix a.txt', ...FIXED]);
  const id = json.job_id;
  const progress = join(world.state, 'records/jobs', id, 'progress.json');
  const untilEdited = () =>
    until(() => existsSync(progress) && readFileSync(progress, 'utf8').includes('write_file'));
  return { job, id, untilEdited };
}

test('a message for a worker whose conversation is lost runs as the next turn, on the same edits', async () => {
  const world = createDelegateWorld(HANGS, REPORTS);
  const { job, id, untilEdited } = await startInBackground(world);
  await untilEdited();
  rmSync(join(world.home, '.gemini/antigravity-cli/stand-in'), { recursive: true });
  await job('continue', id, '--now', 'Keep it short');
  await job('wait', id);

  expect(await job('result', id, '--turn', '1')).toMatchObject({ outcome: 'blocked', commit: null });
  expect(await job('result', id)).toMatchObject({ outcome: 'verified' });
  expect(JSON.stringify(world.calls().at(-1))).toContain('Keep it short');
});

test('a retry of a steered turn adds none of its messages to the task again', async () => {
  const fails = { steps: [], error: 'something broke' };
  const world = createDelegateWorld(fails, HANGS, fails, REPORTS);
  const { job, id, untilEdited } = await startInBackground(world);
  await job('wait', id);
  await job('continue', id, 'Add a line');
  await untilEdited();
  await job('continue', id, '--now', 'Keep it short');
  await job('wait', id);
  const { job_id } = await job('retry', id);
  await job('wait', job_id);

  const { outcome, delegation_id } = await job('result', job_id);
  expect(outcome).toBe('verified');
  vi.stubEnv('AGY_DISPATCH_HOME', world.state);
  onTestFinished(() => vi.unstubAllEnvs());
  expect(readRecord(delegation_id).task.notes).toEqual(['Add a line', 'Keep it short']);
});

test.each([
  ['a role', ['--role', 'elsewhere'], 799_000],
  ['a fallback', ['--fallback', 'claude'], 799_000],
  ['the default', [], 159_000],
])('a message is held to the limit of the worker that %s chose', async (_, flags, limit) => {
  const world = createDelegateWorld({ error: QUOTA });
  fakeHost(world, 'claude');
  optOut(world, 'roles: {elsewhere: {vendor: claude}}');
  const id = (await world.run(['delegate', '--background', '--json', '--prompt', 'Fix a.txt', ...flags])).json
    .job_id;
  const long = world.write('../long.txt', 'word '.repeat(160_000));
  if (flags[0] === '--fallback') await world.run(['job', 'wait', id]);

  const { json } = await world.run(['job', 'continue', id, '--json', '--prompt-file', long]);
  await world.run(['job', 'wait', id]);

  expect(json).toMatchObject({ exit_code: 3, reason: expect.stringContaining(`${limit} bytes`) });
});
