import { describe, expect, test, vi } from 'vitest';
import { judgeError, judgeStream } from '../../support/judge.js';
import { failure, result, say, stream, tool, typedError } from '../../support/streams.js';
import agy from './agy.yaml';
import backends from './backends.yaml';
import common from './common.yaml';

// A limit that lifts within minutes is only a throttle, so the clock stands far from every time in the catalogue.
vi.stubEnv('TZ', 'UTC');
vi.setSystemTime('2026-12-23T05:00Z');

describe.each([agy, backends, common].flatMap(Object.entries))(
  '%s, in each channel of agy',
  (token, errors) => {
    test.each(errors)('%s', async (error) => {
      const verdicts = await Promise.all([
        judgeError(error),
        judgeStream({ stderr: typedError(error), exit: 3 }),
        judgeStream({ stderr: `error: ${error}\n`, exit: 1 }),
      ]);
      expect(verdicts.map((verdict) => verdict.token).join()).toBe([token, token, token].join());
    });
  },
);

describe('the cause inside a wrapper', () => {
  const NETWORK = 'There was a network issue connecting to the server, please try again.';
  const WRAPPERS = [
    (error) => `stream disconnected before completion: ${error}`,
    (error) => `stream error: ${error}`,
    (error) => `Eligibility check failed: ${error}`,
    (error) => `authentication failed: ${error}`,
    (error) => `failed to construct executor: ${error}`,
    (error) => `request failed: Post "https://api.example.invalid/v1": ${error}`,
    (error) => `Encountered retryable error from model provider: ${error}`,
    (error) => `Agent execution terminated due to error. (${JSON.stringify(error)})`,
    (error) => `Error 400, Message: ${JSON.stringify({ error: { message: error } })}, Details: []`,
    (error) => `litellm.APIError: {'error': {'message': '${error}', 'param': None}}`,
    (error) => `upstream said ${JSON.stringify({ errors: [error] })}`,
  ];

  test.each([
    ['filtered', 'Incomplete response returned, reason: content_filter'],
    ['api-key', 'API key not valid.'],
    ['eligibility', 'Verify your account to continue.'],
    ['eligibility', 'PERMISSION_DENIED (code 403)'],
    ['settings', 'Invalid project resource name'],
    ['quota', 'Individual quota reached.'],
    ['throttled', 'RESOURCE_EXHAUSTED (code 429)'],
    ['network', 'no such host'],
    ['model-slip', 'MALFORMED_FUNCTION_CALL'],
  ])('is %s for "%s"', async (cause, error) => {
    for (const wrap of WRAPPERS) expect((await judgeError(wrap(error))).cause, wrap(error)).toBe(cause);
  });

  test.each([
    ['certificate', 'x509: certificate signed by unknown authority'],
    ['sign-in', 'oauth2: "invalid_grant"'],
    ['network', 'zork'],
  ])('is %s when the typed line behind "a network issue" says "%s"', async (cause, error) => {
    const verdict = await judgeStream({
      stdout: stream(failure(NETWORK)),
      stderr: typedError(error),
      exit: 3,
    });
    expect(verdict.cause).toBe(cause);
  });
});

describe('a refusal that a gateway reports as a passing fault', () => {
  test.each([
    ['eligibility', 'HTTP 403: zork'],
    ['sign-in', '401 Unauthorized'],
    ['unrecognised', 'status 400: zork'],
    ['unrecognised', '404 Not Found'],
  ])('is %s for "%s"', async (cause, inner) => {
    const body = JSON.stringify({
      error: { message: `Overloaded. Last error: ${inner}`, type: 'overloaded_error' },
    });
    for (const error_code of [429, 500, 503]) {
      const verdict = await judgeStream({ stderr: typedError(body, { error_code }), exit: 3 });
      expect(verdict.cause, String(error_code)).toBe(cause);
    }
  });

  test.each([
    ['unrecognised', 'status 500: invalid API version. Please do not retry.'],
    ['unrecognised', "status 429: zork. Don't try again."],
    ['unrecognised', 'status 500: a non-retryable zork'],
    ['overload', 'status 500: invalid state. Please retry.'],
  ])('is %s when it says "%s"', async (cause, error) => {
    expect((await judgeError(error)).cause).toBe(cause);
  });

  test('is not sought in the later lines of stderr', async () => {
    const stderr = 'error: status 503\nan MCP server answered with status 401\n';
    expect((await judgeStream({ stderr, exit: 1 })).cause).toBe('overload');
  });
});

describe('a run that answers after its reads failed', () => {
  const readOf = (Path, error) => tool('read_file', { Path }, { error });
  const HOOKED = readOf('/a', 'tool call denied by pre-tool hook: no');
  const RULED = readOf('/b', 'Permission denied for read_file(/b). Matches user-configured deny rule.');
  const MISSING = readOf('/c', 'no such file or directory');

  test.each([
    ['shut-out', 'a hook denied the only read', [HOOKED]],
    ['shut-out', 'a hook and a rule denied every read', [HOOKED, RULED]],
    ['shut-out', 'a web search failed too', [HOOKED, tool('search_web', {}, { error: 'denied by a hook' })]],
    ['complete', 'another read worked', [HOOKED, readOf('/d')]],
    ['complete', 'a command worked', [HOOKED, tool('run_command', { CommandLine: 'cat a' })]],
    ['complete', 'the file is missing', [MISSING]],
    ['complete', 'one read was allowed and found nothing', [RULED, MISSING]],
    [
      'complete',
      'only a command was denied',
      [tool('run_command', {}, { error: 'Matches user-configured deny rule.' })],
    ],
  ])('is %s when %s', async (cause, _title, steps) => {
    const stdout = stream(...steps, say('Done.'), result({ response: 'Done.' }));
    expect((await judgeStream({ stdout })).cause).toBe(cause);
  });
});
