import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { APP, createReviewWorld, QUOTA } from './review-world.js';

test('as a pre-commit hook it stops a staged version that the review never saw, and lets part of a pass through', async () => {
  const world = createReviewWorld();
  chmodSync(world.write('.git/hooks/pre-commit', `#!/bin/sh\nexec '${world.cli}' review check\n`), 0o755);
  world.git('add', world.write('app.js', 'the version before the fix\n'));
  world.write('app.js', APP);
  world.write('later.txt', 'for a later commit\n');
  await world.review();

  expect(() => world.git('commit', '-m', 'Unfixed')).toThrow(/staged version of app\.js/);
  world.git('commit', '--all', '-m', 'Fixed');
  expect(world.git('show', 'HEAD:app.js')).toBe(APP);
});

test('a review that a quota wall or the kill switch refuses leaves a pass standing', async () => {
  const world = createReviewWorld();
  await world.review();
  world.script({ turns: [QUOTA] });
  await world.run(['--prompt', 'Go']);

  expect(await world.review('--focus', 'names')).toMatchObject({
    verdict: 'inconclusive',
    receipt_file: null,
  });
  await world.run(['off']);
  expect(await world.review('--focus', 'names')).toMatchObject({ classification: 'config-conflict' });
  expect((await world.review('check')).verdict).toBe('pass');
});
