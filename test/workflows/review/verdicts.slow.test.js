import { expect, test } from 'vitest';
import { createReviewWorld } from './review-world.js';

test('a 1 MB change is reviewed whole', async () => {
  const world = createReviewWorld();
  const lines = Array.from({ length: 20_000 }, (_, line) => `const unique_${line} = ${'0'.repeat(30)};`);
  world.write('big.js', `${lines.join('\n')}\n`);

  const { verdict, parts } = await world.review();

  const sent = world.calls().flatMap(({ prompt }) => prompt.match(/const unique_.*/g) ?? []);
  expect([verdict, world.calls().length]).toEqual(['pass', parts]);
  expect(sent.sort()).toEqual(lines.sort());
});
