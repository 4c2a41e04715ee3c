import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createReviewWorld } from './review-world.js';

test.each([
  ['--diff', '-'],
  ['--plan', '-'],
  ['--diff', '/dev/stdin'],
  ['--plan', '/dev/fd/0'],
  ['--facts', '../fifo'],
  ['--decided', '../fifo'],
])('a job cannot read %s %s, so none starts', async (flag, path) => {
  const world = createReviewWorld();
  execFileSync('mkfifo', [join(world.root, 'fifo')]);

  expect((await world.run(['review', flag, path, '--background', '--json'])).json).toMatchObject({
    exit_code: 3,
    reason: expect.stringContaining('is a pipe'),
  });
});

test('prose that is given as a diff is pointed to --plan', async () => {
  const world = createReviewWorld();

  expect(
    await world.review('--diff', world.write('plan.md', '# Plan\n- Add a cache.\n> A note.\n')),
  ).toMatchObject({
    exit_code: 3,
    advice: expect.stringContaining('--plan'),
  });
});

test('a diff in colour is read as the plain one, and its secret is left out', async () => {
  const world = createReviewWorld();
  world.git('add', 'app.js', world.write('.env', 'KEY=1\n'));
  const diff = world.write('../change.diff', world.git('diff', '--cached', '--color=always'));

  expect(await world.review('--diff', diff, '--dry-run')).toMatchObject({
    files: ['app.js'],
    left_out: [{ path: '.env' }],
  });
});

test('a named pipe that is removed once it is read has not changed', async () => {
  const world = createReviewWorld();
  const script = 'mkfifo ../plan; (echo "Add a cache." >../plan; rm ../plan) & "$0" review --plan ../plan';

  expect(await world.run(['-c', script, world.cli], { program: '/bin/sh' })).toMatchObject({ code: 0 });
});

const DIFF = '--- a/menu.txt\n+++ b/menu.txt\n@@ -1 +1 @@\n-tea\n+café\n';

test.each(['--diff', '--plan', '--facts', '--decided'])(
  '%s in UTF-16 gives what the clean file gives',
  async (flag) => {
    const world = createReviewWorld();
    const estimate = (content) => world.review('--dry-run', flag, world.write('../given', content));
    const littleEndian = Buffer.from(`\uFEFF${DIFF.replaceAll('\n', '\r\n')}`, 'utf16le');
    const clean = await estimate(DIFF);

    expect(clean.dry_run).toBe(true);
    expect(await estimate(littleEndian)).toEqual(clean);
    expect(await estimate(littleEndian.swap16())).toEqual(clean);
  },
);

test('the diff of a Latin-1 file is reviewed, with a mark for each byte that is not UTF-8', async () => {
  const world = createReviewWorld();

  const review = await world.review('--diff', world.write('../given', Buffer.from(DIFF, 'latin1')));

  expect(review).toMatchObject({ verdict: 'pass', files: ['menu.txt'] });
  expect(world.calls()[0].prompt).toContain('| 1 +caf\\xE9\n');
});
