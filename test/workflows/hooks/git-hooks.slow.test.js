import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCheckWorld } from '../review/check-world.js';

const hook = async (world, ...args) => (await world.run(['hook', ...args, '--json'])).json;

async function createPushWorld(legs) {
  const world = createCheckWorld(legs);
  world.addRemote();
  world.git('push', 'origin', 'main');
  await hook(world, 'install', 'pre-push');
  return world;
}

test('each ref of a push is judged, whatever is checked out, and those with no new commit pass', async () => {
  const world = await createPushWorld();
  world.git('tag', '-a', 'old', '-m', 'Pushed work');
  world.git('push', 'origin', 'old');
  world.git('switch', '-c', 'topic');
  world.commit();
  world.git('tag', '-a', 'new', '-m', 'New work');
  world.git('switch', 'main');
  await world.follow(world.refusal('push', 'origin', 'main:copy', 'new'));
  world.git('push', 'origin', 'main:copy', 'new', 'topic');

  world.git('switch', '-C', 'topic', 'main');
  world.commit({ 'other.js': 'rewritten\n' });
  await world.follow(world.refusal('push', '--force', 'origin', 'topic'));
  world.git('push', '--force', 'origin', 'topic', ':copy');
});

test('a first push to an empty remote needs a review from the start', async () => {
  const world = createCheckWorld();
  world.addRemote();
  await hook(world, 'install', 'pre-push');
  await world.review();
  world.commit();

  await world.follow(world.refusal('push', 'origin', 'main'));
  world.git('push', 'origin', 'main');
});

test('the pre-commit hook judges exactly what is committed', async () => {
  const world = createCheckWorld();
  await hook(world, 'install', 'pre-commit');
  world.git('add', '--all');
  await world.follow(world.refusal('commit', '-m', 'Unreviewed'));
  world.write('app.js', 'a later edit\n');

  expect(world.refusal('commit', '--all', '-m', 'Edited')).toContain('stale:');
  world.git('commit', '-m', 'Reviewed');
});

test('the hook goes where Git looks, and names the launcher once there is one', async () => {
  const world = createCheckWorld();
  const linked = join(world.root, 'linked');
  world.git('worktree', 'add', linked);
  await hook(world, 'install', 'pre-commit', '--cwd', linked);
  expect(world.refusal('-C', linked, 'commit', '--allow-empty', '-m', 'Empty')).toContain('none:');

  await world.run(['setup', '--yes']);
  world.git('config', 'core.hooksPath', 'team hooks');
  const { path } = await hook(world, 'install', 'pre-commit');
  expect(path).toBe(join(world.project, 'team hooks/pre-commit'));
  expect(readFileSync(path, 'utf8')).toContain('.local/bin/agy-dispatch');
  expect(world.refusal('commit', '--allow-empty', '-m', 'Empty')).toContain('none:');
});
