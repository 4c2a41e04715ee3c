import { describe, expect, test } from 'vitest';
import { createHostWorld, HOSTS } from './support/host-world.js';
import { inTurn } from './support/model-server.js';
import { FAILURES, PLAN_RESETS_AT, SUBSCRIBER_ENV, TOOLS } from './support/replies.js';

const PROMPT = 'What do the notes say?';
const SCHEMA = {
  type: 'object',
  properties: { colour: { type: 'string' } },
  required: ['colour'],
  additionalProperties: false,
};

describe.each(HOSTS)('%s as a vendor', (vendor) => {
  const call = (world, flags = [], env = {}) =>
    world.run(['call', '--vendor', vendor, '--json', ...flags], { input: PROMPT, env });

  test('answers a prompt', async () => {
    const world = await createHostWorld({ model: () => ({ text: 'Nothing much.' }) });

    const { code, json } = await call(world);

    expect(json).toMatchObject({ classification: 'ok', vendor, answer: 'Nothing much.', attempts: 1 });
    expect(code).toBe(0);
    expect(json.usage).toMatchObject({ input_tokens: 10, output_tokens: 5 });
    expect(world.model.requests.map((request) => request.user)).toEqual([expect.stringContaining(PROMPT)]);
  });

  test('answers from a file that it read', async () => {
    const world = await createHostWorld();
    const notes = world.write('notes.txt', 'The door is teal.\n');
    world.model.script(inTurn(TOOLS[vendor].read(notes), ({ toolResults }) => ({ text: toolResults[0] })));

    const { json } = await call(world);

    expect(json).toMatchObject({
      classification: 'ok',
      answer: expect.stringContaining('The door is teal.'),
      // Codex reads through its shell, and a command is not counted as a read.
      files_read: vendor === 'claude' ? 1 : 0,
    });
  });

  test('answers to a schema', async () => {
    const world = await createHostWorld({ model: () => ({ structured: { colour: 'teal' } }) });

    const { json } = await call(world, ['--schema', world.write('schema.json', JSON.stringify(SCHEMA))]);

    expect(json).toMatchObject({ classification: 'ok', structured_output: { colour: 'teal' }, attempts: 1 });
    expect(world.model.requests[0].schema).toMatchObject(SCHEMA);
  });

  test.each([
    ['401', 'oauth-env', 65],
    ['429', 'server-capacity', 64],
    ['a plan limit', 'cli-subscription-cap', 65, SUBSCRIBER_ENV],
    ['503', 'server-capacity', 64],
    ['overflow', 'token-limit', 65],
  ])('routes %s as %s', async (failure, classification, exit, env) => {
    const world = await createHostWorld({ model: () => FAILURES[vendor][failure] });

    const { code, json } = await call(world, ['--repair-mode'], env);

    expect(json).toMatchObject({ classification, vendor, answer: null, attempts: 1 });
    expect(code).toBe(exit);
    // A host that never reached the server could fail with the same token.
    expect(world.model.requests).not.toHaveLength(0);
  });

  test('says when a plan limit resets', async () => {
    const world = await createHostWorld({ model: () => FAILURES[vendor]['a plan limit'] });

    const { json } = await call(world, [], SUBSCRIBER_ENV);

    // Codex gives the time only to the minute.
    expect(Math.abs(Date.now() / 1000 + json.retry_after_seconds - PLAN_RESETS_AT)).toBeLessThan(120);
  });
});
