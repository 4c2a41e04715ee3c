import { expect, test } from 'vitest';
import { createJobWorld } from '../../support/jobs.js';

test('it answers what it has received, and exits when stdin closes', async () => {
  const messages = [
    {
      id: 1,
      method: 'initialize',
      params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
    },
    { method: 'notifications/initialized' },
    { id: 2, method: 'tools/call', params: { name: 'ask', arguments: { prompt: 'Hello' } } },
  ];
  const input = messages.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join('');

  const { code, stdout } = await createJobWorld().run(['mcp'], { input });

  expect(code).toBe(0);
  expect(JSON.parse(stdout.trim().split('\n')[1])).toMatchObject({
    id: 2,
    result: { structuredContent: { answer: 'OK\n' } },
  });
});

test('protocol 2026-07-28 is served with no initialize, with progress, and to the end of stdin', async () => {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
    progressToken: 'p',
  };
  const params = { name: 'ask', arguments: { prompt: 'Hello' }, _meta };
  const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`;
  const { code, stdout } = await createJobWorld().run(['mcp'], { input });
  const replies = stdout.trim().split('\n').map(JSON.parse);

  expect(code).toBe(0);
  expect(replies[0]).toMatchObject({ method: 'notifications/progress' });
  expect(replies.at(-1).result).toMatchObject({
    resultType: 'complete',
    structuredContent: { answer: 'OK\n' },
  });
});
