import { existsSync, readFileSync } from 'node:fs';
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

test('a blocked commit stays at home when its fix passed but was not committed', async () => {
  const world = await createPushWorld({ google: { findings: [{}] } });
  world.commit();
  await world.review();
  expect(world.refusal('push', 'origin', 'main')).toContain('blocked:');
  world.scriptLegs({});
  world.commit({ 'app.js': 'half a fix\n' });
  world.write('app.js', 'the fix\n');
  expect((await world.review()).verdict).toBe('pass');

  expect(world.refusal('push', 'origin', 'main')).toContain('stale:');
  world.commit();
  world.git('push', 'origin', 'main');
});

test.each(['nonsense', `refs/heads/a ${'1'.repeat(40)} refs/heads/a ${'0'.repeat(40)}`])(
  '--pushed refuses the input "%s"',
  async (input) => {
    const { code, stderr } = await createCheckWorld().run(['review', 'check', '--pushed'], { input });
    expect(code).toBe(3);
    expect(stderr).toMatch(/line 1 on stdin|not in this repository/);
  },
);

test("install updates a hook that it wrote, and neither command touches another's", async () => {
  const world = createCheckWorld();
  const { path } = await hook(world, 'install', 'pre-push');
  expect((await hook(world, 'install', 'pre-push')).action).toBe('unchanged');
  const ours = readFileSync(path, 'utf8');

  world.write(path, ours.replace('--pushed', '--pushed --strict'));
  expect((await hook(world, 'install', 'pre-push')).action).toBe('updated');
  expect(readFileSync(path, 'utf8')).toBe(ours);
  world.write(path, `#!/bin/sh\n${world.cli} review check --pushed "$@" || exit\nnpm test\n`);
  expect((await hook(world, 'install', 'pre-push')).action).toBe('unchanged');

  const theirs = ours.replace('exec ', 'npm test\nexec ');
  world.write(path, theirs);
  expect((await hook(world, 'install', 'pre-push')).advice).toContain('review check --pushed "$@"');
  expect((await hook(world, 'remove', 'pre-push')).action).toBe('foreign');
  expect(readFileSync(path, 'utf8')).toBe(theirs);
  world.write(path, ours);
  await hook(world, 'remove', 'pre-push');
  expect(existsSync(path)).toBe(false);
  expect((await hook(world, 'install', 'post-merge')).exit_code).toBe(3);
});

test.each([
  ['node_modules/tool/hooks', true],
  ['team-hooks', false],
  ['.git/hooks', false],
])('a hook in %s is said to be at risk of the next install: %s', async (folder, isAtRisk) => {
  const world = createCheckWorld();
  world.write('.gitignore', 'node_modules\nhooks\n');
  world.git('config', 'core.hooksPath', folder);
  const { action, warnings } = await hook(world, 'install', 'pre-push');

  expect(action).toBe('installed');
  expect(warnings.some(({ message }) => message.includes('files that Git ignores'))).toBe(isAtRisk);
});
