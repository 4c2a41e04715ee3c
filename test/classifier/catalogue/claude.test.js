import { readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { foldStream, judgeStream } from '../../support/judge.js';

// A limit that lifts within minutes is only a throttle, so the clock stands far from every time in the catalogue.
vi.stubEnv('TZ', 'UTC');
vi.setSystemTime('2026-12-23T05:00Z');

const catalogue = parse(readFileSync(new URL('claude.yaml', import.meta.url), 'utf8'));
const rows = Object.entries(catalogue).flatMap(([token, causes]) =>
  Object.entries(causes).flatMap(([cause, texts]) => texts.map((text) => [text, token, cause])),
);

const message = (text, fields) => ({ content: [{ type: 'text', text }], ...fields });
const reply = (text, fields) => ({ type: 'assistant', message: message(text, { id: text, ...fields }) });
const notice = (text, fields) => ({ ...reply(text, { model: '<synthetic>' }), ...fields });
const nudge = (text) => ({ type: 'user', isSynthetic: true, message: message(text) });
const result = (text, fields) => ({ type: 'result', subtype: 'success', result: text, ...fields });
const failure = (text, fields) => [notice(text, fields), result(text, { is_error: true })];
const limit = (info) => ({ type: 'rate_limit_event', rate_limit_info: info });
const run = (events, exit) => ({
  vendor: 'claude',
  stdout: events.map((event) => `${JSON.stringify(event)}\n`),
  exit,
});
const judged = (events, exit = 1) => judgeStream(run(events, exit));

describe.each(rows)('%s', (text, token, cause) => {
  test(`is ${cause}, in a result or on stderr`, async () => {
    expect(await judged(failure(text, { error: 'unknown' }))).toMatchObject({ token, cause });
    expect(await judgeStream({ vendor: 'claude', stderr: `${text}\n`, exit: 1 })).toMatchObject({ cause });
  });

  test('is no answer when the run claims success, but an answer may quote it', async () => {
    const unflagged = await judged([notice(text), result(text, { is_error: false })], 0);
    expect(unflagged.cause).toBe(cause === 'unrecognised' ? 'no-answer' : cause);
    const answer = `The log that you asked about holds this line: ${text}`;
    expect((await judged([reply(answer), result(answer)], 0)).token).toBe('ok');
  });
});

test.each([
  ['error', 'authentication_failed', 'sign-in'],
  ['error', 'cloud_credential_error', 'sign-in'],
  ['error', 'oauth_org_not_allowed', 'eligibility'],
  ['error', 'verification_required', 'eligibility'],
  ['error', 'account_on_hold', 'suspended'],
  ['error', 'billing_error', 'credits'],
  ['error', 'rate_limit', 'throttled'],
  ['error', 'overloaded', 'overload'],
  ['error', 'server_error', 'overload'],
  ['error', 'model_not_found', 'model'],
  ['error', 'max_output_tokens', 'cut'],
  ['error', 'invalid_request', 'unrecognised'],
  ['api_error', 'usage_limit_reached', 'quota'],
  ['api_error', 'long_context_credits_required', 'credits'],
  ['api_error', 'claude_code_version_too_old', 'outdated'],
  ['api_error', 'dlp_request_denied', 'filtered'],
  ['api_error', 'tls_cert_invalid', 'certificate'],
  ['api_error', 'network_edge_blocked', 'region'],
  ['api_error', 'image_too_large', 'context'],
  ['api_error', 'tool_history_mismatch', 'bad-history'],
  ['api_error', 'stream_idle_timeout', 'network'],
  ['api_error', 'a_kind_of_next_year', 'unrecognised'],
  ['api_error_type', 'overloaded_error', 'overload'],
  ['api_error_status', 402, 'credits'],
])('a message whose %s is %s is %s, in words that we do not know', async (field, value, cause) => {
  expect((await judged(failure('Something new.', { [field]: value }))).cause).toBe(cause);
});

test.each([
  ['subtype', 'error_max_turns', 'own-limit'],
  ['subtype', 'error_max_budget_usd', 'own-limit'],
  ['subtype', 'error_max_structured_output_retries', 'invalid-answer'],
  ['terminal_reason', 'structured_output_retry_exhausted', 'invalid-answer'],
  ['terminal_reason', 'prompt_too_long', 'context'],
  ['terminal_reason', 'blocking_limit', 'context'],
  ['terminal_reason', 'aborted_tools', 'interrupted'],
  ['terminal_reason', 'hook_stopped', 'interrupted'],
  ['terminal_reason', 'malformed_tool_use_exhausted', 'model-slip'],
  ['stop_reason', 'refusal', 'filtered'],
  ['startup_failure_reason', 'config_file_invalid', 'settings'],
  ['startup_failure_reason', 'cli_version_too_old', 'outdated'],
  ['startup_failure_reason', 'org_signin_ended', 'sign-in'],
  ['startup_failure_reason', 'org_config_required_unavailable', 'network'],
  ['startup_failure_reason', 'cwd_unavailable', 'host-sandbox'],
  ['startup_failure_reason', 'resume_target_not_found', 'lost-conversation'],
  ['errors', ['No conversation found with session ID: 1234'], 'lost-conversation'],
])('a result whose %s is %s is %s', async (field, value, cause) => {
  const fields = { subtype: 'error_during_execution', is_error: true, errors: ['Something new.'] };
  expect((await judged([result(undefined, { ...fields, [field]: value })])).cause).toBe(cause);
});

test.each([
  ["You've hit your weekly limit", { error: 'rate_limit' }, 'quota'],
  ['API Error: 403 Key limit exceeded', { error: 'authentication_failed' }, 'credits'],
  ['API Error: The model has reached its context window limit.', { error: 'max_output_tokens' }, 'context'],
  ['API Error: 403 Please sign in', { api_error: 'network_edge_blocked' }, 'region'],
])('words outrank a broad kind, but not a sure one: %s', async (text, fields, cause) => {
  expect((await judged(failure(text, fields))).cause).toBe(cause);
});

test.each([
  [{ status: 'rejected' }, 'quota'],
  [{ status: 'rejected', isUsingOverage: true }, 'throttled'],
  [{ status: 'allowed', overageStatus: 'rejected' }, 'throttled'],
])('a bare rate limit after the plan said %j is %s', async (info, cause) => {
  const events = [limit(info), ...failure('API Error: Rate limit reached', { error: 'rate_limit' })];
  expect((await judged(events)).cause).toBe(cause);
});

test.each(['max_tokens', 'model_context_window_exceeded', 'pause_turn', 'tool_use'])(
  'a reply that stopped for %s is cut, wherever the stream says so',
  async (stop_reason) => {
    expect((await judged([reply('Half'), result('Half', { stop_reason })], 0)).cause).toBe('cut');
    expect((await judged([reply('Half', { stop_reason }), result('Half')], 0)).cause).toBe('cut');
  },
);

test('a reply that broke off is cut, although the same words with no reply are a network fault', async () => {
  const ending = failure('API Error: Connection lost mid-response. The response above may be incomplete.');
  expect((await judged([reply('Half'), ...ending])).cause).toBe('cut');
  expect((await judged(ending)).cause).toBe('network');
});

test('an aborted message is cut, unless a whole one follows it', async () => {
  const aborted = { ...reply('Half'), aborted: true };
  expect((await judged([aborted, result('Half')], 0)).cause).toBe('cut');
  expect((await judged([aborted, reply('Whole'), result('Whole')], 0)).token).toBe('ok');
});

test('a result is no answer if the model wrote nothing, and a reply with no tokens is doubtful', async () => {
  const uncounted = result('Request timed out', { usage: { output_tokens: 0 } });
  expect((await judged([uncounted], 0)).cause).toBe('network');
  expect((await judged([reply('Fine'), { ...uncounted, result: 'Fine' }], 0)).cause).toBe('notice');
});

test('an error that ends the run names its cause, whatever the model said before it', async () => {
  expect((await judged([reply('Let me look.'), ...failure("You've hit your limit")])).cause).toBe('quota');
});

test('a run that is killed while it retries is judged by the status that it last got', async () => {
  const retry = { type: 'system', subtype: 'api_retry', error_status: 529 };
  expect((await judged([retry], 143)).cause).toBe('overload');
});

test('a run is not ok if it ends on a filler, but it may go on from one', async () => {
  const filler = notice('No response requested.');
  expect((await judged([filler, result('No response requested.')], 0)).token).toBe('extraction-error');
  expect((await judged([filler, reply('Fine'), result('Fine')], 0)).token).toBe('ok');
});

test.each([
  ['Output token limit hit. Resume directly — no apology, no recap.', 'One, two, three'],
  ['Your response above was cut off mid-stream. Resume directly from where it stops.', 'One, two, three'],
  ['Your response above was cut off mid-stream. Write the complete response again from the start.', 'three'],
])('after "%s" the answer is "%s"', (words, text) => {
  const events = [
    reply('One, '),
    nudge(words),
    reply('two, '),
    nudge(words),
    reply('three'),
    result('three'),
  ];
  expect(foldStream(run(events, 0)).answer.text).toBe(text);
});

const RESUME = nudge('Output token limit hit. Resume directly.');

test('a resumed reply keeps every block of every piece', () => {
  const blocks = (id, ...texts) => texts.map((text) => reply(text, { id }));
  const events = [...blocks('a', '1', '2'), RESUME, ...blocks('b', '3', '4'), result('4')];
  expect(foldStream(run(events, 0)).answer.text).toBe('1234');
});

test.each(['', 'Half'])('a reply that is resumed with nothing is cut, with the result %j', async (text) => {
  const events = [reply('Half'), RESUME, result(text, { stop_reason: 'end_turn' })];
  expect((await judged(events, 0)).cause).toBe('cut');
  expect(foldStream(run(events, 0)).answer.text).toBe('Half');
});

test.each([undefined, {}, { input_tokens: 0 }])(
  'a stand-in that prints only a result, with the usage %j, is ok',
  async (usage) => {
    expect((await judged([result('Fine', { usage })], 0)).token).toBe('ok');
  },
);

test.each([
  ['Unknown skill: review', {}],
  ['Something new.', { num_turns: 0 }],
])('%j is no answer if the model wrote nothing', async (text, fields) => {
  expect((await judged([result(text, { usage: { output_tokens: 0 }, ...fields })], 0)).cause).toBe(
    'no-answer',
  );
});

test('a stream may leave out the reply that followed a tool call', async () => {
  const remark = reply('Let me look.', { stop_reason: 'tool_use' });
  expect((await judged([remark, result('Fine')], 0)).token).toBe('ok');
});

test("a gateway's `overloaded_error` does not hide the error that it wraps", async () => {
  const text = 'API Error: 429 {"message":"You lack a license.","type":"overloaded_error"}';
  expect((await judged(failure(text, { error: 'rate_limit' }))).cause).toBe('eligibility');
});

test('the note on countries does not make a failed connection a matter of region', async () => {
  const stderr = 'Unable to connect\nNote: Claude Code might not be available in your country.\n';
  expect((await judgeStream({ vendor: 'claude', stderr, exit: 1 })).cause).toBe('network');
});

describe('a result with no message before it', () => {
  const causeOf = async (text, usage) => (await judged([result(text, { usage })], 0)).cause;

  test.each([
    ['The security token included in the request is invalid.', 'sign-in'],
    ['Bedrock is unable to process your request.', 'overload'],
    ['Unauthorized', 'sign-in'],
    ['429 Too Many Requests', 'throttled'],
    ['Error: zork', 'no-answer'],
    ['Execution error', 'no-answer'],
  ])('is an error when it has zero tokens and says %j', async (text, cause) => {
    expect(await causeOf(text, { output_tokens: 0 })).toBe(cause);
  });

  test.each(['Error handling looks fine.', 'Unknown commands exit 3.', 'It prints "connection refused".'])(
    'is only doubtful when it has zero tokens and says %j',
    async (text) => {
      expect(await causeOf(text, { output_tokens: 0 })).toBe('notice');
    },
  );

  test.each([undefined, {}, { input_tokens: 5 }])('is an answer when the usage is %j', async (usage) => {
    expect(await causeOf('The context window is 200k tokens.', usage)).toBe('complete');
  });
});

test.each([[['Let me ', 'look.']], [['Let me look.\n']]])(
  'the remark %j before a tool call is no answer',
  async (blocks) => {
    const remarks = blocks.map((text) => reply(text, { id: 'a', stop_reason: 'tool_use' }));
    expect((await judged([...remarks, result('Let me look.')], 0)).cause).toBe('cut');
  },
);
