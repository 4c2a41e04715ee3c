import { describe, expect, test } from 'vitest';
import {
  compareScope,
  findRefusal,
  readClaims,
  readEnvelope,
} from '../../../workflows/delegate/check/claims.ts';
import { envelope } from '../../support/envelope.js';

const text = (fields) => JSON.stringify(envelope({}, fields));
const read = (json) => readEnvelope(Buffer.from(json));
const ranTest = (length) => ({
  tests_run: [{ command: '', passed: true, output_excerpt: 'x'.repeat(length) }],
});

describe('an envelope', () => {
  test.each([
    ['4,000 characters of summary, counted as code points', text({ summary: '😀'.repeat(4000) })],
    ['the extremes', text({ summary: 'x', confidence: 0, ...ranTest(2000) })],
    ['braces and keys inside a string', text({ summary: '} {"status": "x", "status": \\' })],
    ['one key in two objects', JSON.stringify(envelope({ a: 'created', b: 'deleted' }, { confidence: 1 }))],
    ['exactly 1 MiB', text().padEnd(1 << 20)],
  ])('may have %s', (_, json) => expect(read(json)).toEqual(JSON.parse(json)));

  test.each([
    ['no bytes', ''],
    ['over 1 MiB', text().padEnd((1 << 20) + 1)],
    ['a list at its root', '[]'],
    ['a missing key', text({ risks: undefined })],
    ['an unknown key', text({ extra: 1 })],
    ['an unknown key deeper down', text({ files_changed: [{ path: 'a', change: 'created', extra: 1 }] })],
    ['a prototype key', text().replace('{', '{"__proto__": {},')],
    ['a doubled key, spelt two ways', text().replace('{', '{"st\\u0061tus" : "failed",')],
    [
      'a key doubled after a nested object',
      JSON.stringify(envelope({ a: 'created' })).replace(/}$/, ',"summary":"x"}'),
    ],
    ['an empty summary', text({ summary: '' })],
    ['a long summary', text({ summary: 'x'.repeat(4001) })],
    ['a long excerpt', text(ranTest(2001))],
    ['an empty path', text({ files_changed: [{ path: '', change: 'created' }] })],
    ['a confidence above 1', text({ confidence: 1.1 })],
    ['a confidence below 0', text({ confidence: -0.1 })],
    ['bytes that are not UTF-8', Buffer.from(text({ summary: 'é' }), 'latin1')],
  ])('may not have %s', (_, json) => expect(read(json)).toEqual({ invalid: expect.stringMatching(/\w/) }));
});

test('claims are trimmed and normalised, and those that name no file inside are violations', () => {
  const good = {
    ' ./a//b/../c ': 'created',
    '/repo/d': 'modified',
    'e/': 'deleted',
    '..f': 'created',
    'g.': 'created',
  };
  const bad = [' ', '.', '..', 'x/..', '../x', '/repo', '/repository/x', 'a/c', 'nul\0'];

  const { claims, violations } = readClaims(
    envelope({ ...good, ...Object.fromEntries(bad.map((path) => [path, 'created'])) }),
    '/repo',
  );

  expect([...claims.keys()]).toEqual(['a/c', 'd', 'e', '..f', 'g.']);
  expect(violations.map(({ path }) => path)).toEqual(bad);
});

test('each way in which a report can differ from Git is named', () => {
  const changes = new Map(
    Object.entries({
      honest: 'created',
      kind: 'modified',
      silent: 'deleted',
      allowed: 'modified',
      outside: 'modified',
    }),
  );
  const claims = new Map([
    ['honest', 'created'],
    ['kind', 'created'],
    ['idle', 'modified'],
    ['outside', 'modified'],
  ]);

  expect(
    compareScope(claims, changes, {
      allowed: (path) => path === 'allowed',
      within: (path) => path !== 'outside',
    }),
  ).toEqual([
    { path: 'kind', problem: 'was modified, but is reported as created' },
    { path: 'silent', problem: 'was deleted, but is not reported' },
    { path: 'outside', problem: 'was modified, outside --only' },
    { path: 'idle', problem: 'is reported as modified, but has not changed' },
  ]);
});

test.each([
  ['scope', { requires_human: true }, [{}], true],
  ['incomplete', { requires_human: true }, [], true],
  ['incomplete', { status: 'blocked' }, [], true],
  ['no-edits', { commands_run: ['ls'] }, [], true],
  ['commands', { commands_run: ['ls'] }, [], false],
  ['commands', { commands_run: ['ls'], ...ranTest(0) }, [], false],
  [undefined, {}, [], false],
])('the first step that fails is %s', (step, fields, violations, lacksEdits) => {
  expect(findRefusal(envelope({}, fields), violations, lacksEdits)?.step).toBe(step);
});
