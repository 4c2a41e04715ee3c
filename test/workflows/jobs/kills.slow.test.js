import { spawn } from 'node:child_process';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { isRunning } from '../../../base/os/processes/identity.ts';
import { createJobWorld } from '../../support/jobs.js';
import { isAlive, until } from '../../support/processes.js';

const ONE_SLOT = { AGY_DISPATCH_MAX_PARALLEL: '1' };

test("a job survives SIGKILL of its caller's whole process group", async () => {
  const world = createJobWorld();
  const caller = spawn('/bin/sh', ['-c', '"$0" job start --prompt HOLD; exec sleep 60', world.cli], {
    env: world.env,
    cwd: world.project,
    detached: true,
  });
  const id = String(await new Promise((resolve) => caller.stdout.once('data', resolve))).trim();
  process.kill(-caller.pid, 'SIGKILL');

  expect((await world.run(['job', 'wait', id, '--timeout', '0.2'])).code).toBe(2);
  expect((await world.run(['job', 'result', id])).code).toBe(2);
  world.release();
  expect((await world.finish(id)).stdout).toBe('Released.\n');
});

test('SIGKILL of a supervisor gives lost, frees its slot and leaves no agy', async () => {
  const world = createJobWorld([], ONE_SLOT);
  const [held, next] = [await world.startJob('HOLD'), await world.startJob('Next')];
  await until(() => world.calls().length === 1);
  const { pid } = world.record(held).supervisor;
  expect(world.record(next)).toMatchObject({ state: 'queued', supervisor: null });
  process.kill(pid, 'SIGKILL');
  await until(() => !isAlive(pid) && !isAlive(world.calls()[0].pid));

  expect(await world.job('status', held)).toMatchObject({ state: 'lost' });
  expect(await world.job('result', held)).toMatchObject({ classification: 'vendor-error', exit_code: 65 });
  expect((await world.finish(next)).stdout).toBe('OK\n');
});

test('a reused process id is never signalled', async () => {
  const world = createJobWorld();
  const id = await world.startJob('HOLD');
  const record = world.record(id);
  process.kill(record.supervisor.pid, 'SIGKILL');
  await until(() => !isAlive(record.supervisor.pid));
  const stranger = spawn('sleep', ['60']);
  onTestFinished(() => stranger.kill());
  writeFileSync(
    world.recordPath(id),
    JSON.stringify({ ...record, supervisor: { ...record.supervisor, pid: stranger.pid } }),
  );

  expect(await world.job('cancel', id)).toMatchObject({ state: 'lost' });
  expect(isAlive(stranger.pid)).toBe(true);
});

test('a lost job stays until somebody has heard of it, and a cancelled one need not be read', async () => {
  const world = createJobWorld();
  const [lost, cancelled] = [await world.startJob('HOLD one'), await world.startJob('HOLD two')];
  await until(() => world.calls().length === 2);
  process.kill(world.record(lost).supervisor.pid, 'SIGKILL');
  await world.job('cancel', cancelled);
  await world.job('wait', lost);

  expect(await world.job('prune')).toMatchObject({ removed: [cancelled], unread: [{ job_id: lost }] });
});

test('a job that is queued while an update removes its build is started by the new build', async () => {
  const world = createJobWorld([], { AGY_DISPATCH_MAX_PARALLEL: '1' });
  const old = join(world.root, 'old');
  cpSync(inject('plugin'), old, { recursive: true });
  const start = async (prompt) =>
    (
      await world.run(['job', 'start', '--prompt', prompt, '--json'], {
        program: join(old, 'bin/agy-dispatch'),
      })
    ).json.job_id;
  const running = await start('HOLD');
  const queued = await start('Wait.');
  const { supervisor } = world.record(running);
  await vi.waitUntil(() => world.calls().length === 1, 30_000);

  rmSync(old, { recursive: true });
  world.release();
  await vi.waitUntil(() => !isRunning(supervisor), 30_000);

  expect(await world.finish(running)).toMatchObject({ code: 0, stdout: 'Released.\n' });
  expect(await world.finish(queued)).toMatchObject({ code: 0, stdout: 'OK\n' });
});
