import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesUnder } from '../../bin/calls.js';
import { createJobWorld } from '../../support/jobs.js';
import { isAlive, until } from '../../support/processes.js';

// These run real supervisors and waiters. The stages' own tests run in process.

const ONE_SLOT = { AGY_DISPATCH_MAX_PARALLEL: '1' };

const conversationOf = ({ argv }) => argv[argv.indexOf('--conversation') + 1];

test('a turn that is added in mid-run follows in the same conversation, and both results stay', async () => {
  const world = createJobWorld([{ when: 'And then', steps: [{ say: 'Second.' }] }]);
  const id = await world.startJob('HOLD');
  const { cursor } = await world.job('status', id);
  expect(await world.job('continue', id, '--prompt', 'And then?', '--if-cursor', `${cursor}`)).toMatchObject({
    turns: 2,
  });
  expect(await world.job('continue', id, '--prompt', 'Late', '--if-cursor', `${cursor}`)).toMatchObject({
    exit_code: 3,
  });
  expect((await world.run(['job', 'attach', id])).stderr).toMatch(/still running/);
  world.release();

  expect((await world.finish(id)).stdout).toBe('Second.\n');
  const first = await world.job('result', id, '--turn', '1');
  expect(first.answer).toBe('Released.\n');
  expect((await world.run(['job', 'attach', id])).code).toBe(0);
  expect(world.calls().slice(1).map(conversationOf)).toEqual([first.conversation_id, first.conversation_id]);
});

test('cancel ends a running job and a queued one, which never spends', async () => {
  const world = createJobWorld([], ONE_SLOT);
  const [held, queued] = [await world.startJob('HOLD'), await world.startJob('Next')];
  await until(() => world.calls().length === 1);

  expect(await world.job('cancel', queued)).toMatchObject({ state: 'cancelled' });
  expect(await world.job('cancel', held)).toMatchObject({ state: 'cancelled', ending: 'cancelled' });
  expect(world.calls().map(({ pid }) => isAlive(pid))).toEqual([false]);
  expect((await world.run(['job', 'status', held])).stdout).toMatch(/^state +cancelled$/m);
  expect((await world.job('prune')).removed).toHaveLength(2);
});

test("a queued job starts by itself, with its submitter's environment, which is in no file", async () => {
  const world = createJobWorld([], ONE_SLOT);
  await world.startJob('HOLD');
  const next = await world.run(['ask', '--background', '--prompt', 'Next'], {
    env: { FLAVOUR: 'wild mint' },
  });
  const stored = filesUnder(join(world.state, 'records/jobs')).filter((path) => path.endsWith('.json'));
  expect(stored.map((path) => readFileSync(path, 'utf8')).join()).not.toContain('wild mint');
  world.release();

  await until(() => world.calls().length === 2);
  expect(world.calls().map(({ env }) => env.FLAVOUR)).toEqual([undefined, 'wild mint']);
  expect((await world.finish(next.stdout.trim())).stdout).toBe('OK\n');
});

test('no turn is added while a person is attached', async () => {
  const world = createJobWorld();
  const id = await world.startJob('First');
  await world.job('wait', id);
  writeFileSync(join(world.bin, 'agy'), `#!/bin/sh\nexec '${world.cli}' job continue ${id} --prompt More\n`);

  expect(await world.run(['job', 'attach', id])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('is attached'),
  });
});
