import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { supervise } from '../../../base/os/processes/supervise.ts';
import { createJobWorld } from '../../support/jobs.js';
import { isAlive, until } from '../../support/processes.js';
import { createWorld } from '../../support/world.js';

/** A child that has no environment and leaves the session. It writes its id once both are true. */
const HIDDEN = `env -i setsid sh -c 'echo $$ >child.pid; exec sleep 120'`;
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

describe.runIf(process.platform === 'linux')('a child with no environment, outside the group', () => {
  test.each(['SIGTERM', 'SIGKILL'])('ends when its parent gets %s', async (signal) => {
    const world = createWorld();
    const run = start(world, `${HIDDEN} ${QUIET} & wait`);
    const child = await childIn(world);
    run.stop(signal);
    expect([(await run.ended).gone, isAlive(child)]).toEqual([true, false]);
  });

  test.each([
    ['a parent that ran on for a while', `${HIDDEN} ${QUIET} & sleep 3`],
    [
      'a marked parent that left too',
      `setsid sh -c "${HIDDEN.replace('$$', '\\$\\$')}; :" & ${UNTIL_HIDDEN}`,
    ],
    ['the session that it stayed in', `set -m; ${HIDDEN.replace('setsid', '')} ${QUIET} & ${UNTIL_HIDDEN}`],
  ])('is traced through %s', async (_, script) => {
    const world = createWorld();
    const { gone } = await start(world, script).ended;
    expect([gone, isAlive(await childIn(world))]).toEqual([true, false]);
  });

  test.each([
    ['stays in the folder', `(${HIDDEN} ${QUIET} &)`],
    ['holds the output', `(${HIDDEN.replace('exec', 'cd /; exec')} &)`],
  ])('is not called gone if it was orphaned unseen and %s', async (_, script) => {
    const world = createWorld();
    const { gone } = await start(world, `${script}; ${UNTIL_HIDDEN}`).ended;
    // On a slow machine, one of the watchdog's looks may catch it after all.
    expect(gone).toBe(!isAlive(await childIn(world)));
  });

  test('ends when we are killed', async () => {
    const world = createWorld();
    world.write(
      join(world.bin, 'agy'),
      `#!/bin/sh\n[ "$1" != --version ] || exec echo 1.5.13\n${HIDDEN} ${QUIET} & wait\n`,
    );
    const call = world.start(['--prompt', 'Go']);
    const child = await childIn(world);
    call.child.kill('SIGKILL');
    await until(() => !isAlive(child), 20_000);
  });

  test("is left alone if it is somebody else's, even in the same folder", async () => {
    const world = createWorld();
    const run = start(world, UNTIL_HIDDEN);
    spawn('sh', ['-c', `${HIDDEN} &`], { cwd: world.project, stdio: 'ignore' });
    await run.ended;
    expect(isAlive(await childIn(world))).toBe(true);
  });
});

test('a running job and a queued one outlive the run that submitted them', async () => {
  const world = createJobWorld([], { AGY_DISPATCH_MAX_PARALLEL: '1' });
  const submit = (prompt) => `'${world.cli}' job start --prompt '${prompt}' </dev/null`;
  const run = start(world, `${submit('HOLD first')}; ${submit('HOLD second')}; : >submitted; sleep 120`);
  await until(() => existsSync(join(world.project, 'submitted')) && world.calls().length === 1);
  const [second, first] = (await world.job('list')).map(({ job_id }) => job_id);

  run.stop('SIGKILL');
  const { gone } = await run.ended;
  world.release();

  for (const id of [first, second])
    expect(await world.finish(id)).toMatchObject({ code: 0, stdout: 'Released.\n' });
  expect(gone).toBe(true);
});
