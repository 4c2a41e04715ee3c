import { describe, expect, test } from 'vitest';
import { judge } from '../../../classifier/judge.ts';
import { escalate, MAX_RULES } from '../../../classifier/learning/learn.ts';
import { openEscalations } from '../../../classifier/learning/match.ts';
import { rulebookSchema, withoutRule } from '../../../classifier/learning/rulebook.ts';
import { findVagueness } from '../../../classifier/learning/specific.ts';
import { EMPTY, failed, lesson, propose, teach, verdictOf } from './lessons.js';

const PHRASE = 'seat lease was withdrawn';
const OTHER = 'purple walrus has left';
const RUN = failed(PHRASE);
const BOOK = teach(propose(PHRASE), RUN).book;
const [RULE] = BOOK.rules;

const byExit = (vendor_exit_code, classification = 'token-limit') => ({ classification, vendor_exit_code });
const ofCodex = (evidence) => ({ ...evidence, vendor: 'codex' });

describe('a rule', () => {
  test('holds for its own words and its own vendor', () => {
    expect(verdictOf(RUN, BOOK).quote).toEqual({ channel: 'result', text: PHRASE });
    expect([failed(OTHER), ofCodex(RUN)].map((run) => verdictOf(run, BOOK).token)).toEqual([
      'unknown',
      'unknown',
    ]);
    expect(teach(propose(PHRASE, 'token-limit'), ofCodex(RUN), BOOK).outcome).toBe('applied');
  });

  test('is learned from any one channel, and never across two', () => {
    const run = failed('odd purple', { stderr: `walrus came, ${PHRASE}\n` });
    expect(teach(propose(PHRASE), run).outcome).toBe('applied');
    expect(teach(propose('purple walrus came'), run).refused).toContain('does not occur');
  });

  test.each([4, 125])('on exit code %i holds for that code alone, and yields to text', (exit) => {
    const { book } = teach(byExit(exit), failed(OTHER, { exit }), BOOK);
    const runs = [
      failed('odd', { exit }),
      failed('odd', { exit: 9 }),
      failed('odd', { exit: null }),
      failed(PHRASE, { exit }),
    ];
    expect(runs.map((run) => verdictOf(run, book).token)).toEqual([
      'token-limit',
      'unknown',
      'unknown',
      'oauth-env',
    ]);
  });

  test.each([
    [byExit(126), 'many causes'],
    [{ ...byExit(9), substring: PHRASE }, 'either'],
    [{ ...byExit(9), pattern_list: 'TOKEN_LIMIT_PATTERNS' }, 'either'],
  ])('%j is refused: %s', (proposal, why) => {
    expect(teach(proposal, failed(PHRASE, { exit: 9 })).refused).toContain(why);
  });

  test('may overlap what is known of its own class, but not an imported rule of another', () => {
    const quota = 'individual quota reached';
    expect(teach(propose(quota, 'cli-subscription-cap'), failed(quota)).outcome).toBe('already-known');
    const [run, imported] = [
      failed('seat lease was long'),
      { ...BOOK, rules: [{ ...RULE, evidence: null }] },
    ];
    expect(teach(propose('seat lease was'), run, imported).outcome).toBe('applied');
    expect(teach(propose('seat lease was', 'token-limit'), run, imported).refused).toContain('rule-0');
  });

  test('is refused when the book is full', () => {
    const bookOf = (length) => ({ ...EMPTY, rules: Array(length).fill(RULE) });
    expect(teach(propose(OTHER), failed(OTHER), bookOf(MAX_RULES)).refused).toContain('rules undo');
    expect(teach(propose(OTHER), failed(OTHER), bookOf(MAX_RULES - 1)).outcome).toBe('applied');
  });

  test('is stored with its patch, and undone alone, in a copy', () => {
    const { book } = teach(propose(OTHER), failed(OTHER), BOOK);
    expect(book.rules[1].patch).toMatchObject([{ op: 'add', value: { substring: OTHER } }]);
    expect(withoutRule(book, book.rules[1])).toEqual(BOOK);
    expect(book.rules).toHaveLength(2);
  });

  test.each([
    { vendor_exit_code: 9 },
    { substring: null, pattern_list: null },
    { substring: 'error' },
    { pattern_list: 'TOKEN_LIMIT_PATTERNS' },
  ])('that is edited by hand to %j is not valid', (change) => {
    expect(rulebookSchema.safeParse({ ...BOOK, rules: [{ ...RULE, ...change }] }).success).toBe(false);
  });
});

describe('an escalation', () => {
  const { book } = escalate(lesson(RUN));

  test('holds for one failure, vendor and version', () => {
    const lessons = [
      lesson(RUN, book),
      lesson(failed(OTHER), book),
      lesson(ofCodex(RUN), book),
      { ...lesson(RUN, book), version: '2.0.0' },
    ];
    expect(lessons.map((known) => judge(known.evidence, known).nextAction)).toEqual([
      'ask-user',
      'repair',
      'repair',
      'repair',
    ]);
  });

  test('is stored once, and not for a run that routes', () => {
    expect(escalate(lesson(RUN, book))).toMatchObject({ outcome: 'escalated', book });
    expect(escalate(lesson(failed('quota reached'))).book).toEqual(EMPTY);
    expect(escalate(lesson(RUN, BOOK))).toMatchObject({ outcome: 'already-known', book: BOOK });
  });

  test('pushes out the oldest of 200', () => {
    const full = { ...EMPTY, escalations: Array(200).fill(book.escalations[0]) };
    const { escalations } = escalate(lesson(failed(OTHER), full)).book;
    expect([escalations.length, escalations.at(-1).fingerprint]).toEqual([200, OTHER]);
  });

  test.each([
    [{}, 0],
    [{ vendor: 'codex' }, 1],
    [{ substring: OTHER }, 1],
  ])('beside a rule changed by %j leaves %i open', (change, count) => {
    expect(
      openEscalations({
        ...book,
        rules: [
          { ...RULE, substring: OTHER },
          { ...RULE, ...change },
        ],
      }),
    ).toHaveLength(count);
  });
});

test.each([
  ['seat revoked', true],
  ['seat lapsed', false],
  ['withdrawn x 1', false],
  [`${'seat lease '.repeat(18)}ok`, true],
  [`${'seat lease '.repeat(18)}odd`, false],
  ['seat_lease_withdrawn', true],
  ['seat [scrubbed] lease', false],
  ['agent xy executor', false],
  ['agent zap executor', true],
  ['ecutor error occ', false],
  ['agent ecutor error', true],
  ['agent occ error', true],
  ['error agent ecutor', true],
  ['occ agent error', true],
  ['esource_exhauste', false],
])('"%s" is specific enough: %s', (substring, specific) => {
  expect(findVagueness(substring) === undefined).toBe(specific);
});
