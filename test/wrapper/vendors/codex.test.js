import { expect, test } from 'vitest';
import { strictSchema } from '../../../wrapper/vendors/codex/strict-schema.ts';
import { fakeHost } from '../../support/fake-hosts.js';
import { createInProcessWorld } from '../../support/in-process-world.js';

async function call(turn, { flags = [], schema } = {}) {
  const world = createInProcessWorld();
  const host = fakeHost(world, 'codex', [turn]);
  const file = schema ? ['--schema', world.write('schema.json', JSON.stringify(schema))] : [];
  const args = ['call', '--vendor', 'codex', '--prompt', 'Go', '--json', ...file, ...flags];
  const { json } = await world.run(args);
  return { json, sent: host.calls()[0] };
}
const item = (type, rest) => ({ type: 'item.completed', item: { id: type, type, ...rest } });
const holding = (member) => ({ type: 'object', properties: { member } });
const closed = (member) => ({ ...holding(member), required: ['member'], additionalProperties: false });

test('the answer is the last message, whatever reconnects, reasoning and commands came first', async () => {
  const events = [
    { type: 'error', message: 'Reconnecting... 1/5 (unexpected status 503)' },
    item('agent_message', { text: 'Looking' }),
    item('command_execution', { command: 'grep x y', exit_code: 1, status: 'failed' }),
    item('reasoning', { text: 'Hmm' }),
  ];
  const { json, sent } = await call(
    { answer: 'Fine', events },
    { flags: ['--model', 'm', '--effort', 'low'] },
  );
  expect(json).toMatchObject({ classification: 'ok', answer: 'Fine', attempts: 1 });
  expect(sent.argv.join(' ')).toMatch(
    /^exec --json .*--disable unbounded_connection_retries .*--model m -c model_reasoning_effort="low" -$/,
  );
});

test.each(['file_change', 'mcp_tool_call', 'web_search', 'collab_tool_call', 'new_kind'])(
  'a %s item ends the run',
  async (type) => {
    const { json } = await call({ answer: 'Fine', events: [item(type)] });
    expect(json).toMatchObject({ classification: 'vendor-error', reason: expect.stringContaining(type) });
  },
);

test.each([
  [{ answer: 'prose' }, 'schema-fail'],
  [{ structured: { member: 1 } }, 'ok'],
])('under a schema, which is sent strict, %j is %s', async (turn, token) => {
  const { json, sent } = await call(turn, { schema: holding({ type: 'number' }) });
  expect([json.classification, sent.schema]).toEqual([token, closed({ type: 'number' })]);
});

test('a schema with no strict form is stated in the prompt', async () => {
  const schema = holding({ type: 'object' });
  const { json, sent } = await call({ structured: { member: { any: 1 } } }, { schema });
  expect([json.structured_output, sent.schema]).toEqual([{ member: { any: 1 } }, undefined]);
  expect(sent.stdin).toContain(JSON.stringify(schema));
});

test.each([
  [{ enum: ['a', null] }, { enum: ['a', null], type: ['string', 'null'] }],
  [{ oneOf: [{ const: 1, default: 1 }] }, { anyOf: [{ const: 1, type: 'number' }] }],
  [{ items: holding({ type: 'string' }) }, { type: 'array', items: closed({ type: 'string' }) }],
])('%j is made strict', (member, strict) => {
  expect(strictSchema(holding(member))).toEqual(closed(strict));
});

test.each([
  {},
  { $ref: '#' },
  { type: 'array' },
  { ...holding({ type: 'string' }), required: ['other'] },
  { ...holding({ type: 'string' }), additionalProperties: { type: 'string' } },
])('%j has no strict form', (member) => {
  expect(strictSchema(holding(member))).toBeUndefined();
});
