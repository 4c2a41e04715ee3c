import { expect, test } from 'vitest';
import { judge } from '../../../classifier/judge.ts';
import { escalate } from '../../../classifier/learning/learn.ts';
import { EMPTY, failed, lesson, verdictOf } from './lessons.js';

const bookOf = (evidence) => escalate(lesson(evidence)).book;
const recurs = (first, second) => verdictOf(failed(second), bookOf(failed(first))).nextAction === 'ask-user';

test.each([
  ['3fa9c1d2-aaaa-4bbb-8ccc-000000000001', 'deadbeef-1234-4abc-9def-abcdefabcdef'],
  ['req_a7Xk', 'req_99'],
  ['7', '12,345.6'],
  ['2h3m', '45s'],
  ['1 minute', '3 hours'],
  ['2026-01-02T03:04:05Z', '2027-11-12T13:14:15+02:00'],
  ['Mon, Jan 5 3:04 PM', 'Fri, Dec 25 11:00 AM'],
  ['Mon, 05 Jan 2026', 'Fri, 25 Dec 2026'],
  ['/srv/a/b.txt', 'src/other.ts'],
  ['C:\\one\\two', 'https://example.com/x'],
])('a failure is the same with %s as with %s', (first, second) => {
  expect(recurs(`gizmo jammed at ${first} again`, `gizmo jammed at ${second} again`)).toBe(true);
});

test.each([
  ['gizmo jammed', 'gizmo melted'],
  ['gizmo jammed', 'gizmo not jammed'],
  ['装置が詰まった', '装置が溶けた'],
  ['{"kind":"jammed","doc":"a/b"}', '{"kind":"melted","doc":"a/b"}'],
  ['gizmo:jammed:7', 'gizmo:melted:7'],
])('%s is told from %s', (first, second) => {
  expect([recurs(first, first), recurs(first, second)]).toEqual([true, false]);
});

test('failures without text are told apart by exit code', () => {
  const book = bookOf(failed('', { exit: 7 }));
  expect([7, 8].map((exit) => verdictOf(failed('', { exit }), book).nextAction)).toEqual([
    'ask-user',
    'repair',
  ]);
});

test("an escalation keeps the token, and expires with the vendor's version", () => {
  const run = failed('gizmo jammed');
  const book = bookOf(run);
  expect(verdictOf(run, book).token).toBe(verdictOf(run, EMPTY).token);
  expect(escalate(lesson(run, book)).book.escalations).toHaveLength(1);
  expect(judge(run, { ...lesson(run, book), version: '9.0.0' }).nextAction).toBe('repair');
});
