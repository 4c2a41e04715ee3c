import { expect, test, vi } from 'vitest';
import { watchIdle } from '../../../../wrapper/call/attempt.ts';
import { createQueueWorld } from '../../../support/queue.js';

test('a wait returns for a job that has been quiet for long enough', async () => {
  const world = createQueueWorld();
  const id = await world.startJob('Go');
  world.occupy(id, { started_at: new Date(Date.now() - 3_600_000).toISOString() });

  expect(await world.job('wait', id, '--stalled', '60')).toMatchObject({
    exit_code: 2,
    timed_out: false,
    stalled: [id],
  });
  expect(await world.job('wait', id, '--stalled', '9000', '--timeout', '0')).toMatchObject({
    timed_out: true,
    stalled: [],
  });
});

test("watch shows the steps and none of the model's text", async () => {
  const world = createQueueWorld([
    { when: 'Read', steps: [{ say: 'Musing.' }, { read: 'a.txt' }, { say: 'Answer.' }] },
  ]);
  world.write('a.txt', 'text');
  const id = await world.startJob('Read it');
  await world.drain();
  const { stdout } = await world.run(['job', 'watch', id]);

  expect(stdout).toMatch(/read_file .*a\.txt\n.*done \(ok\), \d+ s, 1 step, 1 file read\n$/);
  expect(stdout).not.toMatch(/Musing|Answer/);
});

test("a vendor's output starts the count of its silence again", () => {
  vi.useFakeTimers();
  const onIdle = vi.fn();
  const watch = watchIdle(10, onIdle);
  vi.advanceTimersByTime(9000);
  watch.heard();
  vi.advanceTimersByTime(9000);
  const early = onIdle.mock.calls.length;
  vi.advanceTimersByTime(2000);
  vi.useRealTimers();
  expect(early).toBe(0);
  expect(onIdle).toHaveBeenCalled();
});
