import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createCheckWorld } from './check-world.js';

test("a remote's develop is the base, and a branch's own upstream is not", async () => {
  const world = createCheckWorld();
  world.git('branch', '-m', 'develop');
  world.addRemote('company');
  world.git('push', 'company', 'develop');
  world.git('switch', '-c', 'topic');
  world.commit();
  world.git('push', '-u', 'company', 'topic');
  world.write('more.txt', 'more\n');

  expect((await world.review('--dry-run')).files).toEqual(['app.js', 'more.txt']);
});

test("a review's own report does not make it stale, until the report is edited or staged", async () => {
  const world = createCheckWorld();
  const { receipt_file } = await world.review();
  const receipt = JSON.parse(readFileSync(receipt_file, 'utf8'));
  writeFileSync(receipt_file, JSON.stringify({ ...receipt, report_files: ['review.md'] }));
  const report = world.write('review.md', 'pass\n');
  expect(await world.review('check')).toMatchObject({
    verdict: 'pass',
    warnings: [{ code: 'uncommitted-changes' }],
  });

  world.git('add', report);
  expect((await world.review('check')).verdict).toBe('stale');
  world.git('reset');
  utimesSync(report, new Date(), new Date(Date.now() + 60_000));
  expect((await world.review('check')).verdict).toBe('stale');
});
