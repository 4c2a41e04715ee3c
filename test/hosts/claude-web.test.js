import { expect, test } from 'vitest';
import { createGatewayWorld } from './support/gateway.js';
import { confirming, inTurn } from './support/model-server.js';

test('an answer is ungrounded after a refused fetch, and grounded after a search in the next turn', async () => {
  const world = await createGatewayWorld();
  const fetch = { tool: 'WebFetch', input: { url: world.gateway.url, prompt: 'Read it.' } };
  const search = { tool: 'WebSearch', input: { query: 'latest release' } };
  const turns = inTurn(fetch, { text: 'From memory.' });
  world.model.script(confirming(turns));

  const first = await world.ask('claude', ['--web']);

  const offered = world.model.requests[0].body.tools.filter((tool) => !tool.defer_loading);
  expect(offered.map(({ name }) => name).toSorted()).toEqual([
    'Glob',
    'Grep',
    'Read',
    'WebFetch',
    'WebSearch',
  ]);
  expect(first).toMatchObject({
    answer: 'From memory.',
    web_steps: 0,
    advice: expect.stringContaining('ungrounded'),
  });

  // Claude Code searches through a request of its own, which offers only the server's tool.
  const next = inTurn(fetch, search, ({ toolResults }) => ({
    text: `The search found ${/Version \d\./.exec(toolResults[1])}`,
  }));
  world.model.script((request) =>
    request.tools.includes('web_search') ? { text: 'Version 9.' } : next(request),
  );
  const second = await world.ask('claude', ['--web', '--conversation', first.conversation_id]);

  expect(second).toMatchObject({ answer: expect.stringContaining('Version 9.'), web_steps: 1 });
  expect(second.advice).not.toContain('ungrounded');
});

test('a prompt that is a slash command reaches the model as text', async () => {
  const world = await createGatewayWorld();
  await world.run(['call', '--vendor', 'claude'], { input: '/clear' });
  expect(world.model.requests[0].user).toContain('/clear');
});
