import { chmodSync, existsSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findRepository } from '../../../base/git/repository.ts';
import { checkOutTree } from '../../../workflows/review/change/checkout.ts';
import { APP, createReviewWorld } from './review-world.js';

const reasons = ({ left_out }) => Object.fromEntries(left_out.map(({ path, why }) => [path, why]));
const shell = (world, script) => world.run(['-c', script, world.cli], { program: '/bin/sh' });
function commit(world, files = {}) {
  for (const [name, content] of Object.entries(files)) world.write(name, content);
  world.git('add', '--all');
  world.git('commit', '-m', 'Next');
}

test('names and the base decide what is left out, and the change cannot hide its own code', async () => {
  const world = createReviewWorld();
  const big = `${'x'.repeat(99)}\n`.repeat(60_000);
  world.git('config', 'filter.pointer.clean', 'cksum');
  commit(world, {
    '.gitattributes': 'gen/** linguist-generated\n*.psd filter=pointer\n',
    '.agy-dispatch.yaml': 'review:\n  exclude: [docs]\n',
    'big.c': big,
  });
  world.git('mv', 'app.js', 'app.min.js');
  const files = {
    'app.min.js': `${APP}hidden();\n`,
    'big.c': `${big}edited\n`,
    'data.csv': big.replaceAll('x', 'y'),
    'web/yarn.lock': `token ghp_${'aB3dE6gH9'.repeat(4)}\n`,
    'src/.gitattributes': '* linguist-generated\n',
    'logo.png': '\0\x01',
  };
  for (const name of ['gen/a.js', 'docs/a.md', 'lib.min.css', 'art.psd', 'src/a.js', '.env'])
    files[name] = name;
  for (const [name, content] of Object.entries(files)) world.write(name, content);

  const plain = await world.review('--dry-run');
  expect(plain.files).toEqual([
    '.env',
    'app.min.js',
    'big.c',
    'lib.min.css',
    'logo.png',
    'src/.gitattributes',
    'src/a.js',
    'web/yarn.lock',
  ]);
  expect(reasons(plain)).toEqual({
    '.env': 'secret',
    'art.psd': 'filtered',
    'data.csv': 'huge',
    'docs/a.md': 'configured',
    'gen/a.js': 'generated',
    'logo.png': 'binary',
  });
  expect(plain.warnings).toContainEqual({
    code: 'secret-added',
    message: expect.stringContaining('yarn.lock'),
  });

  const idle = await world.review(
    '--dry-run',
    ...['gen', '*.png', 'docs'].flatMap((glob) => ['--exclude', glob]),
  );
  expect([idle.narrowed, reasons(idle)]).toEqual([false, reasons(plain)]);
  const chosen = await world.review(
    '--dry-run',
    '--exclude=src',
    '--include=docs',
    '--include=**/*.lock',
    '--include=.env',
  );
  expect(chosen).toMatchObject({
    narrowed: true,
    files: ['.env', 'app.min.js', 'big.c', 'docs/a.md', 'lib.min.css', 'logo.png', 'web/yarn.lock'],
  });
});

test('an unreadable file is named, tracked or not', async () => {
  const world = createReviewWorld();
  for (const name of ['README.md', 'private.txt']) chmodSync(world.write(name, 'private\n'), 0);
  // Root reads any file, unless it gives up that power.
  const asUser = process.getuid() === 0 ? 'setpriv --bounding-set=-dac_override,-dac_read_search' : '';

  const { json } = await shell(world, `${asUser} "$0" review --json`);

  expect([json.verdict, reasons(json)]).toEqual([
    'inconclusive',
    { 'README.md': 'unreadable', 'private.txt': 'unreadable' },
  ]);
});

test('the files that the report goes to are no part of the change', async () => {
  const world = createReviewWorld();

  await shell(world, '"$0" review --json >review.json 2>review.log');

  const review = JSON.parse(readFileSync(join(world.project, 'review.json'), 'utf8'));
  expect(review).toMatchObject({ verdict: 'pass', files: ['app.js'], tree_changed: false });
  expect(readFileSync(review.receipt_file, 'utf8')).toContain('"report_files":["review.json","review.log"]');
});

