import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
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

test.each(['SIGKILL', 'SIGTERM'])('%s of the wrapper leaves nothing running', async (signal) => {
  const { child, done, pids } = await startCall(STUBBORN);
  expect(pids.filter(isAlive)).toEqual(pids);
  child.kill(signal);
  expect((await done).code).not.toBe(0);
  await until(() => !pids.some(isAlive));
});

test('a program that cannot start is a value, not a crash', async () => {
  const { root } = createWorld();
  const ending = await capture({
    file: join(root, 'absent'),
    args: [],
    cwd: root,
    env: {},
    timeoutMs: 60_000,
  });
  expect(ending).toMatchObject({ exitCode: 127, gone: true, stderr: expect.stringContaining('ENOENT') });
});
