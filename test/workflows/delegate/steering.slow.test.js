import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { delegate } from '../../../workflows/delegate/delegate.ts';
import { readRecord } from '../../../workflows/delegate/task/records.ts';
import { createContext } from '../../support/context.js';
import { fakeHost } from '../../support/fake-hosts.js';
import { until } from '../../support/processes.js';
import { createDelegateWorld, FIXED, HONEST, optOut, QUOTA, turn, write } from './delegate-world.js';

const RUNAWAY = { steps: [write('src/a.txt'), { read: 'notes.txt' }, { read: 'notes.txt' }, { hang: true }] };
const LIMIT = ['--max-tool-calls', '2'];

test('a worker that runs out of tool calls leaves a scrubbed handoff for the next turn', async () => {
  const key = `ghp_${'aB3x'.repeat(9)}`;
  const world = createDelegateWorld(RUNAWAY, { steps: [{ say: `The docs are left. ${key}` }] }, HONEST);
  const first = await world.delegate(...FIXED, ...LIMIT);

  expect(first).toMatchObject({ outcome: 'blocked', classification: 'vendor-error', commit: null });
  expect(first.handoff).toContain('The docs are left.');
  expect(first.handoff).not.toContain(key);

  const second = await world.resume(first.delegation_id);
  expect(second.outcome).toBe('verified');
  expect(second.handoff).toBeUndefined();
  expect(JSON.stringify(world.calls().at(-1))).toContain('The docs are left.');
});

test("a delegation job's next turn continues its task after it was blocked, under the same verifier", async () => {
  const world = createDelegateWorld({ steps: [write('src/a.txt')], error: 'something broke' }, HONEST);
  const started = await world.run(['delegate', '--background', '--json', '--prompt', 'Fix a.txt', ...FIXED]);
  const id = started.json.job_id;
  expect((await world.run(['job', 'continue', id, '--prompt', 'Keep it short'])).code).toBe(0);
  await world.run(['job', 'wait', id]);

  const { json } = await world.run(['job', 'result', id, '--json']);
  expect(json).toMatchObject({ outcome: 'verified', checks: [{ command: FIXED[1], passed: true }] });
  expect(JSON.stringify(world.calls().at(-1))).toContain('Keep it short');
});

test('the messages that a worker takes are stored with its task, once each', async () => {
  const world = createDelegateWorld(HONEST);
  const context = await createContext(world);
  const call = (request, inner) => {
    for (const text of ['one', 'two', 'two']) inner.onSteered(text);
    return context.call(request, inner);
  };
  const { delegation_id } = await delegate({ prompt: 'Fix a.txt' }, { ...context, call });

  expect(readRecord(delegation_id).task.notes).toEqual(['one', 'two']);
});

test('a handoff in which the worker edits is dropped, and the task stays blocked', async () => {
  const world = createDelegateWorld(RUNAWAY, { steps: [write('src/old.txt'), { say: 'All done.' }] });
  const result = await world.delegate(...FIXED, ...LIMIT);

  expect(world.calls()).toHaveLength(2);
  expect(result).toMatchObject({ outcome: 'blocked', classification: 'vendor-error', commit: null });
  expect(result.handoff).toBeUndefined();
});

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
