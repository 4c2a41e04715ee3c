import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { identify } from '../../../base/os/processes/identity.ts';
import { holdForJob, refuseIfHeld, withConversation } from '../../../workflows/conversation/hold.ts';
import { says } from '../../bin/calls.js';
import { enter } from '../../support/context.js';
import { createJobWorld } from '../../support/jobs.js';
import { connectMcp } from '../../support/mcp.js';
import { createWorld } from '../../support/world.js';

const DEAD = { pid: process.pid + 1, started: 'long ago' };
const use = (conversation) => withConversation(conversation, async () => 'used');

test('a conversation that a job holds is refused to every other caller, until the job ends', async () => {
  const world = createJobWorld([says('In src/retry.ts.')]);
  const ask = async (...flags) => (await world.run(['ask', '--json', '--prompt', 'And?', ...flags])).json;
  const { conversation_id: conversation } = await ask();
  const id = await world.startJob('HOLD', '-c');
  const reason = `${id} is using that conversation`;

  expect(await ask('-c')).toMatchObject({ exit_code: 3, reason });
  expect(await ask('--conversation', conversation)).toMatchObject({ exit_code: 3, reason });
  expect(await world.job('start', '--prompt', 'And?', '--conversation', conversation)).toMatchObject({
    reason,
  });
  const { call } = await connectMcp(world);
  expect(await call('ask', { prompt: 'And?', conversation })).toMatchObject({ reason });
  world.release();
  expect((await world.finish(id)).code).toBe(0);
  expect(await ask('--conversation', conversation)).toMatchObject({ classification: 'ok' });
});

test('of two calls at once, one gets the conversation, and it lets go even if it fails', async () => {
  const world = createWorld();
  enter(world);
  const first = withConversation('c', async () => {
    await expect(use('c')).rejects.toThrow('another call is using that conversation');
    expect(() => refuseIfHeld('c', 'job-1')).toThrow('another call');
    expect(await use('other')).toBe('used');
    throw new Error('broken');
  });

  await expect(first).rejects.toThrow('broken');
  expect(await use('c')).toBe('used');
  expect(readdirSync(join(world.state, 'records/holds'))).toEqual([]);
});

test("a job's hold lasts while one of its processes runs, and lets those processes in", async () => {
  enter(createWorld());
  holdForJob('c', 'job-1', [DEAD, identify(process.ppid)]);
  await expect(use('c')).rejects.toThrow('job-1 is using that conversation');
  expect(() => refuseIfHeld('c', 'job-1')).not.toThrow();

  for (const processes of [[DEAD], [identify(process.pid)], []]) {
    holdForJob('c', 'job-1', processes);
    expect(await use('c')).toBe('used');
  }
});

test("a job's own call does not keep the job from taking another turn", async () => {
  enter(createWorld());
  holdForJob('c', 'job-1', [identify(process.pid)]);

  await withConversation('c', async () => expect(() => refuseIfHeld('c', 'job-1')).not.toThrow());
});

test('a state folder that cannot be written does not stop a follow-up', async () => {
  const world = createWorld();
  enter(world, { AGY_DISPATCH_HOME: world.write('../file', '') });

  expect(await use('c')).toBe('used');
});
