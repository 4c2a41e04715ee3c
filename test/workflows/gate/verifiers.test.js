import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { envelope } from '../../support/envelope.js';
import { isAlive, until } from '../../support/processes.js';
import { createWorld } from '../../support/world.js';

const LEAVE_CHILD = 'sleep 120 >/dev/null 2>&1 & echo $! > ../draft; mv ../draft ../pid';

function startGate(...verifiers) {
  const world = createWorld();
  world.initRepo();
  const report = world.write('../envelope.json', JSON.stringify(envelope()));
  const flags = ['--envelope', report, '--base', world.git('rev-parse', 'HEAD').trim()];
  const pidFile = join(world.root, 'pid');
  return {
    ...world.start(['gate', ...flags, ...verifiers.flatMap((command) => ['--verify', command])]),
    pid: until(() => existsSync(pidFile) && readFileSync(pidFile, 'utf8')),
  };
}

test.each(['SIGTERM', 'SIGKILL'])('no verifier outlives a gate that gets %s', async (signal) => {
  const { child, done, pid } = startGate(`${LEAVE_CHILD}; wait`);
  const sleeper = await pid;
  child.kill(signal);

  expect((await done).signal).toBe(signal);
  await until(() => !isAlive(sleeper));
});

test('what a verifier starts is there for the next, and gone at the end', async () => {
  const { done, pid } = startGate(LEAVE_CHILD, 'kill -0 $(cat ../pid)');

  expect([(await done).code, isAlive(await pid)]).toEqual([0, false]);
});
