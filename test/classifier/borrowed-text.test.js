import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findDoubtfulWords } from '../../classifier/doubtful.ts';
import { judgeRun } from '../../wrapper/call/judge.ts';
import { blankEvidence } from '../../wrapper/stream/evidence.ts';
import { judgeError, judgeStream } from '../support/judge.js';
import { failure, read, say, stream, tool } from '../support/streams.js';
import composed from './catalogue/common.yaml';

const RUNS = { seed: 2, numRuns: 200 };
const TEXTS = Object.values(composed).flat();
const bait = fc.oneof(
  fc.constantFrom(...TEXTS, '\n<truncated 9 bytes>\n', 'AGY_ERROR: {}', failure('quota reached')),
  fc.string({ unit: 'binary' }),
);

test("no prose, tool output or tool argument changes a failure's class", async () => {
  // Some errors name a date, so the wait would differ from one second to the next.
  vi.setSystemTime('2026-12-26T12:00Z');
  onTestFinished(() => vi.useRealTimers());
  const verdict = async (error, replies, [prose, argument, output]) => {
    const response = `Well. ${prose}`;
    const steps = [tool('run_command', { CommandLine: argument }, { output }), read(argument, { output })];
    const ordered = replies ? [...steps, say(response)] : [say(response), ...steps];
    const stdout = stream(...ordered, failure(error, { response }));
    const { cause, retryAfterSeconds } = await judgeStream({ stdout, exit: 3 });
    return { cause, retryAfterSeconds };
  };
  const inputs = [fc.constantFrom(...TEXTS), fc.boolean(), fc.tuple(bait, bait, bait)];
  const unchanged = async (error, replies, texts) => {
    // A last reply that reads as a notice may explain a failure, and has its own tests.
    fc.pre(!replies || findDoubtfulWords(`Well. ${texts[0]}`)?.kind !== 'notice');
    expect(await verdict(error, replies, texts)).toEqual(await verdict(error, replies, ['a', 'b', 'c']));
  };
  await fc.assert(fc.asyncProperty(...inputs, unchanged), RUNS);
});

test.each([
  ['a quoted command', (text) => `zork in command ${JSON.stringify(text)}`],
  ['a bare command', (text) => `zork running command: echo ${text}`],
  ['a rule', (text) => `zork at command(echo ${text})`],
  ['a named argument', (text) => `zork with Query=${JSON.stringify(text)}`],
  ['arguments as JSON', (text) => `zork with arguments: ${JSON.stringify({ Note: text })}`],
  ['arguments as a Go map', (text) => `zork with args: map[Note:${text}]`],
  ['content to edit', (text) => `zork with TargetContent: ${JSON.stringify(text)}`],
  ["a tool's output", (text) => `zork, tool output:\n${text}`],
])('an error that repeats %s takes no cause from it', async (_place, quote) => {
  for (const text of TEXTS) {
    const errors = { result: quote(text), typed: '', stderr: '' };
    const verdict = await judgeRun({ ...blankEvidence('agy'), errors, exit_code: 3 });
    expect(verdict, text).toMatchObject({ token: 'unknown', retryAfterSeconds: null });
  }
});

test('a path names no cause', async () => {
  expect((await judgeError('zork: open /project/quota exceeded.md: is a directory')).token).toBe('unknown');
});
