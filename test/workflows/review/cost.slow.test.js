import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { requireRepository } from '../../../base/git/repository.ts';
import { checkOutTree } from '../../../workflows/review/change/checkout.ts';
import { readReceipts } from '../../../workflows/review/receipts.ts';
import { createPullRequestWorld } from './github/pull-request-world.js';
import { APP, createReviewWorld } from './review-world.js';

function commitAll(world, message) {
  world.git('add', '--all');
  world.git('commit', '-m', message);
}

test('review COMMIT takes that commit alone, even the first one', async () => {
  const world = createReviewWorld();
  commitAll(world, 'Second');
  world.write('third.js', 'export const third = 3;\n');
  commitAll(world, 'Third');
  world.write('dirty.js', 'export const dirty = 4;\n');

  const { json } = await world.run(['review', 'HEAD~1', '--legs', 'agy', '--json']);

  expect(json).toMatchObject({ verdict: 'pass', files: ['app.js'] });
  expect((await world.review('HEAD~2', '--dry-run')).files).toEqual(['README.md']);
  expect((await world.review('HEAD~2..HEAD', '--dry-run')).files).toEqual(['app.js', 'third.js']);
  expect((await world.review('HEAD', '--staged')).reason).toBe('COMMIT and --staged cannot be combined');
  expect((await world.review('nowhere')).reason).toBe('"nowhere" is not a commit');
});

test('a partial clone fetches once, and a shallow one names the missing parent', async () => {
  const world = createReviewWorld();
  for (const value of [1, 2]) {
    for (let file = 0; file < 60; file++)
      world.write(`file-${file}.js`, `export const v${file} = ${value};\n`);
    commitAll(world, `Set ${value}`);
  }
  world.git('config', 'uploadpack.allowFilter', 'true');
  const clone = (name, flag) => {
    world.git('clone', flag, `file://${world.project}`, join(world.root, name));
    return ['review', 'HEAD', '--legs', 'agy', '--json', '--cwd', join(world.root, name)];
  };
  const args = clone('partial', '--filter=blob:none');
  const fetches = [];
  for (const name of ['first', 'second']) {
    const GIT_TRACE = join(world.root, name);
    expect((await world.run(args, { env: { GIT_TRACE } })).json.files).toHaveLength(60);
    fetches.push(readFileSync(GIT_TRACE, 'utf8').split('built-in: git fetch').length - 1);
  }
  expect(fetches).toEqual([1, 0]);
  expect((await world.run(clone('shallow', '--depth=1'))).json.advice).toContain('--deepen');
});

test('a copy of a large tree holds the change, its neighbours and its users, and says that it is partial', async () => {
  const world = createReviewWorld();
  for (let file = 0; file < 1600; file++) world.write(`other/${file}.txt`, 'text\n');
  world.write('src/sum.js', 'export function addUp() {}\n');
  world.write('src/near.js', 'near();\n');
  world.write('web/deep/user.js', 'addUp();\n');
  commitAll(world, 'Grow');
  const sections = [{ path: 'src/sum.js', text: '+export function addUp() {}' }];
  const tree = world.git('rev-parse', 'HEAD^{tree}').trim();

  const folder = await checkOutTree(await requireRepository(world.project), world.root, tree, {}, sections);

  const wanted = ['src/sum.js', 'src/near.js', 'web/deep/user.js', 'THIS-COPY-IS-PARTIAL.txt'];
  expect(wanted.filter((path) => !existsSync(join(folder, path)))).toEqual([]);
  expect(readdirSync(join(folder, 'other')).length).toBeLessThan(1500);
});

test('a large receipt reads back as it was written', async () => {
  const world = createReviewWorld();
  for (let file = 0; file < 120; file++) world.write(`file-${file}.js`, APP.slice(0, 34));
  const { receipt_file } = await world.review('--legs', 'agy');

  const [receipt] = readReceipts(await requireRepository(world.project));

  expect({ ...receipt }).toEqual(JSON.parse(readFileSync(receipt_file, 'utf8')));
});

test.each([
  ['git@git.acme.invalid:acme/app.git', 'git.acme.invalid'],
  ['https://mirror.invalid/acme/app.git', 'github.com'],
])('with the upstream %s, gh is sent to %s', async (address, host) => {
  const world = createPullRequestWorld();
  world.git('remote', 'set-url', 'origin', 'https://github.com/me/app.git');
  world.git('remote', 'set-url', 'upstream', address);
  const script = `#!/bin/sh
[ "$1" = auth ] && exec test "$4" = git.acme.invalid
echo "$GH_HOST" >> '${world.root}/hosts'
echo '${JSON.stringify(world.pull)}'`;
  chmodSync(world.write('../bin/gh', script), 0o755);

  await world.run(['comment', '--pr', '7']);

  expect(readFileSync(join(world.root, 'hosts'), 'utf8')).toBe(`${host}\n`);
});

test('a new file outside a sparse checkout is reviewed, and the files that it lacks are not deleted', async () => {
  const world = createReviewWorld();
  for (const name of ['src/in.js', 'docs/out.js']) world.write(name, 'export const a = 1;\n');
  commitAll(world, 'Add folders');
  world.git('sparse-checkout', 'set', 'src');
  world.write('docs/new.js', 'export const b = 2;\n');

  expect(await world.review('--base', 'HEAD')).toMatchObject({ verdict: 'pass', files: ['docs/new.js'] });
});

test('a jj workspace with no Git repository is told how to get a review', async () => {
  const world = createReviewWorld();
  world.write('../workspace/.jj/repo', '');

  expect(await world.review('--cwd', join(world.root, 'workspace'))).toMatchObject({
    exit_code: 3,
    advice: expect.stringContaining('jj diff --git | agy-dispatch review --diff -'),
  });
});
