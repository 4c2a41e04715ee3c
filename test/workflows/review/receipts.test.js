import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { APP, createReviewWorld } from './review-world.js';

const check = async (world) => {
  const { verdict, exit_code } = await world.review('check');
  return `${verdict} ${exit_code}`;
};

test('a later block vetoes, and a receipt that cannot be read is not taken for a pass', async () => {
  const world = createReviewWorld({ claude: { findings: [{}] } });
  const { receipt_file } = await world.review();
  await world.review('--legs', 'agy:claude-stand-in');
  expect(await check(world)).toBe('blocked 1');

  world.write('app.js', `${APP}// Fixed.\n`);
  world.scriptLegs({});
  await world.review('--legs', 'agy:claude-stand-in');
  expect(await check(world)).toBe('pass 0');
  appendFileSync(receipt_file, '{"format": 1, "ti');
  expect(await check(world)).toBe('inconclusive 2');
});

test('a pass on the last commit alone does not cover the branch', async () => {
  const world = createReviewWorld();
  world.git('switch', '-c', 'topic');
  world.git('add', '--all');
  world.git('commit', '-m', 'Unreviewed');
  world.write('more.txt', 'more\n');

  expect((await world.review('--base', 'HEAD')).verdict).toBe('pass');
  expect(await check(world)).toBe('stale 2');
});

test('a block on part of the change stops vetoing once it is waived', async () => {
  const world = createReviewWorld({ claude: { findings: [{}] } });
  world.git('switch', '-c', 'topic');
  world.git('commit', '--allow-empty', '-m', 'Earlier');
  await world.review();
  const { findings } = await world.review('--base', 'HEAD', '--legs', 'agy:claude-stand-in');
  expect(await check(world)).toBe('blocked 1');

  await world.waive(findings[0].id, 'It is false.');
  expect(await check(world)).toBe('pass 0');
});
