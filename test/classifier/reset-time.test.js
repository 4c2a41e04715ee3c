import { afterEach, describe, expect, test, vi } from 'vitest';
import { judge } from '../../classifier/judge.ts';
import { patternsOf } from '../../wrapper/call/judge.ts';
import { blankEvidence } from '../../wrapper/stream/evidence.ts';

function verdict(now, words) {
  const errors = { result: `Quota reached. ${words}`, typed: '', stderr: '' };
  const evidence = { ...blankEvidence('agy'), exit_code: 3, ended_at: new Date(now).toISOString(), errors };
  return judge(evidence, { patterns: patternsOf('agy') });
}

function expectReset(now, words, reset) {
  const seconds = reset && (Date.parse(reset) - Date.parse(now)) / 1000;
  expect(verdict(now, words).retryAfterSeconds).toBe(seconds);
}

afterEach(() => vi.unstubAllEnvs());

describe('on Saturday 26 December 2026 at 21:03 UTC, on a machine in Berlin', () => {
  const NOW = '2026-12-26T21:03Z';

  test.each([
    ['resets 8pm (America/Sao_Paulo)', '2026-12-26T23:00Z'],
    ['resets 8pm (Europe/London)', '2026-12-27T20:00Z'],
    ['resets 4:30am (Asia/Calcutta)', '2026-12-26T23:00Z'],
    ['resets 12pm (Pacific/Kiritimati)', '2026-12-26T22:00Z'],
    ['resets 7pm (America/Argentina/Buenos_Aires)', '2026-12-26T22:00Z'],
    ['resets 5pm (Etc/GMT+5)', '2026-12-26T22:00Z'],
    ['Your limit will reset at 12am (UTC).', '2026-12-27T00:00Z'],
    ['resets 8pm', '2026-12-27T19:00Z'],
    ['resets at 11 p.m.', '2026-12-26T22:00Z'],
    ['try again at 11:30\u202fPM.', '2026-12-26T22:30:59Z'],
    ['resets at 23:30', '2026-12-26T22:30:59Z'],
    ['resets at 09:00 UTC+9', '2026-12-27T00:00Z'],
    ['resets at midnight PT', '2026-12-27T08:00Z'],
    ['resets tomorrow at noon', '2026-12-27T11:00Z'],
    ['resets 9am tomorrow', '2026-12-27T08:00Z'],
    ['resets Mon 12am (UTC)', '2026-12-28T00:00Z'],
    ['resets on Wednesday at 9am', '2026-12-30T08:00Z'],
    ['resets Saturday 9am', '2027-01-02T08:00Z'],
    ['resets Tue, Dec 29, 2am', '2026-12-29T01:00Z'],
    ['resets Dec 29, 2am', '2026-12-29T01:00Z'],
    ['resets Jan 2 at 4:30am (Asia/Calcutta)', '2027-01-01T23:00Z'],
    ['resets Jul 27, 12pm (Europe/Paris)', '2027-07-27T10:00Z'],
    ['resets 29 December 2026 at 14:00 GMT', '2026-12-29T14:00Z'],
    ['resets Jan 1', '2026-12-31T23:00Z'],
    ['try again at Apr 28th, 2027 10:03 PM.', '2027-04-28T20:03:59Z'],
    ['You will regain access on 2027-01-01 at 00:00 UTC.', '2027-01-01T00:00Z'],
    ['You can resume using this model at 1/28/2027, 9:20:40 AM.', '2027-01-28T08:20:40Z'],
    ['Limit resets at: 2026-12-27 01:02:03 UTC', '2026-12-27T01:02:03Z'],
    ['quotaResetTimeStamp:2026-12-27T06:00:00+05:30', '2026-12-27T00:30Z'],
    ['Blocked until 2026-12-28T00:00:00.000Z', '2026-12-28T00:00Z'],
    ['Retry-After: Sun, 27 Dec 2026 07:28:00 GMT', '2026-12-27T07:28Z'],
    ['Retry in 5s. Resets at 11pm (UTC).', '2026-12-26T23:00Z'],
    ['Claude AI usage limit reached|1798329600', '2026-12-27T00:00Z'],
    ['{"resets_at":1798329600}', '2026-12-27T00:00Z'],
    ['{"resets_in_seconds":120}', '2026-12-26T21:05Z'],
    ['Try again in 1 week 2 days.', '2027-01-04T21:03Z'],
    ['resets 8pm (Mars/Olympus)', null],
    ['resets 8pm IST', null],
    ['resets 25:00', null],
    ['resets Feb 30, 2am', null],
    ['resets in 5 files', null],
    ['resets monthly', null],
    ['try again, maybe 2 more times', null],
    ['Requests per day. Please retry in 22s.', null],
  ])('"%s" is %s', (words, reset) => {
    vi.stubEnv('TZ', 'Europe/Berlin');
    expectReset(NOW, words, reset);
  });

  test.each([
    ['resets 9pm (UTC)', 'server-capacity'],
    ['resets Sat 9pm (UTC)', 'server-capacity'],
    ['resets Dec 26, 9pm (UTC)', 'server-capacity'],
    ['resets Dec 20, 9pm (UTC)', 'cli-subscription-cap'],
    ['try again at Apr 28th, 2026 10:03 PM.', 'cli-subscription-cap'],
  ])('"%s" has passed, and is %s', (words, token) => {
    expect(verdict(NOW, words)).toMatchObject({ retryAfterSeconds: 0, token });
  });
});

test.each([
  ['the clocks go forward', '2027-03-14T01:00Z', 'resets 9am (America/New_York)', '2027-03-14T13:00Z'],
  ['the hour is skipped', '2027-03-14T01:00Z', 'resets 2:30am (America/New_York)', '2027-03-14T07:30Z'],
  ['the clocks go back', '2026-11-01T01:00Z', 'resets 9am (America/New_York)', '2026-11-01T14:00Z'],
  ['the hour comes twice', '2026-11-01T01:00Z', 'resets 1:30am (America/New_York)', '2026-11-01T05:30Z'],
  ['it has come once', '2026-11-01T06:00Z', 'resets 1:30am (America/New_York)', '2026-11-01T06:30Z'],
  ['the zone is in the new year', '2026-12-31T20:00Z', 'resets Jan 1, 9am (Asia/Tokyo)', '2027-01-01T00:00Z'],
  ['it is in the old one', '2027-01-01T02:00Z', 'resets Dec 31, 11pm (America/Denver)', '2027-01-01T06:00Z'],
  ['it was just before midnight', '2027-01-01T00:02Z', 'resets 11:59pm (UTC)', '2027-01-01T00:02Z'],
])('a reset is right when %s', (_title, now, words, reset) => expectReset(now, words, reset));

test('a wait that no date can hold is unknown', () => {
  expectReset('2026-12-26T21:03Z', `Resets in ${'9'.repeat(20)}h`, null);
});
