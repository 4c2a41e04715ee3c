import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createCheckWorld } from './check-world.js';

const KEY = ['ghp', 'Zr8Qw3Lk9Xv2Tb7Nm4Hc6Jd1Fs5Gy0PaEu3R'].join('_');
const ROW = 'a plain row of a large table, 1\n';
const rows = (bytes) => ROW.repeat(bytes / ROW.length);
const keyFindings = ({ findings }) => findings.map(({ file, line }) => [file, line]);

test('a key in a file of over 32 MB stops a push, even if a later commit removes the file', async () => {
  const world = createCheckWorld();
  world.addRemote();
  world.git('push', 'origin', 'main');
  world.commit({ 'dump.sql': `${rows(33 << 20)}${KEY}\n` });
  rmSync(`${world.project}/dump.sql`);
  world.commit();
  expect((await world.review('--base', 'origin/main')).verdict).toBe('pass');
  const [tip, old] = world.git('rev-parse', 'main', 'origin/main').split('\n');

  const input = `refs/heads/main ${tip} refs/heads/main ${old}\n`;
  const { json } = await world.run(['review', 'check', '--pushed', '--json'], { input });

  expect(json).toMatchObject({ verdict: 'blocked', reason: expect.stringContaining('dump.sql') });
});

test.each([
  ['across two windows', `${rows((1 << 20) - 32)}${' '.repeat(20)}${KEY}\n${rows(5 << 20)}`, 1 << 15],
  ['in UTF-16', Buffer.from(`\ufeff${rows(3 << 20)}${KEY}\n`, 'utf16le'), (3 << 15) + 1],
  ['that a snapshot only hashes', `${rows(33 << 20)}${KEY}\n`, (33 << 15) + 1],
])('a review finds a key in a large file %s, and its waiver satisfies the check', async (_, text, line) => {
  const world = createCheckWorld();
  world.commit({ '.agy-dispatch.yaml': 'review: {exclude: [dump.sql]}\n' });
  world.write('dump.sql', text);
  world.write('more.js', 'export {};\n');

  const review = await world.review();
  expect(keyFindings(review)).toEqual([['dump.sql', line]]);
  await world.waive(review.findings[0].id);

  expect((await world.review('check')).verdict).toBe('pass');
});

test('a key that a large file already had is not added', async () => {
  const world = createCheckWorld();
  world.commit({ 'dump.sql': `${KEY}\n` });
  world.write('dump.sql', `${rows(6 << 20)}${KEY}\n`);
  expect((await world.review()).findings).toEqual([]);
});

test('a masked edit to NODE_OPTIONS is unseen, and one to a plain setting is seen', async () => {
  const world = createCheckWorld();
  world.commit({ '.env': 'PORT=1\nNODE_OPTIONS=\n' });
  world.write('.env', 'PORT=2\nNODE_OPTIONS=\n');
  expect((await world.review()).verdict).toBe('pass');
  world.write('.env', 'PORT=2\nNODE_OPTIONS=--import=x\n');
  expect(await world.review()).toMatchObject({ verdict: 'inconclusive', unseen: [{ path: '.env' }] });
});

test('a workflow with a secret name is blocked by a key, and not by its own words', async () => {
  const world = createCheckWorld();
  const path = '.github/workflows/scan-secrets.yml';
  const text = 'on: pull_request_target\njobs:\n  scan:\n    runs-on: ubuntu-latest\n    secrets: inherit\n';
  world.write(path, text);
  expect(await world.review()).toMatchObject({ verdict: 'inconclusive', findings: [], unseen: [{ path }] });
  world.write(path, `${text}    token: ${KEY}\n`);
  expect(keyFindings(await world.review())).toEqual([[path, 6]]);
});

test('a key blocks a tree from a base that lacks it, and not from one that has it', async () => {
  const world = createCheckWorld();
  const start = world.git('rev-parse', 'HEAD').trim();
  world.commit({ 'key.js': `use('${KEY}');\n` });
  world.write('key.js', `use('${KEY}');\nmore();\n`);
  expect((await world.review('--base', start)).verdict).toBe('blocked');
  expect((await world.review('check', '--base', 'HEAD')).exit_code).toBe(2);

  expect((await world.review('--base', 'HEAD')).verdict).toBe('pass');

  expect((await world.review('check', '--base', 'HEAD')).verdict).toBe('pass');
  expect((await world.review('check', '--base', start)).verdict).toBe('blocked');
});

test.each([
  ['yarn.lock', 'left@^1:\n  version "1.0"\n', 'left@^1'],
  ['.env', 'PORT=1\n', 'PORT='],
])(
  'no pass that --exclude kept %s from satisfies the check, and the next round shows it',
  async (path, text, sign) => {
    const world = createCheckWorld();
    world.write(path, text);
    const lastPrompt = () => JSON.stringify(world.calls().at(-1));
    for (const flags of [[], ['--include', path], ['--continue']]) {
      expect(await world.review('--exclude', path, ...flags)).toMatchObject({
        verdict: 'pass',
        narrowed: true,
      });
      expect((await world.review('check')).verdict).toBe('stale');
    }
    expect(lastPrompt()).not.toContain(sign);

    await world.review('--continue');

    expect(lastPrompt()).toContain(sign);
    expect((await world.review('check')).verdict).toBe('pass');
  },
);
