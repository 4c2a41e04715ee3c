import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createQueueWorld } from '../../support/queue.js';
import { FIXED, HONEST, optOut } from '../delegate/delegate-world.js';

const DELEGATE = ['delegate', '--background', '--prompt', 'Fix a.txt'];
const STRICT = { exit_code: 3, reason: expect.stringContaining('--strict rules out') };

function createTaskWorld() {
  const world = createQueueWorld([{ when: 'a.txt', ...HONEST }], { AGY_DISPATCH_MAX_PARALLEL: '1' });
  world.initRepo({ 'src/a.txt': 'broken\n', '.gitignore': '.env\n' });
  const json = async (args, options) => (await world.run([...args, '--json'], options)).json;
  const result = async (id) => (await world.finish(id, '--json')).json;
  return Object.assign(world, { json, result });
}

test('what would be refused is refused at submission, and starts no job', async () => {
  const world = createTaskWorld();
  const noAccount = { env: { AGY_ADC_AUTH: undefined } };
  const noSandbox = { env: { AGY_DISPATCH_AGY_CONFINE: '0' } };

  expect((await world.json([...DELEGATE, ...FIXED])).reason).toContain('need a sandbox');
  expect(await world.json([...DELEGATE, ...FIXED, '--no-confine', '--strict'])).toMatchObject(STRICT);
  world.write('app.js', 'change();\n');
  for (const command of [['job', 'start', 'Why?'], DELEGATE, ['review', '--background', '--legs', 'agy']]) {
    expect(await world.json(command, noAccount)).toMatchObject({ classification: 'config-conflict' });
    expect(await world.json([...command, '--strict'], noSandbox)).toMatchObject(STRICT);
  }
  expect(await world.job('list')).toEqual([]);
});

test('a message for a delegation is checked as it is sent, whether or not the job has ended', async () => {
  const world = createTaskWorld();
  const { job_id } = await world.json([...DELEGATE, ...FIXED, '--no-confine']);
  async function expectRefusals() {
    expect(await world.job('continue', job_id, 'More', '--strict')).toMatchObject(STRICT);
    const unchosen = await world.json(['job', 'continue', job_id, 'More'], {
      env: { AGY_ADC_AUTH: undefined },
    });
    expect(unchosen).toMatchObject({ classification: 'config-conflict' });
  }
  await expectRefusals();
  await world.job('wait', job_id);
  await expectRefusals();
  expect(world.record(job_id).turns).toBe(1);
  expect(await world.job('retry', job_id, '--strict')).toMatchObject(STRICT);
});

test("a queued job keeps its submitter's --strict, and loses an opt-out that the user takes back", async () => {
  const world = createTaskWorld();
  const config = optOut(world);
  const strict = await world.startJob('Why?', '--strict');
  const { job_id } = await world.json([...DELEGATE, ...FIXED]);
  world.write(config, 'vendors: {agy: {confine: false}}\n');

  expect(await world.result(strict)).toMatchObject(STRICT);
  expect((await world.result(job_id)).reason).toContain('need a sandbox');
  expect(world.calls()).toEqual([]);
});

test('no MCP tool and no batch target loosens the boundary, and --strict reaches the tools', async () => {
  const world = createTaskWorld();
  const { call, tools } = await world.connect({ allowWrites: true });
  const task = { prompt: 'Fix a.txt', verify: [FIXED[1]] };
  expect(JSON.stringify(tools.map(({ inputSchema }) => inputSchema))).not.toMatch(/allow_network|allow_read/);
  for (const background of [false, true])
    expect((await call('delegate', { ...task, confine: false, background })).reason).toContain(
      'need a sandbox',
    );
  const group = await call('start_group', { objective: 'Look', targets: [{ name: 'a', confine: false }] });
  expect(group.reason).toContain('not valid');

  const config = optOut(world);
  const { job_id } = await call('delegate', { ...task, background: true });
  const { delegation_id, outcome } = await world.result(job_id);
  expect(outcome).toBe('verified');
  const strict = await world.connect({ allowWrites: true, strict: true });
  expect(await strict.call('delegate', { ...task, strict: false })).toMatchObject(STRICT);
  expect(await strict.call('continue', { job_id, prompt: 'More' })).toMatchObject(STRICT);
  expect(await strict.call('retry', { job_id })).toMatchObject(STRICT);
  rmSync(config);
  expect((await call('delegate_continue', { delegation_id, confine: false })).reason).toContain(
    'need a sandbox',
  );
});