test('--staged takes the index, also that of a commit hook, and reviewers read a checkout of it', async () => {
  const world = createReviewWorld();
  world.git('add', 'app.js');
  world.write('README.md', 'Unstaged.\n');

  expect(await world.review('--staged')).toMatchObject({ verdict: 'pass', files: ['app.js'] });
  expect(world.calls()[0].cwd).toMatch(/\/tree$/);

  const hook = `#!/bin/sh\n'${world.cli}' review --staged --dry-run --json >../hook.json\n`;
  chmodSync(world.write('.git/hooks/pre-commit', hook), 0o755);
  world.git('commit', '-m', 'Only one file', 'README.md');
  expect(JSON.parse(readFileSync(join(world.root, 'hook.json'), 'utf8')).files).toEqual(['README.md']);
});

test('a checkout runs no filter and leaves out never_send and secret files', async () => {
  const world = createReviewWorld();
  commit(world, { '.gitattributes': '* filter=upper\n', 'private/a.txt': 'a\n', 'secrets.yaml': '' });
  world.git('config', 'filter.upper.smudge', 'tr a-z A-Z');
  const tree = world.git('rev-parse', 'HEAD^{tree}').trim();
  const config = { never_send: [join(world.project, 'private')] };

  const folder = await checkOutTree(await findRepository(world.project), world.env.TMPDIR, tree, config);

  expect(readFileSync(join(folder, 'app.js'), 'utf8')).toBe(APP);
  expect(['private', 'secrets.yaml'].filter((name) => existsSync(join(folder, name)))).toEqual([]);
});

test('a diff on stdin is read, and --exclude applies to it', async () => {
  const world = createReviewWorld();
  world.git('add', 'app.js', world.write('docs/a.md', 'Text.\n'));
  const input = world.git('diff', '--cached');

  const { json } = await world.run(['review', '--diff', '-', '--exclude', '**/*.md', '--json'], { input });

  expect([json.files, reasons(json)]).toEqual([['app.js'], { 'docs/a.md': 'excluded' }]);
});

test('the first line of a .gitattributes counts behind a BOM, as it does for Git', async () => {
  const world = createReviewWorld();
  world.git('config', 'filter.pointer.clean', 'cat');
  commit(world, {
    '.gitattributes': '\uFEFFgen.js linguist-generated\r\n',
    'art/.gitattributes': '\uFEFF*.psd filter=pointer\r\n',
  });
  for (const name of ['gen.js', 'art/a.psd']) world.write(name, name);

  expect(reasons(await world.review('--dry-run'))).toEqual({
    'gen.js': 'generated',
    'art/a.psd': 'filtered',
  });
});

test('a huge file is never stored, and its waiver holds once it is committed', async () => {
  const world = createReviewWorld();
  truncateSync(world.write('data.csv', ''), 33 << 20);

  await world.run(['review', '--background']);
  const review = await world.review();

  expect([review.verdict, reasons(review)]).toEqual(['inconclusive', { 'data.csv': 'huge' }]);
  await world.waive('data.csv');
  expect(() => world.git('cat-file', '-e', world.git('hash-object', 'data.csv').trim())).toThrow();
  expect((await world.review('check')).verdict).toBe('pass');
  world.git('switch', '-c', 'topic');
  commit(world);
  expect((await world.review('check')).verdict).toBe('pass');
});

test('a change too large to read is told a --max-parts that works', async () => {
  const world = createReviewWorld();
  for (const letter of 'abcd') world.write(`${letter}.txt`, `${`${letter} `.repeat(400)}\n`.repeat(5400));

  const [, enough] = /--max-parts (\d+)/.exec((await world.review('--dry-run')).advice);

  expect(await world.review('--dry-run', '--max-parts', enough)).toMatchObject({ dry_run: true });
  expect((await world.review('--max-parts', '0')).reason).toContain('--max-parts');
});

test('a sparse, partial clone is reviewed without fetching the .gitattributes of other folders', async () => {
  const world = createReviewWorld();
  world.git('config', 'uploadpack.allowFilter', 'true');
  commit(world, { 'src/a.js': 'a\n', 'other/.gitattributes': '*.png binary\n' });
  const clone = join(world.root, 'clone');
  world.git('clone', '--filter=blob:none', '--sparse', `file://${world.project}`, clone);
  world.git('-C', clone, 'sparse-checkout', 'set', 'src');
  world.git('-C', clone, 'remote', 'set-url', 'origin', join(world.root, 'offline'));
  world.write(join(clone, 'src/a.js'), 'b\n');

  expect(await world.review('--dry-run', '--cwd', clone)).toMatchObject({ files: ['src/a.js'] });
});
