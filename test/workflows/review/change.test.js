import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseDiff } from '../../../base/git/patch.ts';
import { maskSection } from '../../../workflows/review/keys/mask.ts';
import { createReviewWorld } from './review-world.js';

const BODY = 'Ab3/'.repeat(16);
const heading = (kind) => `-----BEGIN ${kind}-----`;
const RSA = heading('RSA PRIVATE KEY');

test.each([
  ['a bare key', true, `+${RSA}\n+${BODY}`],
  ['a key indented in YAML', true, `+  ${RSA}\n+  ${BODY}`],
  ['a key in JSON', true, `+"${RSA}\\r\\n${BODY}"`],
  ['a key in joined strings', true, `+  "${RSA}\\n" +\n+  "${BODY}"`],
  ['an encrypted key', true, `+${RSA}\n+Proc-Type: 4,ENCRYPTED\n+DEK-Info: AES-128-CBC,0F\n+\n+${BODY}`],
  ['a PGP key', true, `+${heading('PGP PRIVATE KEY BLOCK')}\n+\n+${BODY}`],
  ['code that looks for a key', false, `+if (text.startsWith('${RSA}')) return '${BODY}';`],
  ['code that builds a key', false, `+pem = '${RSA}' + body + '${RSA.replace('BEGIN', 'END')}'; // ${BODY}`],
  ['a public key', false, `+${heading('PUBLIC KEY')}\n+${BODY}`],
])('%s is masked: %s', (_, secret, text) => {
  const { section, keys } = maskSection({ path: 'config.yaml', text });

  expect([section.text.includes(BODY), keys.length]).toEqual([!secret, secret ? 1 : 0]);
});

const plain = (name) => `--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@\n-old\n+new\n`;
const ofGit = (name) => `diff --git a/${name} b/${name}\nindex 1..2 100644\n${plain(name)}`;

test.each([
  ['Git, then diff -u', ofGit('x.js') + plain('.env'), ['x.js', '.env']],
  ['diff -u, then Git', plain('x.js') + ofGit('.env'), ['x.js', '.env']],
  ['diff -ru', `diff -ru a/x b/x\n${plain('x')}diff -ru a/y b/y\n${plain('y')}`, ['x', 'y']],
  [
    'a merge',
    `${ofGit('x')}diff --cc .env\nindex 1,2..3\n--- a/.env\n+++ b/.env\n@@@ -1 -1 +1 @@@\n++new\n`,
    ['x', '.env'],
  ],
  ['a quoted name', '--- /dev/null\n+++ "b/caf\\303\\251\\t\\"x\\""\n@@ -0,0 +1 @@\n+new\n', ['café\t"x"']],
])('a diff from %s is split by file, and loses nothing', (_, patch, paths) => {
  const sections = parseDiff(patch, 'given');

  expect(sections.map(({ path }) => path)).toEqual(paths);
  expect(sections.map(({ text }) => text).join('')).toBe(patch);
});

test('a dry run leaves no file in the home, the state, the project or the temporary folder', async () => {
  const world = createReviewWorld();
  const listing = () => readdirSync(world.root, { recursive: true });
  const before = listing();

  const { json } = await world.run(['review', '--dry-run', '--json']);

  expect(json).toMatchObject({ dry_run: true, calls: 1 });
  expect(listing()).toEqual(before);
});

test('a plan from a named pipe is read once', async () => {
  const world = createReviewWorld();
  const pipe = join(world.root, 'plan');
  execFileSync('mkfifo', [pipe]);

  const [review] = await Promise.all([world.review('--plan', pipe), writeFile(pipe, 'Move the cache.\n')]);

  expect(review).toMatchObject({ verdict: 'pass', tree_changed: false });
});

test.each([
  [['--base', 'nowhere'], /"nowhere" is not a commit/],
  [['--range', 'main'], /--range cannot be/],
  [['--range', 'main..nowhere'], /"nowhere" is not a commit/],
  [['--base', 'main', '--plan', 'app.js'], /cannot be combined/],
])('%j is refused before any call', async (flags, reason) => {
  const world = createReviewWorld();

  expect(await world.review(...flags)).toMatchObject({ exit_code: 3, reason: expect.stringMatching(reason) });
  expect(world.calls()).toEqual([]);
});
