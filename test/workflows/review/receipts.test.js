import { appendFileSync, chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { APP, createReviewWorld } from './review-world.js';

const check = async (world) => {
  const { verdict, exit_code } = await world.review('check');
  return `${verdict} ${exit_code}`;
};

test.each(['main', 'topic'])(
  'on %s, a pass holds through staging and a hooked commit, and no edit',
  async (branch) => {
    const world = createReviewWorld();
    world.git('switch', '-C', branch);
    chmodSync(world.write('.git/hooks/pre-commit', `#!/bin/sh\nexec '${world.cli}' review check\n`), 0o755);
    world.git('add', '--all');
    expect(await check(world)).toBe('none 2');
    expect(() => world.git('commit', '-m', 'Unreviewed')).toThrow();

    await world.review();
    world.git('commit', '--all', '-m', 'Reviewed');
    expect(await check(world)).toBe('pass 0');
    world.write('app.js', `${APP} `);
    expect(await check(world)).toBe('stale 2');
  },
);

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
