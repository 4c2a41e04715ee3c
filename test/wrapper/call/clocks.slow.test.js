import { existsSync, mkdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createJobWorld } from '../../support/jobs.js';
import { isAlive, until } from '../../support/processes.js';

const ASK = ['ask', '--json', '--prompt'];
const DAY_MS = 86_400_000;

describe('a call that is suspended past its deadline', () => {
  const TIMEOUT_SECONDS = 4;

  async function suspend(world, meanwhile) {
    const { child, done } = world.start([...ASK, 'HOLD', '--timeout', String(TIMEOUT_SECONDS)]);
    const { pid } = await until(() => world.calls()[0]);
    child.kill('SIGSTOP');
    // The call began before now, so its deadline comes before this.
    const pastDeadline = performance.now() + (TIMEOUT_SECONDS + 1) * 1000;
    await meanwhile?.(pid);
    await until(() => performance.now() > pastDeadline);
    child.kill('SIGCONT');
    return (await done).json;
  }

  test('is ok if its vendor finished meanwhile', async () => {
    const world = createJobWorld();
    const report = await suspend(world, (pid) => {
      world.release();
      return until(() => !isAlive(pid));
    });
    expect(report).toMatchObject({ classification: 'ok', answer: 'Released.\n' });
  });

  test('still times out if its vendor did not', async () => {
    expect((await suspend(createJobWorld())).classification).toBe('timeout');
  });
});

describe('after the clock is set back a day', () => {
  test.each([[['queue.lock']], [['queue.lock', 'queue.takeover.lock']]])(
    "a dead process's %j is taken over",
    async (names) => {
      const world = createJobWorld();
      const tomorrow = new Date(Date.now() + DAY_MS);
      const locks = names.map((name) => join(world.state, 'records/jobs', name));
      for (const lock of locks) {
        mkdirSync(lock, { recursive: true });
        utimesSync(lock, tomorrow, tomorrow);
      }
      const started = await world.job('start', '--prompt', 'Hello');

      expect(started, started.reason).toHaveProperty('job_id');
      expect((await world.finish(started.job_id)).stdout).toBe('OK\n');
      await until(() => !locks.some(existsSync));
    },
  );
});
