import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createJobWorld } from '../../support/jobs.js';

/** The SDK's own client, which checks each result against its tool's output schema. */
async function connect(world, ...flags) {
  const transport = new StdioClientTransport({
    command: world.cli,
    args: ['mcp', ...flags],
    env: world.env,
    cwd: world.project,
  });
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  async function call(name, input, options) {
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, options);
    return { isError, ...JSON.parse(content[0].text) };
  }
  return { call, tools, pid: transport.pid };
}

const PATIENT = { timeout: 30_000 };

test('a job survives SIGKILL of the server, and the next server has its answer', async () => {
  const world = createJobWorld();
  const first = await connect(world);
  const { job_id } = await first.call('start', { prompt: 'HOLD' });
  expect(await first.call('wait', { job_id, timeout: 0.1 })).toMatchObject({
    isError: false,
    timed_out: true,
  });
  process.kill(first.pid, 'SIGKILL');
  world.release();

  const { call } = await connect(world);
  await call('wait', { job_id });
  expect(await call('result', { job_id, page: 1 })).toMatchObject({ answer: 'Released.\n', pages: 1 });
  expect(await call('continue', { job_id, prompt: 'More' })).toMatchObject({ turns: 2 });
  await call('cancel', { job_id });
  expect((await call('status', { job_id })).state).toMatch(/cancelled|done/);
});

test('a wait names a stalled job, and cancelling a wait leaves the job running', async () => {
  const world = createJobWorld();
  const { call } = await connect(world);
  const { job_id } = await call('start', { prompt: 'HOLD' });
  expect(await call('wait', { job_id, stalled: 0.5 })).toMatchObject({ timed_out: false, stalled: [job_id] });
  await expect(call('wait', { job_id }, { signal: AbortSignal.timeout(200) })).rejects.toThrow();
  world.release();
  expect((await call('wait', { job_id })).jobs).toMatchObject([{ state: 'done' }]);
});

test('a silent call is ended by idle_timeout, or by cancelling its request', async () => {
  const world = createJobWorld([{ steps: [{ say: 'So far.' }, { hang: true }] }]);
  const { call } = await connect(world);
  const request = new AbortController();
  const asked = call('ask', { prompt: 'Go' }, { signal: request.signal });
  await vi.waitFor(() => expect(world.calls()).toHaveLength(1), PATIENT);
  const [{ pid }] = world.calls();
  process.kill(pid, 0);
  request.abort();
  await expect(asked).rejects.toThrow();
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'), PATIENT);

  expect(await call('ask', { prompt: 'Go', idle_timeout: 1 })).toMatchObject({
    classification: 'timeout',
    advice: expect.stringContaining('--idle-timeout'),
  });
});
