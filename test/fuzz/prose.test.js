// Free text in which we look for something: a notice, a time, a key or a failed test.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findSecrets, maskSecrets } from '../../base/secrets/find.ts';
import { safeLine, scrub } from '../../base/secrets/scrub.ts';
import { findDoubtfulWords } from '../../classifier/doubtful.ts';
import { resetSeconds } from '../../classifier/reset-time.ts';
import { condense } from '../../workflows/delegate/check/output.ts';
import { judgeError } from '../support/judge.js';
import { fuzz, OPTIONS } from './fuzz.js';
import { mutatedText, spliced } from './mutate.js';

test('a doubt quotes its reply, and is the same with any line ending', OPTIONS, () => {
  const texts = mutatedText(
    spliced([
      "You've hit your usage limit",
      'API Error: 529 {"type":"overloaded"}',
      '⚠ Agent terminated due to error.',
      'Rate limit exceeded',
      'Please try again later.',
      '· resets 3pm',
      'https://example.invalid/a',
      'I think that',
      '.',
    ]),
  );

  return fuzz('notice', [texts], (reply) => {
    const doubt = findDoubtfulWords(reply);
    expect(findDoubtfulWords(reply.replace(/\r?\n/g, '\r\n'))).toEqual(doubt);
    if (doubt === undefined) return false;
    expect(reply.replaceAll('\r', '').replaceAll('’', "'")).toContain(doubt.text);
    expect(doubt.text).toMatch(/\S/);
    return true;
  });
});

test('line endings do not count towards the length of a notice', () => {
  const notice = `API Error: 529 {${'\n'.repeat(3000)}}`;

  expect(findDoubtfulWords(notice.replaceAll('\n', '\r\n'))).toEqual({ kind: 'notice', text: notice });
});

test('a reset time is a whole number of seconds, or unknown', OPTIONS, () => {
  const leads = fc.constantFrom(
    'Resets in ',
    'resets ',
    'Try again at ',
    'retry_after: ',
    'until ',
    'resetsAt=',
  );
  const times = spliced(
    [
      '3h',
      '2.5 minutes',
      '9'.repeat(20),
      '1900000000',
      'Feb 29',
      '31st Dec',
      '2031',
      '2030-03-10T',
      '12/31/2030',
      '2:30',
      '11pm',
      'noon',
      'tomorrow',
      'Sunday',
      '(Europe/Paris)',
      '(Mars/Base)',
      'PST',
      '+05:30',
      'UTC-99',
      'Z',
    ],
    ['', ' ', ', ', ' at '],
  );
  const texts = mutatedText(fc.tuple(leads, times).map((parts) => parts.join('')));
  const now = fc.date({ min: new Date('2025'), max: new Date('2035'), noInvalidDate: true });

  return fuzz('reset time', [texts, now], async (text, now) => {
    const seconds = resetSeconds({ ended_at: now.toISOString() }, [{ text }]);
    expect(seconds === null || Number.isInteger(seconds)).toBe(true);
    // The wait becomes a date in a stored file.
    const wait = (await judgeError(`Individual quota reached. ${text}`)).retryAfterSeconds ?? 0;
    expect(wait).toBeGreaterThanOrEqual(0);
    expect(new Date(now.getTime() + wait * 1000).getTime()).not.toBeNaN();
    return seconds !== null;
  });
});

const KEY = `ghp_${'a1B2c3'.repeat(6)}`;
const PIECES = [
  'PRIVATE KEY-----',
  '-----BEGIN RSA',
  '-----END RSA',
  'Qm9n'.repeat(16),
  'password:',
  'API_KEY=',
  '"x9$Lq2vT7pZw"',
  'Authorization: Bearer',
  'postgres://app:x9Lq2vT7@db/',
  'https://login.example.invalid/?code=',
  'eyJhbGciOiJub25lIn0.',
  '+',
  '-',
];

test('masking keeps every line, and hides a key whatever stands around it', OPTIONS, () => {
  const texts = mutatedText(spliced(PIECES));

  return fuzz('masker', [texts, texts], (before, after) => {
    const text = `${before} ${KEY} ${after}`;
    const secrets = findSecrets(text);
    const bounds = [0, ...secrets.flatMap(({ start, end }) => [start, end]), text.length];
    expect(bounds).toEqual(bounds.toSorted((a, b) => a - b));
    const masked = maskSecrets(text);
    expect(masked.match(/[\r\n]/g)).toEqual(text.match(/[\r\n]/g));
    for (const shown of [masked, scrub(text), safeLine(text)]) expect(shown).not.toContain(KEY.slice(4, 16));
    return secrets.length > 1;
  });
});

test("a failed command's output is cut to its limit, and keeps a failure", OPTIONS, () => {
  const texts = mutatedText(
    spliced([
      'ok 1 - adds',
      '# Subtest: adds',
      '  ---',
      '  ms: 1',
      '  ...',
      '✓ adds',
      'FAIL a',
      '⠋ 10%\r',
      '[=====>  ]',
      '🌍'.repeat(600),
    ]),
  );

  return fuzz('test output', [texts], (output) => {
    const kept = condense(`not ok 7 - divides\n${output}`);
    expect(Buffer.byteLength(kept)).toBeLessThanOrEqual(4000);
    expect(kept).toContain('not ok 7 - divides');
    return kept.length < output.length;
  });
});
