import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createReviewWorld } from './review-world.js';

test.each([
  ['--diff', '/dev/stdin'],
  ['--plan', '/dev/fd/0'],
  ['--facts', '../fifo'],
  ['--decided', '../fifo'],
])('a job cannot read %s %s, so none starts', async (flag, path) => {
  const world = createReviewWorld();
  execFileSync('mkfifo', [join(world.root, 'fifo')]);

  expect(await world.review(flag, path, '--background')).toMatchObject({
    exit_code: 3,
    reason: expect.stringContaining('is a pipe'),
  });
});

test('prose that is given as a diff is pointed to --plan', async () => {
  const world = createReviewWorld();

  expect(await world.review('--diff', world.write('plan.md', '# Plan\n- Add a cache.\n'))).toMatchObject({
    exit_code: 3,
    advice: expect.stringContaining('--plan'),
  });
});
