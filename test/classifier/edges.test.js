import { describe, expect, test } from 'vitest';
import { judge } from '../../classifier/judge.ts';
import { formatDuration } from '../../classifier/verdict.ts';
import { patternsOf } from '../../wrapper/call/judge.ts';
import { blankEvidence } from '../../wrapper/stream/evidence.ts';

// Each case changes one fact of the evidence, which a whole stream cannot do.

const QUOTA = 'Individual quota reached.';
const REPLY = { present: true, ends_with_reply: true, flaw: null };
const GOOD = { results: 1, exit_code: 0, claims_success: true, answer: REPLY };
const BAD_READ = { errored: 1, errored_reads: 1, good_reads: 1, caused_error: true };

const errors = (result, rest) => ({ errors: { result, typed: '', stderr: '', ...rest } });
const verdict = (facts) =>
  judge({ ...blankEvidence('agy'), exit_code: 3, ...facts }, { patterns: patternsOf('agy') });

test.each([
  [{}, 'complete'],
  [{ results: 0 }, 'failed-with-answer'],
  [{ claims_success: false }, 'failed-with-answer'],
  [{ ended: 'error' }, 'failed-with-answer'],
  [errors('zork'), 'failed-with-answer'],
  [errors('', { typed: 'zork' }), 'failed-with-answer'],
  [{ answer: { ...REPLY, present: false } }, 'failed-with-answer'],
  [{ ended: 'bad-schema-reply' }, 'invalid-answer'],
  [{ halt: { cause: 'forbidden-tool' } }, 'forbidden-tool'],
  [{ deadline_hit: true, ...errors(QUOTA) }, 'deadline'],
  [{ exit_code: 3, steps: BAD_READ }, 'errored-reads'],
  [{ ended: 'error', steps: BAD_READ }, 'errored-reads'],
  [{ ended: 'overflow', steps: BAD_READ }, 'failed-with-answer'],
  [{ exit_code: 3, steps: BAD_READ, answer: { ...REPLY, flaw: 'cut' } }, 'cut'],
  [{ exit_code: 3, steps: BAD_READ, answer: { ...REPLY, present: false } }, 'failed-with-answer'],
  [{ exit_code: 3, steps: { ...BAD_READ, errored: 0, errored_reads: 0 } }, 'failed-with-answer'],
])('a good run with %j is %s', (change, cause) => {
  expect(verdict({ ...GOOD, ...change }).cause).toBe(cause);
});

test.each([
  [{ ended: 'timeout' }, 'vendor-timeout', undefined],
  [{ ended: 'interrupted' }, 'interrupted', undefined],
  [{ ended: 'overflow' }, 'context', undefined],
  [{ ended: 'bad-schema-reply' }, 'invalid-answer', undefined],
  [{ ended: 'error' }, 'unrecognised', true],
  [{ http_status: 402 }, 'credits', undefined],
  [{ http_status: 408 }, 'network', true],
  [errors('zork: code = ResourceExhausted'), 'throttled', true],
  [errors('zork: PERMISSION_DENIED'), 'eligibility', true],
  [errors('zork: status 413'), 'context', undefined],
  [errors('zork', { stderr: 'zork: status 413' }), 'context', undefined],
  [errors('', { stderr: 'not logged in\nerror: zork' }), 'sign-in', undefined],
])('a run with no reply and %j is %s; open to a rule: %s', (facts, cause, open) => {
  const found = verdict(facts);
  expect([found.cause, found.open]).toEqual([cause, open]);
});

test('a verdict keeps the words that decided it, and out of its own', () => {
  expect(verdict(errors('', { typed: `zork: ${QUOTA} Resets in 90m.` }))).toMatchObject({
    quote: { channel: 'typed', text: expect.stringMatching(/quota/i) },
    reason: expect.not.stringMatching(/zork|\{vendor\}|undefined/),
    advice: expect.stringMatching(/\. The limit resets in 1 h 30 min\.$/),
  });
  expect(verdict({ http_status: 402 }).reason).toMatch(/: status 402$/);
  expect(verdict({ ...GOOD, ...errors('', { stderr: 'response may be truncated' }) }).quote).toEqual({
    channel: 'stderr',
    text: 'response may be truncated',
  });
});

describe('a reset', () => {
  const ended_at = new Date(2026, 11, 30, 15, 0, 59).toISOString();
  const DAY = 86_400;

  test.each([
    ['at 3:30 PM', 1800],
    ['at 12:00 AM', 9 * 3600],
    ['at 12:00 PM', 21 * 3600],
    ['at 3:00 PM', 0],
    ['on Dec 31st 3:00 PM', DAY],
    ['on Dec 30th 2:00 PM', 0],
    ['on Jan 2nd 3:00 PM', 3 * DAY],
    ['on Jan 2nd, 2027 3:00 PM', 3 * DAY],
    ['on Nov 30th 3:00 PM', 0],
  ])('%s, said on 30 December at 3 PM, is %i s away', (when, seconds) => {
    expect(verdict({ ended_at, ...errors(`${QUOTA} Try again ${when}.`) }).retryAfterSeconds).toBe(seconds);
  });

  test('in a typed field outranks one in the text', () => {
    const resets_at = new Date(Date.parse(ended_at) + 7_200_000).toISOString();
    expect(verdict({ ended_at, resets_at, ...errors(`${QUOTA} Resets in 9h.`) }).retryAfterSeconds).toBe(
      7200,
    );
  });

  test('that is near makes throttling of a spent quota alone', () => {
    expect(verdict(errors('authentication required. Retry in 5s.')).token).toBe('oauth-env');
    expect(verdict({ halt: { cause: 'quota', retry_after_seconds: 5 } })).toMatchObject({
      token: 'cli-subscription-cap',
      retryAfterSeconds: 5,
    });
  });

  test('is not reported for a good run', () => {
    expect(verdict({ ...GOOD, ...errors('', { stderr: 'Resets in 3h.' }) }).retryAfterSeconds).toBeNull();
  });

  test.each([
    [59, '59 s'],
    [60, '1 min'],
    [3600, '1 h'],
    [9592, '2 h 40 min'],
  ])('of %i s reads %s', (seconds, text) => expect(formatDuration(seconds)).toBe(text));
});
