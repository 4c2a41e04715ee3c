import { join } from 'node:path';
import { expect, test } from 'vitest';
import { APP, createReviewWorld } from './review-world.js';

test("a user's long brief goes whole with every part, and the parts make room for it", async () => {
  const world = createReviewWorld();
  const brief = `${'Check every caller of what has changed.\n'.repeat(800)}The end.`;
  world.write(
    join(world.home, '.config/agy-dispatch/config.yaml'),
    JSON.stringify({ roles: { own: { brief } } }),
  );
  world.write('app.js', APP.repeat(130));

  expect(await world.review('--legs', 'own')).toMatchObject({ verdict: 'pass' });
  expect(world.calls().map(({ prompt }) => prompt.includes('> The end.\n'))).toEqual([true, true, true]);
});
