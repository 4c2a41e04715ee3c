import { expect, test } from 'vitest';
import { judgeRun } from '../../../wrapper/call/judge.ts';
import { MAX_LINE_BYTES } from '../../../wrapper/stream/fold.ts';
import { ANSWER, encode, fold, foldChunks, result, say, tool } from './events.js';

const tokenOf = async ({ evidence }) => (await judgeRun(evidence)).token;
const good = tool('view_file', { AbsolutePath: '/project/a' });
const missing = tool('view_file', { AbsolutePath: '/project/b' }, { error: 'b is missing', step_index: 2 });
const badWrite = tool('write_file', { Path: '/project/c' }, { error: 'c is locked', step_index: 3 });

test.each([
  ['only a read failed, and another worked', [good, missing], 'b is missing', 'ok'],
  ['no read worked', [missing], 'b is missing', 'vendor-error'],
  ['no step failed', [good], 'b is missing', 'vendor-error'],
  ['the error is not the step’s', [good, missing], 'something else', 'vendor-error'],
  ['a write failed too', [good, missing, badWrite], 'b is missing', 'vendor-error'],
])('a failed run with a reply, where %s', async (_, steps, error, token) => {
  const run = fold([...steps, say('Yes'), result({ status: 'ERROR', error })], { profile: 'edit', exit: 1 });
  expect(await tokenOf(run)).toBe(token);
});

test('text before the last tool step is no reply', () => {
  expect(fold([say('I will look'), good]).evidence.answer.ends_with_reply).toBe(false);
  expect(fold([good, say('I looked')]).evidence.answer.ends_with_reply).toBe(true);
});

test('a tool output over the line limit keeps the answer, and its step is still judged', async () => {
  const huge = (name) => tool(name, { Path: '/project/a', Text: 'é"\\\n'.repeat(MAX_LINE_BYTES / 7) });
  const run = fold([huge('read_file'), ...ANSWER]);
  expect([await tokenOf(run), run.answer.text, run.evidence.steps.good_reads]).toEqual(['ok', 'Yes', 1]);
  expect(fold([huge('run_command'), ...ANSWER]).evidence.halt.cause).toBe('forbidden-tool');
});

test('an answer over the line limit is truncated-answer', async () => {
  expect(await tokenOf(fold([result({ response: 'x'.repeat(MAX_LINE_BYTES) })]))).toBe('truncated-answer');
});

test('broken UTF-8 costs only the broken bytes', async () => {
  const bytes = encode([result({ response: 'a#é' })]);
  bytes[bytes.indexOf('#')] = 0xff;
  const run = foldChunks([...bytes].map((byte) => Buffer.of(byte)));
  expect([await tokenOf(run), run.answer.text]).toEqual(['ok', 'a\ufffdé']);
});

const DEEP = `${'{"a":'.repeat(50_000)}1${'}'.repeat(50_000)}`;
const withDeep = (field) => JSON.stringify(result({ [field]: '@' })).replace('"@"', DEEP);

test.each([
  ['error', withDeep('error'), 'vendor-error'],
  ['structured output', withDeep('structured_output'), 'schema-fail'],
  ['reply', result({ response: DEEP }), 'schema-fail'],
])('an endlessly nested %s is a failure, not a crash', async (name, event, token) => {
  const schema = name === 'error' ? undefined : { json: {}, check: (value) => ({ value }) };
  expect(await tokenOf(fold([event], { schema }))).toBe(token);
});
