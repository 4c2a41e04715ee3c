import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fakeHost } from '../../support/fake-hosts.js';
import { createInProcessWorld } from '../../support/in-process-world.js';

async function call(turn, { flags = [], schema, env } = {}) {
  const world = createInProcessWorld();
  const host = fakeHost(world, 'claude', [turn]);
  const file = schema ? ['--schema', world.write('schema.json', JSON.stringify(schema))] : [];
  const args = ['call', '--vendor', 'claude', '--prompt', '/clear', '--json', ...file, ...flags];
  const { json } = await world.run(args, { env });
  return { json, sent: host.calls()[0] };
}
const use = (name, input) => ({
  type: 'assistant',
  message: { content: [{ type: 'tool_use', id: name, name, input }] },
});
const outcome = (id, is_error) => ({
  type: 'user',
  message: { content: [{ type: 'tool_result', tool_use_id: id, is_error, content: 'text' }] },
});

test('a call is isolated, bounded, and never a slash command', async () => {
  const { json, sent } = await call({ answer: 'Fine' }, { flags: ['--model', 'some', '--effort', 'max'] });
  expect(json).toMatchObject({ classification: 'ok', answer: 'Fine', usage: { total_tokens: 15 } });
  expect(sent.argv.join(' ')).toMatch(
    /--safe-mode --restricted --strict-mcp-config --tools Read,Grep,Glob --permission-mode dontAsk --settings \S+ --model some --effort max/,
  );
  expect(sent.prompt).toMatch(/^This is a read-only task.*\/clear$/s);
  expect(sent.env).toMatchObject({ CLAUDE_CODE_MAX_RETRIES: '2', DISABLE_AUTOUPDATER: '1' });
});

test("an API error is no answer, and the user's retry limit stands", async () => {
  const { json, sent } = await call({ error: 'No', status: 401 }, { env: { CLAUDE_CODE_MAX_RETRIES: '0' } });
  expect(json).toMatchObject({ classification: 'oauth-env', partial_answer_file: null });
  expect(sent.env.CLAUDE_CODE_MAX_RETRIES).toBe('0');
});

test.each([
  ['goes in the flag without its draft', { type: 'array' }, true],
  ['that needs a later draft goes in the prompt', { prefixItems: [{ type: 'number' }], items: false }, false],
])('a schema %s', async (_, list, inFlag) => {
  const schema = { type: 'object', properties: { list } };
  const $schema = 'https://json-schema.org/draft/2020-12/schema';
  const { json, sent } = await call({ structured: { list: [1] } }, { schema: { $schema, ...schema } });
  expect(json.structured_output).toEqual({ list: [1] });
  expect(sent.schema).toEqual(inFlag ? schema : undefined);
  expect(sent.prompt.includes(JSON.stringify(schema))).toBe(!inFlag);
});

test('a tool that was not offered and a refused read are audited, and the answer stands', async () => {
  const refusal = { type: 'system', subtype: 'permission_denied', tool_use_id: 'Read' };
  const events = [
    ...[use('Write', { file_path: 'x' }), outcome('Write', true)],
    ...[use('Read', { file_path: '../y' }), refusal, outcome('Read', true)],
  ];
  const { json } = await call({ answer: 'Fine', events });
  expect(json).toMatchObject({ classification: 'ok', files_read: 0 });
  const { digest } = JSON.parse(readFileSync(json.read_audit_file, 'utf8'));
  expect(digest.denied.map(({ tool }) => tool)).toEqual(['Write', 'Read']);
});

test.each([
  ['was offered', [{ type: 'system', subtype: 'init', tools: ['Bash'] }, use('Bash', {})]],
  ['worked without being offered', [use('Bash', {}), outcome('Bash', false)]],
])('a forbidden tool that %s ends the run', async (_, events) => {
  const { json } = await call({ answer: 'Fine', events });
  expect(json).toMatchObject({ classification: 'vendor-error', reason: expect.stringContaining('Bash') });
});

test.each([
  ['rejected', expect.any(Number)],
  ['allowed_warning', null],
])('the reset of a limit that is %s is %s', async (status, wait) => {
  const events = [
    { type: 'rate_limit_event', rate_limit_info: { status, resetsAt: Date.now() / 1000 + 900 } },
  ];
  const { json } = await call({ error: "You've hit your 5-hour limit", status: 429, events });
  expect(json).toMatchObject({ classification: 'cli-subscription-cap', retry_after_seconds: wait });
});

test.each([-1e12, 1e12, 1e300])(
  'a reset time of %d, which no run-log could hold, is unknown',
  async (resetsAt) => {
    const events = [{ type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt } }];
    const { json } = await call({ error: "You've hit your 5-hour limit", status: 429, events });
    expect(json).toMatchObject({ classification: 'cli-subscription-cap', retry_after_seconds: null });
    expect(JSON.parse(readFileSync(json.run_log, 'utf8')).evidence.resets_at).toBeNull();
  },
);

test('a model that Claude Code changed to by itself is the one reported', async () => {
  const events = [{ type: 'system', subtype: 'model_fallback', fallback_model: 'claude-haiku-5-5[1m]' }];
  const { json } = await call({ answer: 'Fine', events }, { flags: ['--model', 'sonnet'] });
  expect(json).toMatchObject({ classification: 'ok', model: 'claude-haiku-5-5' });
  expect(json.warnings.map(({ code }) => code)).toContain('other-model');
});

test('no model is reported if the one that Claude Code changed to has no usable name', async () => {
  const events = [{ type: 'system', subtype: 'model_refusal_fallback' }];
  const { json } = await call({ answer: 'Fine', events }, { flags: ['--model', 'sonnet'] });
  expect(json).toMatchObject({ classification: 'ok', model: null });
  expect(json.warnings.map(({ code }) => code)).toContain('other-model');
});
