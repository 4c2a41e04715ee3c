import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { judgeStream } from '../../support/judge.js';

const CATALOGUE = parse(readFileSync(new URL('gemini.yaml', import.meta.url), 'utf8'));
const lines = (events) => events.flatMap((event) => (event ? `${JSON.stringify(event)}\n` : [])).join('');

function runOf({ api, type = 'Error', event, said, stderr, status = (api || event) && 'error' }) {
  const events = [
    { type: 'init', session_id: 'one', model: 'gemini-2.5-pro' },
    said && { type: 'message', role: 'assistant', content: said, delta: true },
    event && { type: 'error', severity: status === 'success' ? 'warning' : 'error', message: event },
    { type: 'result', status, error: api && { type, message: `[API Error: ${api}]` } },
  ];
  return { vendor: 'gemini', stdout: status ? lines(events) : '', stderr, exit: api || !status ? 1 : 0 };
}

describe.each(Object.entries(CATALOGUE))('%s', (token, cases) => {
  test.each(cases)('%j', async (sample) => {
    const verdict = await judgeStream(runOf(sample));

    expect(verdict.token).toBe(token);
    expect(verdict.reason).toContain(sample.reason ?? '');
  });
});

test('what the model said before its last tool call is no answer', async () => {
  const stdout = lines([
    { type: 'message', role: 'assistant', content: 'I will read it.' },
    { type: 'tool_use', tool_name: 'read_file', tool_id: 'a' },
    { type: 'tool_result', tool_id: 'a', status: 'success' },
    { type: 'result', status: 'success' },
  ]);

  expect((await judgeStream({ vendor: 'gemini', stdout })).token).toBe('extraction-error');
});

const RECORDINGS = fileURLToPath(new URL('../../../../shared/gemini/recordings', import.meta.url));
const RECORDED = {
  ok: ['ok', 'read', 'write-denied', 'edit', 'resume', 'policy-plan-exit', 'read-outside'],
  'oauth-env': ['auth-401', 'bad-key-400', 'no-key'],
  'cli-subscription-cap': ['quota-429-daily'],
  'server-capacity': ['rate-429', 'overloaded-503', 'empty-reply'],
  'config-conflict': ['model-404', 'untrusted', 'resume-unknown'],
  'vendor-error': ['plan-mode-exit'],
};

test.skipIf(!existsSync(`${RECORDINGS}/INDEX.tsv`))(
  'every recording of the real program is routed',
  async () => {
    const read = (name) =>
      existsSync(`${RECORDINGS}/${name}`) ? readFileSync(`${RECORDINGS}/${name}`, 'utf8') : '';
    const found = {};
    for (const row of read('INDEX.tsv').trim().split('\n').slice(1)) {
      const [name, exit] = row.split('\t');
      const streams = { stdout: read(`${name}.ndjson`), stderr: read(`${name}.stderr`), exit: Number(exit) };
      const profile = name === 'edit' ? 'edit' : 'review';
      found[name] = (
        await judgeStream({ vendor: 'gemini', profile, cwd: '/work/project', ...streams })
      ).token;
    }

    const expected = Object.entries(RECORDED).flatMap(([token, names]) => names.map((name) => [name, token]));
    expect(found).toEqual(Object.fromEntries(expected));
  },
);

test.each([
  ['policy_violation', 'shut-out'],
  ['file_not_found', 'complete'],
])('an answer after its only read failed with %s is %s', async (type, cause) => {
  const stdout = lines([
    { type: 'tool_use', tool_name: 'read_file', tool_id: 'a' },
    { type: 'tool_result', tool_id: 'a', status: 'error', error: { type, message: 'No.' } },
    { type: 'message', role: 'assistant', content: 'Done.' },
    { type: 'result', status: 'success' },
  ]);

  expect((await judgeStream({ vendor: 'gemini', stdout })).cause).toBe(cause);
});
