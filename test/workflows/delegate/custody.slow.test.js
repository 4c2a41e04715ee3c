import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { envelope } from '../../support/envelope.js';
import { fakeHost } from '../../support/fake-hosts.js';
import { createJobWorld } from '../../support/jobs.js';
import { isAlive, until } from '../../support/processes.js';
import { createDelegateWorld, FIXED, HONEST, turn, write } from './delegate-world.js';

const QUOTA = 'Individual quota reached. Resets in 3h0m0s.';

test.each([
  ['is unavailable', { error: QUOTA }, 'claude'],
  ['is unavailable after an edit', { steps: [write('src/a.txt')], error: QUOTA }, 'agy'],
  ['fails otherwise', { error: 'Your previous response was blocked by content safety filters' }, 'agy'],
])('a fallback starts, or not, when the first worker %s', async (_, first, vendor) => {
  const world = createDelegateWorld(first);
  const claude = fakeHost(world, 'claude', [{ structured: envelope({ 'src/old.txt': 'deleted' }) }]);

  expect(await world.delegate('--fallback', 'claude', '--verify', 'test ! -e src/old.txt')).toMatchObject({
    vendor,
    outcome: vendor === 'agy' ? 'blocked' : 'verified',
  });
  expect(claude.calls()).toHaveLength(vendor === 'agy' ? 0 : 1);
});

test('a background task gives its outcome through the job', async () => {
  const world = createDelegateWorld(HONEST);
  const { job_id } = (
    await world.run(['delegate', '--background', '--json', '--prompt', 'Fix a.txt', ...FIXED])
  ).json;
  await world.run(['job', 'wait', job_id]);

  expect(await world.run(['job', 'result', job_id])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^verified\n/),
  });
});

const WRITE = ['--sandbox', 'workspace-write', '--json', '--prompt'];
test('SIGKILL in mid-run loses no edit, and the next task reports it and starts afresh', async () => {
  const world = createDelegateWorld({ steps: [write('half.txt'), { hang: true }] }, HONEST);
  const { child, done } = world.start(['delegate', '--prompt', 'Fix a.txt']);
  await until(() => world.calls().length === 1 && existsSync(join(world.calls()[0].cwd, 'half.txt')));
  const [{ cwd, pid }] = world.calls();
  expect((await world.run([...WRITE, 'Meddle', '--cwd', cwd])).json.classification).toBe('config-conflict');
  child.kill('SIGKILL');
  await done;
  await until(() => !isAlive(pid));

  expect((await world.run(['delegate', 'list', '--json'])).json).toMatchObject([
    { state: 'interrupted', worktree: cwd },
  ]);
  const next = await world.run(['delegate', '--json', '--prompt', 'Fix a.txt', ...FIXED]);
  expect(next.stderr).toContain(`kept in ${cwd}`);
  expect(world.changesOn(next.json.branch)).toEqual(['M\tsrc/a.txt']);
  expect(readFileSync(join(cwd, 'half.txt'), 'utf8')).toBe('fixed\n');
  world.expectUntouched();
});

test("a worktree has one writer, and the next is told of a dead one's edits", async () => {
  const world = createJobWorld();
  world.initRepo({ 'src/a.txt': '' });
  const { child, done } = world.start([...WRITE, 'HOLD']);
  await until(() => world.calls().length === 1);

  expect((await world.run([...WRITE, 'Edit', '--cwd', 'src'])).json).toMatchObject({
    classification: 'config-conflict',
    attempts: 0,
  });
  expect((await world.run(['--prompt', 'Read'])).code).toBe(0);
  child.kill('SIGKILL');
  await done;
  expect((await world.run([...WRITE, 'Edit'])).json).toMatchObject({
    classification: 'ok',
    advice: expect.stringContaining('died in mid-run'),
  });
  expect((await world.run([...WRITE, 'Edit'])).json.advice).not.toContain('died in mid-run');
});

test('a kept worktree is not discarded under a writer', async () => {
  const world = createDelegateWorld(turn([write('src/a.txt')], {}), { steps: [{ hang: true }] });
  const { delegation_id, worktree } = await world.delegate('--rounds', '1');
  const { child, done } = world.start([...WRITE, 'Go on', '--cwd', worktree]);
  await until(() => world.calls().length === 2);

  expect((await world.run(['delegate', 'discard', delegation_id])).stderr).toContain('a call is writing');
  expect(existsSync(join(worktree, 'src/a.txt'))).toBe(true);
  child.kill();
  await done;
  expect((await world.run(['delegate', 'discard', delegation_id])).code).toBe(0);
});

test('off refuses every kind of call until on, and --stop cancels the jobs', async () => {
  const world = createJobWorld();
  world.initRepo();
  world.write('new.txt', 'text\n');
  const id = await world.startJob('HOLD');
  await until(() => world.calls().length === 1);

  expect((await world.run(['off', '--stop', '--json'])).json).toEqual({
    on: false,
    cancelled: [id],
    warnings: [],
  });
  expect(await world.job('status', id)).toMatchObject({ state: 'cancelled' });
  const refused = { classification: 'config-conflict', reason: expect.stringContaining('switched off') };
  for (const command of [['ask', '--force'], ['job', 'start'], ['delegate']]) {
    expect((await world.run([...command, '--json', '--prompt', 'Hello'])).json).toMatchObject({
      ...refused,
      exit_code: 65,
    });
  }
  expect((await world.run(['review', '--json'])).json).toMatchObject({ ...refused, exit_code: 65 });
  expect(world.calls()).toHaveLength(1);
  expect((await world.run(['doctor'])).stdout).toMatch(/^problem +switch/m);
  await world.run(['on']);
  expect((await world.run(['--prompt', 'Hello'])).code).toBe(0);
});
