import { expect, test } from 'vitest';
import { delegate } from '../../../workflows/delegate/delegate.ts';
import { readRecord } from '../../../workflows/delegate/task/records.ts';
import { createContext } from '../../support/context.js';
import { createDelegateWorld, FIXED, HONEST, write } from './delegate-world.js';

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
