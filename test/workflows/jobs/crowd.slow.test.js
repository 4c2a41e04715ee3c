import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createJobWorld } from '../../support/jobs.js';

const [PROCESSES, EACH, LIMIT] = [20, 10, 4];

test('200 jobs from 20 processes each run once, within the limit, and lose no result', {
  timeout: 600_000,
}, async () => {
  const world = createJobWorld();
  const ledger = join(world.root, 'ledger');
  // A shell vendor, since 200 starts of the stand-in would be most of the test's cost.
  const vendor = `#!/bin/sh
[ "$1" = --version ] && exec echo 1.5.18
read -r line; task=\${line##*task-}; task=\${task%%.*}
echo "+ $task" >> '${ledger}'; sleep 0.2; echo "- $task" >> '${ledger}'
echo '{"event":"result","result":{"status":"SUCCESS","response":"'$task'"}}'`;
  writeFileSync(join(world.bin, 'agy'), vendor);

  /** On a starved machine a submitter may give up on the queue's lock, and is told to try again. */
  async function submit(task) {
    const { job_id, reason } = await world.job('start', '--prompt', `task-${task}.`);
    if (job_id) return job_id;
    expect(reason).toContain('stayed locked');
    return submit(task);
  }
  const ids = [];
  await Promise.all(
    Array.from({ length: PROCESSES }, async (_, caller) => {
      for (let task = caller * EACH; task < (caller + 1) * EACH; task++) ids[task] = await submit(task);
    }),
  );
  const { jobs } = await world.job('wait', ...ids);

  expect(jobs.filter(({ state }) => state === 'done')).toHaveLength(PROCESSES * EACH);
  const answers = ids.map(
    (id) =>
      JSON.parse(readFileSync(join(world.state, 'records/jobs', id, 'result-1.json'), 'utf8')).output.answer,
  );
  expect(answers).toEqual(ids.map((_, task) => `${task}`));
  const lines = readFileSync(ledger, 'utf8').trim().split('\n');
  expect([lines.length, new Set(lines).size]).toEqual([2 * ids.length, 2 * ids.length]);
  let [running, most] = [0, 0];
  for (const line of lines) {
    running += line.startsWith('+') ? 1 : -1;
    most = Math.max(most, running);
  }
  expect(most).toBeLessThanOrEqual(LIMIT);
});
