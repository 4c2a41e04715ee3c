import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCheckWorld } from './check-world.js';
import { APP } from './review-world.js';

const KEY = `export const token = '${['ghp', 'Zq8Lm2Xv7Rt4Nb9Kc3Wd6Yh1Fj5Gs0PaUe2T'].join('_')}';\n`;
const BLOCKS = { google: { findings: [{}] } };
const hook = async (world, ...args) => (await world.run(['hook', ...args, '--json'])).json;
const verdictOf = async (world) => (await world.review('check')).verdict;

/** A world on the branch `topic`, whose `main` is on a remote. */
function createTopicWorld(legs) {
  const world = createCheckWorld(legs);
  world.addRemote();
  world.git('push', 'origin', 'main');
  world.git('switch', '-c', 'topic');
  return Object.assign(world, {
    advanceMain(files) {
      world.git('switch', 'main');
      world.commit(files);
      world.git('push', '--no-verify', 'origin', 'main');
      world.git('switch', 'topic');
    },
    async followAnyway(advice) {
      return world.run(['-c', `${/`([^`]+)`/.exec(advice)[1]} --json`], { program: '/bin/sh' });
    },
  });
}

test.each([
  ['pass', {}],
  ['blocked', BLOCKS],
])('the verdict %s outlasts a rebase over another file', async (verdict, legs) => {
  const world = createTopicWorld(legs);
  await world.review();
  world.git('stash', '--include-untracked');
  world.advanceMain({ 'other.js': 'other\n' });
  world.git('rebase', 'main');
  world.git('stash', 'pop');
  world.commit();
  expect(await verdictOf(world)).toBe(verdict);

  world.write('app.js', `${APP}// More.\n`);
  expect(await verdictOf(world)).toBe('stale');
});

test('a rebased pass can be pushed, unless the base has edited one of its files', async () => {
  const world = createTopicWorld();
  world.advanceMain({});
  world.git('rebase', 'main');
  world.commit({ 'app.js': `${APP}// Mine.\n` });
  await world.review();
  await hook(world, 'install', 'pre-push');
  world.advanceMain({ 'other.js': 'other\n' });
  world.git('rebase', 'main');
  world.git('push', 'origin', 'topic');

  world.advanceMain({ 'app.js': `// Theirs.\n${APP}` });
  world.git('rebase', 'main');
  expect(world.refusal('push', '--force', 'origin', 'topic')).toContain('stale:');
});

test('a blocker that was merged does not block the next branch', async () => {
  const world = createTopicWorld(BLOCKS);
  world.commit();
  await world.review();
  world.git('push', 'origin', 'topic:main');
  expect(await verdictOf(world)).toBe('pass');
  world.git('switch', '-c', 'next');
  world.write('other.js', 'other\n');
  world.scriptLegs({});

  expect(await world.review()).toMatchObject({ verdict: 'pass', findings: [] });
  expect(await verdictOf(world)).toBe('pass');
});

test('a review from a later base does not clear a blocker of the whole branch', async () => {
  const world = createTopicWorld(BLOCKS);
  world.commit();
  await world.review();
  world.write('other.js', 'other\n');
  world.scriptLegs({});
  const otherFamily = ['--legs', 'agy:claude-stand-in'];
  expect((await world.review(...otherFamily)).verdict).toBe('blocked');

  expect((await world.review(...otherFamily, '--base', 'HEAD')).verdict).toBe('pass');
  expect(await verdictOf(world)).toBe('blocked');
});

test('what a merge brings in from the base is no part of the change', async () => {
  const world = createTopicWorld();
  world.commit();
  world.advanceMain(Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`lib/${n}.js`, `${n}\n`])));
  await hook(world, 'install', 'pre-commit');
  world.git('merge', '--no-commit', 'main');

  expect(await world.review('--staged', '--dry-run')).toMatchObject({ files: ['app.js'], calls: 1 });
  await world.follow(world.refusal('commit', '-m', 'Merge'));
  world.git('commit', '-m', 'Merge');
});

test.each([
  [['--all'], {}],
  [['--all'], { 'untracked.txt': 'for later\n' }],
  [['README.md'], { 'app.js': 'for later\n' }],
])('the advice after `git commit %s` leads to that commit, beside %j', async (args, others) => {
  const world = createTopicWorld();
  world.commit();
  await hook(world, 'install', 'pre-commit');
  for (const [name, text] of Object.entries({ 'README.md': 'Edited.\n', ...others })) world.write(name, text);

  await world.follow(world.refusal('commit', '-m', 'Edit', ...args));
  world.git('commit', '-m', 'Edit', ...args);
  expect(world.git('show', '--format=', '--name-only').trim()).toBe('README.md');
});

test.each(['waived', 'squashed'])(
  'a key that a later commit removes blocks a push until it is %s',
  async (how) => {
    const world = createTopicWorld();
    await hook(world, 'install', 'pre-push');
    world.commit({ 'token.js': KEY });
    world.commit({ 'token.js': 'export const token = process.env.TOKEN;\n' });
    await world.review();
    const refusal = world.refusal('push', 'origin', 'topic');
    expect(refusal).toMatch(/blocked:.*token\.js/s);
    const { verdict, findings } = JSON.parse((await world.followAnyway(refusal)).stdout);
    expect(verdict).toBe('blocked');

    if (how === 'waived') await world.waive(findings[0].id);
    else {
      world.git('reset', '--soft', 'main');
      world.commit();
      expect((await world.review()).verdict).toBe('pass');
    }
    world.git('push', 'origin', 'topic');
  },
);

test('a key that is added and reverted blocks a push that changes no file, and can be waived', async () => {
  const world = createTopicWorld();
  world.advanceMain({});
  world.git('rebase', 'main');
  await hook(world, 'install', 'pre-push');
  world.commit({ 'token.js': KEY });
  world.git('revert', '--no-edit', 'HEAD');

  const { stdout } = await world.followAnyway(world.refusal('push', 'origin', 'topic'));
  await world.waive(JSON.parse(stdout).findings[0].id);
  world.git('push', 'origin', 'topic');
});

test('the advised line shares stdin with Git LFS, and no other place for it passes', async () => {
  const world = createTopicWorld();
  const received = join(world.root, 'received');
  chmodSync(world.write(join(world.bin, 'git-lfs'), `#!/bin/sh\ncat >'${received}'\n`), 0o755);
  const lfs = 'git lfs pre-push "$@"';
  const setHook = (...lines) =>
    chmodSync(world.write('.git/hooks/pre-push', ['#!/bin/sh', ...lines, ''].join('\n')), 0o755);
  setHook(lfs);
  const [, line] = /`([^`]+)`/.exec((await hook(world, 'install', 'pre-push')).advice);
  world.commit();

  setHook(lfs, line);
  expect(world.refusal('push', 'origin', 'topic')).toContain('inconclusive:');
  expect((await hook(world, 'install', 'pre-push')).advice).toContain('first command');
  setHook(`${world.cli} review check --pushed "$@" || exit`, lfs);
  expect(world.refusal('push', 'origin', 'topic')).toContain('inconclusive:');
  setHook(line, lfs);
  expect((await hook(world, 'install', 'pre-push')).action).toBe('unchanged');
  world.git('push', 'origin', 'main');
  await world.follow(world.refusal('push', 'origin', 'topic'));
  world.git('push', 'origin', 'topic');
  expect(readFileSync(received, 'utf8')).toContain('refs/heads/topic');
});

test.each([true, false])(
  'under husky, the hook goes beside the generated folder (filled: %s)',
  async (isFilled) => {
    const world = createCheckWorld();
    world.write('.husky/_/.gitignore', '*');
    if (isFilled)
      chmodSync(world.write('.husky/_/pre-commit', '#!/bin/sh\nsh -e .husky/pre-commit "$@"\n'), 0o755);
    world.git('config', 'core.hooksPath', '.husky/_');

    const { path } = await hook(world, 'install', 'pre-commit');
    expect(path).toBe(join(world.project, '.husky/pre-commit'));
    world.git('add', '--all');
    expect(world.refusal('commit', '-m', 'Work')).toContain('none:');
    await hook(world, 'remove', 'pre-commit');
    expect(existsSync(path)).toBe(false);
  },
);

test('broken settings in the base refuse every change but one that corrects them', async () => {
  const world = createCheckWorld();
  world.commit({ '.agy-dispatch.yaml': 'review: [\n' });
  world.write('other.js', 'other\n');
  expect(await world.review()).toMatchObject({
    exit_code: 3,
    advice: expect.stringContaining('corrects it'),
  });

  world.write('.agy-dispatch.yaml', 'review: {exclude: [other.js]}\n');
  expect(await world.review()).toMatchObject({ verdict: 'pass', files: ['.agy-dispatch.yaml', 'other.js'] });
});

test('dependencies that Git does not ignore are named, with the line that ignores them', async () => {
  const world = createCheckWorld();
  for (let n = 0; n < 100; n++) world.write(`web/node_modules/a/node_modules/${n}.js`, `${n}\n`);
  const { advice } = await world.review();

  world.write('.gitignore', /the line (\S+)/.exec(advice)[1]);
  expect(await world.review()).toMatchObject({ verdict: 'pass', files: ['.gitignore', 'app.js'] });
});

test('the check advises a waiver for an unseen file, and the waiver outlasts a rebase', async () => {
  const world = createTopicWorld();
  world.commit({ 'tool.jar': 'PK\u0003\u0004\0\0\0\0binary' });
  await world.review();
  expect((await world.review('check')).advice).toContain('waive tool.jar');

  await world.waive('tool.jar');
  world.advanceMain({ 'other.js': 'other\n' });
  world.git('rebase', 'main');
  expect(await verdictOf(world)).toBe('pass');
});

test('a key that is known only by its name warns, and blocks neither the review nor its check', async () => {
  const world = createCheckWorld();
  world.write('client.js', "const apiKey = 'Zq8Lm2Xv7Rt4Nb9Kc3Wd6Yh1Fj5Gs0Pa';\n");

  expect(await world.review()).toMatchObject({
    verdict: 'pass',
    warnings: expect.arrayContaining([expect.objectContaining({ code: 'secret-added' })]),
  });
  expect(await verdictOf(world)).toBe('pass');
});

test('a blocker that was merged does not come back with a rebase', async () => {
  const world = createTopicWorld(BLOCKS);
  world.commit();
  world.commit({ 'second.js': 'second\n' });
  await world.review();
  world.git('push', 'origin', 'topic~:main');
  world.scriptLegs({});
  expect((await world.review()).verdict).toBe('pass');

  world.git('branch', '--force', 'main', 'origin/main');
  world.advanceMain({ 'other.js': 'other\n' });
  world.git('rebase', 'main');
  expect(await verdictOf(world)).toBe('pass');
});

test('a key blocks even in a removed file that is too large for a review', async () => {
  const world = createTopicWorld();
  world.commit({ 'dump.sql': APP.repeat(5000) + KEY });
  world.git('rm', 'dump.sql');
  world.commit();

  expect(await world.review('--range', 'main..topic')).toMatchObject({
    verdict: 'blocked',
    findings: [{ file: 'dump.sql' }],
  });
});

test('a check of a blocked index says that the fix must be staged', async () => {
  const world = createTopicWorld(BLOCKS);
  await world.review();
  world.git('add', '--all');

  expect((await world.review('check', '--staged')).advice).toContain('stage the fix');
});

test('a key in the message of a commit blocks a push until it is waived', async () => {
  const world = createTopicWorld();
  await hook(world, 'install', 'pre-push');
  world.commit();
  world.git('commit', '--amend', '-m', 'Work', '-m', KEY);
  await world.review();

  const refusal = world.refusal('push', 'origin', 'topic');
  expect(refusal).toMatch(/blocked:.*the commit message/s);
  const { stdout } = await world.followAnyway(refusal);
  expect(refusal + stdout + JSON.stringify(world.calls())).not.toContain('Zq8Lm2');
  await world.waive(JSON.parse(stdout).findings[0].id);
  world.git('push', 'origin', 'topic');
});
