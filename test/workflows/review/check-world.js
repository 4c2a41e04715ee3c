import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { createReviewWorld } from './review-world.js';

/** A review world that can commit, push to a bare remote, and run the command that a refusal advises. */
export function createCheckWorld(legs) {
  const world = createReviewWorld(legs);
  symlinkSync(world.cli, join(world.bin, 'agy-dispatch'));
  // A review runs only once a sign-in is chosen.
  world.write(join(world.home, '.config/agy-dispatch/config.yaml'), 'vendors: {agy: {sign_in: account}}');
  return Object.assign(world, {
    commit(files = {}) {
      for (const [name, text] of Object.entries(files)) world.write(name, text);
      world.git('add', '--all');
      world.git('commit', '--no-verify', '-m', 'Work');
    },
    addRemote(name = 'origin') {
      world.git('init', '--bare', '--initial-branch=main', join(world.root, name));
      world.git('remote', 'add', name, join(world.root, name));
    },
    /** What a hook printed when it stopped this Git command. */
    refusal(...args) {
      try {
        world.git(...args);
      } catch ({ stdout, stderr }) {
        return stdout + stderr;
      }
      throw new Error(`git ${args[0]} was not refused`);
    },
    async follow(advice, cwd) {
      const commands = [...advice.matchAll(/`([^`]+)`/g)].map((match) => match[1]);
      expect(commands).toHaveLength(1);
      const { code, stderr } = await world.run(['-c', commands[0]], { program: '/bin/sh', cwd });
      expect(code, stderr).toBe(0);
    },
  });
}
