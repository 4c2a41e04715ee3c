import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FIND_FAMILY, SUPERVISOR_NAME } from '../../../base/os/processes/process-table.ts';
import { supervise } from '../../../base/os/processes/supervise.ts';
import { startWatchdog } from '../../../base/os/processes/watchdog.ts';
import { isAlive, until } from '../../support/processes.js';
import { createWorld } from '../../support/world.js';

/** A child that has no environment and leaves the session. It writes its id once both are true. */
const _HIDDEN = `env -i setsid sh -c 'echo $$ >child.pid; exec sleep 120'`;
const QUIET = '>/dev/null 2>&1';
const UNTIL_HIDDEN = 'until [ -s child.pid ]; do sleep 0.01; done';

async function childIn({ project }) {
  const file = join(project, 'child.pid');
  const pid = await until(() => existsSync(file) && Number(readFileSync(file, 'utf8')));
  onTestFinished(() => void (isAlive(pid) && process.kill(pid, 'SIGKILL')));
  return pid;
}

function start({ project: cwd, env }, script) {
  const ignore = () => {};
  return supervise({ file: 'bash', args: ['-c', script], cwd, env, timeoutMs: 60_000 }, ignore, ignore);
}

test.runIf(process.platform === 'linux')(
  "a run's own process is not spared for having a supervisor's name",
  async () => {
    const world = createWorld();
    const named = `setsid bash -c 'echo $$ >child.pid; exec -a ${SUPERVISOR_NAME} sleep 120'`;
    const { gone } = await start(world, `${named} ${QUIET} & ${UNTIL_HIDDEN}; sleep 0.1`).ended;
    expect([gone, isAlive(await childIn(world))]).toEqual([true, false]);
  },
);

test('looks that the watchdog had no time for do not queue up before the end of a run', async () => {
  const world = createWorld();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const watchdog = startWatchdog(world.project);
  const child = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  watchdog.watchGroup(child.pid);

  vi.advanceTimersByTime(6 * 3_600_000);
  vi.useRealTimers();

  expect([await watchdog.sweep(), isAlive(child.pid)]).toEqual([true, false]);
});

test('a reused id is not taken for the process that had it, nor are its children', () => {
  // The columns are id, parent, group, session, start and youth.
  const rows = [
    '10 9 10 10 50 50',
    '20 5 20 20 60 60',
    '21 20 21 21 61 61',
    '30 5 30 30 99 99',
    '31 30 30 30 99 99',
  ];
  const variables = ['self=10', 'known=20@60 30@60'].flatMap((variable) => ['-v', variable]);
  const { stdout } = spawnSync('awk', [...variables, FIND_FAMILY], {
    input: rows.join('\n'),
    encoding: 'utf8',
  });
  expect(stdout.trim().split(' ').sort()).toEqual(['20@60', '21@61']);
});
