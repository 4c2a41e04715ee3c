import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createReviewWorld } from './review-world.js';

test.each([
  ['a new file', (world) => world.write('new.txt', 'new\n')],
  ['a deletion', (world) => rmSync(join(world.project, 'README.md'))],
  ['a change of mode', (world) => chmodSync(join(world.project, 'app.js'), 0o755)],
])('%s makes a pass stale', async (_, edit) => {
  const world = createReviewWorld();
  expect((await world.review()).verdict).toBe('pass');
  edit(world);

  expect(await world.review('check')).toMatchObject({ verdict: 'stale', exit_code: 2 });
});

test('a pass from another base holds for that base alone, and the advice says so', async () => {
  const world = createReviewWorld();
  world.git('switch', '-c', 'topic');
  world.git('commit', '--allow-empty', '-m', 'Earlier');
  await world.review('--base', 'HEAD');

  expect(await world.review('check')).toMatchObject({
    verdict: 'stale',
    advice: expect.stringContaining('--base'),
  });
  expect((await world.review('check', '--base', 'HEAD')).verdict).toBe('pass');
});

test('receipts that cannot be read fail the check, and do not cost a review', async () => {
  const world = createReviewWorld();
  mkdirSync(join(world.project, '.git/agy-dispatch/receipts.jsonl'), { recursive: true });

  expect(await world.review()).toMatchObject({ verdict: 'pass', receipt_file: null });
  expect(await world.review('check')).toMatchObject({ verdict: 'inconclusive', exit_code: 2 });
});
