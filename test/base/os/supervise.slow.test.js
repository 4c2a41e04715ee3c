import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { capture } from '../../../base/os/processes/capture.ts';
import { isAlive, until } from '../../support/processes.js';
import { createWorld } from '../../support/world.js';

/** Starts a call whose agy first leaves a child outside its process group. */
async function startCall({ steps, ...turn }, flags = []) {
  const world = createWorld();
  const pidFile = join(world.root, 'child.pid');
  world.script({ turns: [{ ...turn, steps: [{ child: pidFile }, ...steps] }] });
  const call = world.start(['--prompt', 'Go', '--json', ...flags]);
  const stray = await until(() => existsSync(pidFile) && readFileSync(pidFile, 'utf8'));
  return { ...call, pids: [world.calls()[0].pid, stray] };
}

const STUBBORN = { steps: [{ freeze: true }], ignoreSigterm: true };

test('the deadline ends an agy that ignores SIGTERM, and its child', async () => {
  const { done, pids } = await startCall(STUBBORN, ['--timeout', '6']);
  const { code, json } = await done;
  expect([code, json.classification, json.vendor_exit_code]).toEqual([2, 'timeout', 137]);
  expect(pids.filter(isAlive)).toEqual([]);
});

test.each([
  ['exits', {}],
  ['lingers', { linger: true }],
  ['lingers and ignores SIGTERM', { linger: true, ignoreSigterm: true }],
])('the answer stands and nothing is left when agy %s', async (_, turn) => {
  const { done, pids } = await startCall({ ...turn, steps: [{ say: 'Yes' }] });
  expect((await done).json).toMatchObject({ classification: 'ok', answer: 'Yes\n' });
  expect(pids.filter(isAlive)).toEqual([]);
});

test.runIf(process.platform === 'linux')('a stray that is still starting up is not overlooked', async () => {
  const script = `setsid ${'env '.repeat(10)}sleep 120 >/dev/null 2>&1 & echo $!; sleep 0.002`;
  const launch = { file: '/bin/sh', args: ['-c', script], cwd: '/', env: process.env, timeoutMs: 60_000 };
  const strays = [];
  onTestFinished(() => strays.filter(isAlive).forEach((pid) => void process.kill(pid)));
  for (let run = 0; run < 40; run++) strays.push(Number((await capture(launch)).stdout));
  await until(() => !strays.some(isAlive), 10_000);
});

test('an unrelated process and another call are left alone', async () => {
  const bystander = spawn('sleep', ['120']);
  onTestFinished(() => bystander.kill());
  const other = await startCall(STUBBORN);
  const { done } = await startCall({ steps: [{ say: 'Yes' }] });
  expect((await done).code).toBe(0);
  expect([bystander.pid, ...other.pids].map(isAlive)).toEqual([true, true, true]);
});
