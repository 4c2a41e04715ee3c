import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCheckWorld } from './check-world.js';

async function followToPass(world, ...flags) {
  const { exit_code, advice } = await world.review('check', ...flags);
  expect(exit_code).toBe(2);
  await world.follow(advice);
  expect((await world.review('check', ...flags)).verdict).toBe('pass');
  return advice;
}

test('a sole develop with history is refused, and can be reviewed from the start', async () => {
  const world = createCheckWorld();
  world.git('branch', '-m', 'develop');
  world.commit();
  world.write('more.txt', 'more\n');

  expect(await world.review()).toMatchObject({ exit_code: 3, advice: expect.stringContaining('--base') });
  await followToPass(world);
});

test('a shallow clone of a branch is told how to fetch its base', async () => {
  const world = createCheckWorld();
  world.git('switch', '-c', 'topic');
  world.commit();
  world.git('switch', 'main');
  const clone = join(world.root, 'clone');
  world.git('clone', '--depth=1', '--branch=topic', `file://${world.project}`, clone);

  await world.follow((await world.review('--cwd', clone)).advice, clone);
  expect((await world.review('--cwd', clone, '--dry-run')).files).toEqual(['app.js']);
});

test('a clean tree passes against a remote, but on a local main its commits need a review', async () => {
  const world = createCheckWorld();
  world.commit();
  await followToPass(world);
  const passed = world.git('rev-parse', 'HEAD').trim();
  world.commit({ 'more.txt': 'more\n' });
  expect(await followToPass(world)).toContain(`--base ${passed}`);

  world.commit({ 'pushed.txt': 'pushed\n' });
  world.addRemote();
  world.git('push', 'origin', 'main');
  expect(await world.review('check')).toMatchObject({ verdict: 'pass', review_id: null, warnings: [] });
});

test('a change that may need many parts is advised a higher limit', async () => {
  const world = createCheckWorld();
  const lines = Array.from({ length: 20_000 }, (_, line) => `export const value${line} = ${line};\n`).join(
    '',
  );
  world.commit({ 'big.js': lines });
  world.write('big.js', `${lines}// More.\n`);

  expect(await followToPass(world)).toMatch(/--max-parts \d+/);
});
