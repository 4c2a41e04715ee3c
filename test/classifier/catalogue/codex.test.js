import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { judgeStream } from '../../support/judge.js';

const catalogue = parse(readFileSync(new URL('codex.yaml', import.meta.url), 'utf8'));
const rows = (byCause) =>
  Object.entries(byCause).flatMap(([cause, texts]) => texts.map((text) => [cause, text]));

const START = [{ type: 'thread.started', thread_id: 't-1' }, { type: 'turn.started' }];
const item = (type, rest) => ({ type: 'item.completed', item: { id: type, type, ...rest } });
const say = (text) => item('agent_message', { text });
const error = (message) => ({ type: 'error', message });
const failed = (message) => [error(message), { type: 'turn.failed', error: { message } }];
const ANSWERED = [say('Done.'), { type: 'turn.completed' }];
const ran = (exit_code, aggregated_output, command = 'cat notes.txt') =>
  item('command_execution', {
    command,
    aggregated_output,
    exit_code,
    status: exit_code ? 'failed' : 'completed',
  });

async function causeOf(events, options) {
  const stdout = [...START, ...events].map((event) => `${JSON.stringify(event)}\n`);
  return (await judgeStream({ vendor: 'codex', profile: 'review', stdout, ...options })).cause;
}

test.each(rows(catalogue.turns))('a failed turn is %s, even after a remark: %s', async (cause, message) => {
  expect(await causeOf(failed(message), { exit: 1 })).toBe(cause);
  expect(await causeOf([say('I will look.'), ...failed(message)], { exit: 1 })).toBe(cause);
  expect(await causeOf([error(message)], { exit: 1 })).toBe(cause);
});

test.each(rows(catalogue.starts))('a failed start is %s: %s', async (cause, stderr) => {
  expect((await judgeStream({ vendor: 'codex', stderr, exit: 1 })).cause).toBe(cause);
});

describe.each([
  'Reconnecting... 1/5 (unexpected status 401 Unauthorized: Unknown error)',
  'stream error: unexpected status 401 Unauthorized; retrying 1/5 in 200ms…',
])('%s', (message) => {
  test('explains a run that ends with no other error', async () => {
    expect(await causeOf([error(message)], { exit: 1 })).toBe('sign-in');
  });

  test('is forgotten once the model is heard, or another error ends the run', async () => {
    expect(await causeOf([error(message), ...ANSWERED])).toBe('complete');
    expect(await causeOf([error(message), ran(0, '')], { exit: 1 })).toBe('unrecognised');
    expect(await causeOf([error(message), ...failed('Odd.')], { exit: 1 })).toBe('unrecognised');
  });
});

describe.each(catalogue.launchers)('%j', (output) => {
  test('fails a run in which no command ran', async () => {
    expect(await causeOf([ran(1, output), ...ANSWERED])).toBe('sandbox-failed');
  });

  test.each([
    ['another command ran', [ran(1, output), ran(1, '')]],
    ['a command printed it and succeeded', [ran(0, output)]],
    ['a search found it', [ran(2, `ci.log:3:${output}`)]],
    ['the command itself was a launcher', [ran(1, output, 'bwrap --unshare-net true')]],
    ['the model quoted it', [item('agent_message', { id: 'earlier', text: output })]],
  ])('is harmless when %s', async (_, events) => {
    expect(await causeOf([...events, ...ANSWERED])).toBe('complete');
  });

  test('does not hide the error that ended the run', async () => {
    expect(await causeOf([ran(1, output), ...failed('Quota exceeded.')], { exit: 1 })).toBe('quota');
  });
});

test.each(catalogue.spawns)(
  'a spawn that fails only on stderr fails the run, unless a command ran: %s',
  async (entry) => {
    const stderr = `2026-07-09T18:24:24.980124Z ERROR codex_core::tools::router: ${entry}\n`;
    expect(await causeOf(ANSWERED, { stderr })).toBe('sandbox-failed');
    expect(await causeOf([ran(0, ''), ...ANSWERED], { stderr })).toBe('complete');
  },
);

test('a retried error that the server worded is no network fault', async () => {
  const message = 'Reconnecting... 1/5 (stream disconnected before completion: This needs a review.)';
  expect(await causeOf([error(message)], { exit: 1 })).toBe('unrecognised');
});

test.each([
  'WARN codex_sandboxing::violation: recorded sandbox violation: Operation not permitted',
  'ERROR codex_core::tools::router: error=grep found: usage limit reached',
])('what Codex logs of a tool names no cause: %s', async (entry) => {
  const stderr = `2026-07-09T18:24:24.980124Z  ${entry}\n`;
  expect(await causeOf(failed('unexpected status 401'), { stderr, exit: 1 })).toBe('sign-in');
  expect(await causeOf([], { stderr, exit: null, deadline: true })).toBe('deadline');
});
