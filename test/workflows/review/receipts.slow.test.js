import { chmodSync } from 'node:fs';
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
