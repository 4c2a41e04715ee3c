import { expect, test } from 'vitest';
import { createReviewWorld } from './review-world.js';

test('a nested repository is refused by name until it has a commit, and a moved submodule shows both commits', async () => {
  const world = createReviewWorld();
  const commitInside = () => {
    world.git('-C', 'nested', 'commit', '--allow-empty', '-m', 'Next');
    return world.git('-C', 'nested', 'rev-parse', 'HEAD').trim();
  };
  world.git('init', 'nested');
  expect(await world.review()).toMatchObject({
    exit_code: 3,
    reason: 'nested/ is a Git repository of its own, with no commit',
  });

  const before = commitInside();
  expect((await world.review('--dry-run')).files).toEqual(['app.js', 'nested']);
  world.git('submodule', 'add', './nested', 'nested');
  world.git('commit', '-m', 'Submodule');
  const after = commitInside();
  await world.review();
  expect(world.calls()).toHaveLength(1);
  expect(world.calls()[0].prompt).toMatch(
    new RegExp(`-Subproject commit ${before}\n.*\\+Subproject commit ${after}`),
  );
});
