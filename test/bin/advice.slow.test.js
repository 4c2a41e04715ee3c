import { expect, test } from 'vitest';
import { ASK, createOperationWorld, DELEGATE, REVIEW } from '../support/operations.js';

test.each([
  [ASK, true],
  [REVIEW, false],
  [DELEGATE, false],
])('behind a quota wall, %j is advised to use --force only if it can', async (args, hasForce) => {
  const world = createOperationWorld();
  world.script({ turns: [{ error: 'Individual quota reached. Resets in 3h0m0s.' }] });
  await world.run(ASK);
  const foreground = await world.run([...args, '--json']);
  const job = await world.finish((await world.submit(args)).job_id, '--json');

  for (const { stdout } of [foreground, job]) {
    expect(stdout).toContain('Wait for the reset');
    expect(stdout.includes('--force')).toBe(hasForce);
  }
  expect(world.calls()).toHaveLength(1);
});

test('a job that timed out is not advised to use a job', async () => {
  const world = createOperationWorld();
  const { json } = await world.finish(await world.startJob('HOLD', '--timeout', '1'), '--json');

  expect(json.classification).toBe('timeout');
  expect(json.advice).toContain('--timeout');
  expect(json.advice).not.toMatch(/\bjob\b|--background/);
});
