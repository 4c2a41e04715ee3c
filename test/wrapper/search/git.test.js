import { generateKeyPairSync } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { answerGit } from '../../../wrapper/search/git/answer.ts';
import { vendorNamed } from '../../../wrapper/vendors/index.ts';
import { viewOfCall } from '../../../wrapper/workspace/view.ts';
import { enter } from '../../support/context.js';
import { createWorld } from '../../support/world.js';

/** Makes a function that answers one request, as it would be answered in a call. */
async function gitOf(world, { vendor = 'agy', cwd = world.project, config = {} } = {}) {
  enter(world);
  const given = { vendor: vendorNamed(vendor), cwd, config, profile: 'review' };
  const call = { ...given, view: await viewOfCall(given) };
  const asking = { turnsLeft: 1, audit: { addSearch() {} }, until: Infinity };
  return async (request) => {
    const reply = await answerGit(call, world.project, { ...asking, lines: [`@@git ${request}`] });
    return reply.split('\n').slice(3, -2).join('\n');
  };
}

function commit(world, message) {
  world.git('add', '--all');
  world.git('commit', '--message', message);
}

const rows = (word) => Array.from({ length: 9 }, (_, index) => `${word} row ${index}\n`).join('');

test('a question asks Git, and the results resume its conversation', async () => {
  const asks = '@@git status\n@@git diff HEAD\n@@git log --oneline -1\n@@git blame -L 1,2 a.js';
  const world = createWorld({ turns: [{ steps: [{ say: asks }] }, { steps: [{ say: 'It is safe.' }] }] });
  world.initRepo({ 'a.js': 'one\ntwo\n' });
  world.write('a.js', 'one\n\tthree\n');
  const { json } = await world.run(['ask', '--json', 'Is it safe?']);
  expect(json).toMatchObject({ classification: 'ok', answer: 'It is safe.\n', attempts: 2 });
  const { prompt } = world.calls()[1];
  expect(prompt).toContain('| On branch main');
  expect(prompt).toContain('| modified a.js\n| @@ -1,2 +1,2 @@\n|  one\n| -two\n| +\tthree\n');
  expect(prompt).toMatch(/\| \w{10} [\d-]{10} Test: Start\n/);
  expect(prompt).toMatch(/\| \w{10} [\d-]{10} Test 1: one\n\| uncommitted 2: \tthree\n/);
  expect(JSON.parse(readFileSync(json.read_audit_file, 'utf8')).digest.searches).toHaveLength(4);
});

test('no revision shows a private file, under any of its names', async () => {
  const world = createWorld();
  const key = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({
    type: 'pkcs8',
    format: 'pem',
  });
  world.initRepo({
    '.env': rows('PRIVATE env'),
    'secrets.yml': rows('PRIVATE staged'),
    id_rsa: rows('PRIVATE twice'),
    'plain.txt': rows('PRIVATE later'),
    'dump.sql': rows('PRIVATE ignored'),
    'moved.txt': rows('PRIVATE moved'),
    'old.js': rows('open'),
    'notes.txt': key,
  });
  world.git('mv', 'id_rsa', 'step.txt');
  world.git('mv', 'plain.txt', 'credentials.json');
  world.git('mv', 'old.js', 'new.js');
  world.git('rm', '--cached', 'dump.sql');
  world.write('.gitignore', 'dump.sql\nkept/\n');
  world.write('kept/other.txt', rows('PRIVATE moved'));
  rmSync(join(world.project, 'moved.txt'));
  commit(world, 'Move');
  world.git('mv', 'step.txt', 'last.txt');
  world.write('plain.txt', 'A new file with an old name.\n');
  commit(world, 'Move again');
  world.write('new.js', 'PRIVATE stash\n');
  world.git('stash');
  const stash = world.git('rev-parse', 'stash').trim();
  world.git('update-ref', 'refs/agy-dispatch/saved/1', stash);
  world.git('mv', 'secrets.yml', 'staged.txt');
  for (const name of ['.env', 'last.txt', 'staged.txt']) world.write(name, 'emptied\n');
  world.write('notes.txt', key.replace(key.split('\n')[8], key.split('\n')[7]));
  symlinkSync(world.write('../outside.txt', 'PRIVATE link'), join(world.project, 'link.txt'));
  world.git('add', '--intent-to-add', 'link.txt');
  const blob = world.git('rev-parse', 'HEAD:.env').trim();
  const git = await gitOf(world);

  const history = await git('log -p --all');
  expect(await git('log --follow -p new.js')).toContain('| +open row 8');
  expect(history).toContain('| renamed old.js to new.js');
  const refused = [
    ...[
      'diff HEAD:.env HEAD:new.js',
      `diff ${blob} new.js`,
      'diff stash',
      'diff stash@{0}',
      `log -p ${stash}`,
    ],
    ...['diff refs/agy-dispatch/saved/1', 'blame .env', 'blame HEAD last.txt', 'blame HEAD~1 -- step.txt'],
    ...[
      'blame link.txt',
      'diff ../outside.txt new.js',
      'log -S PRIVATE',
      'show HEAD:.env',
      'blame HEAD~2 -- dump.sql',
    ],
  ];
  for (const reply of await Promise.all(refused.map(git))) expect(reply).toMatch(/^Not run: [^\n]*$/);
  const others = [
    'diff',
    'diff --cached',
    'diff HEAD~2 -- plain.txt last.txt',
    'diff HEAD -- staged.txt',
    'blame notes.txt',
  ];
  for (const reply of [history, ...(await Promise.all(others.map(git)))]) {
    expect(reply).not.toMatch(/PRIVATE [a-z]|\.env|Not run/);
    expect(reply).not.toContain(key.split('\n')[7]);
  }
});

test('nothing that the repository configures is run, and nothing is written', async () => {
  const world = createWorld();
  world.initRepo({ 'a.js': 'one\n', 'b.js': 'same\n', '.gitattributes': '* diff=x filter=x\n' });
  const program = world.write('../program', `#!/bin/sh\necho >>'${world.root}/ran'\n`);
  chmodSync(program, 0o755);
  const keys =
    'diff.external diff.x.textconv diff.x.command filter.x.clean core.fsmonitor core.pager gpg.program';
  for (const key of keys.split(' ')) world.git('config', key, program);
  world.git('config', 'log.showSignature', 'true');
  world.git('config', 'blame.ignoreRevsFile', '../missing');
  // A partial clone would fetch a commit that it lacks.
  const remote = { url: world.root, promisor: 'true', uploadpack: program };
  for (const [key, value] of Object.entries(remote)) world.git('config', `remote.origin.${key}`, value);
  world.write('a.js', 'two\n');
  utimesSync(join(world.project, 'b.js'), 1, 1);
  const index = readFileSync(join(world.project, '.git/index'));
  const git = await gitOf(world);

  expect(await git('diff')).toBe('| modified a.js\n| @@ -1 +1 @@\n| -one\n| +two');
  for (const request of ['status', 'log -p', 'blame a.js']) expect(await git(request)).toMatch(/^\| /);
  expect(await git(`log ${'12'.repeat(20)}`)).toMatch(/^Not run/);
  for (const option of [
    '--output=out',
    '--ext-diff',
    '--textconv',
    '--no-index',
    '--contents=a.js',
    '-Oa.js',
  ])
    for (const command of ['diff', 'log', 'blame'])
      expect(await git(`${command} ${option}`)).toContain('takes only');
  expect(existsSync(join(world.root, 'ran'))).toBe(false);
  expect(readFileSync(join(world.project, '.git/index'))).toEqual(index);
});

test('a workspace below the top shows only itself, and nothing that came from never_send', async () => {
  const world = createWorld();
  world.initRepo({
    'app/a.js': rows('open'),
    'other.js': rows('PRIVATE other'),
    'hr/pay.txt': rows('PRIVATE pay'),
  });
  world.git('mv', 'hr/pay.txt', 'app/pay.txt');
  commit(world, 'Move');
  for (const name of ['app/pay.txt', 'other.js', 'hr/new.txt']) world.write(name, 'changed\n');
  const config = { never_send: [join(world.project, 'hr')] };
  const git = await gitOf(world, { cwd: join(world.project, 'app'), config });
  const replies = (await Promise.all(['log -p', 'diff HEAD~1', 'status', 'diff -- ":/"'].map(git))).join(
    '\n',
  );
  expect(replies).toContain('| created a.js\n| @@ -0,0 +1,9 @@');
  expect(replies).not.toMatch(/PRIVATE|other\.js|hr\//);
});

test.each([
  ['agy', '.gemini/antigravity-cli/settings.json', '{"permissions":{"deny":["read_file(data)"]}}'],
  ['claude', '.claude/settings.json', '{"permissions":{"deny":["Read(./data/**)"]}}'],
  ['claude', '../project/.claude/settings.json', '{"permissions":{"deny":["Read(*.csv)"]}}'],
  ['gemini', '../project/.geminiignore', 'data/\n'],
  [
    'codex',
    '.codex/config.toml',
    'default_permissions = "p"\n[permissions.p.filesystem.":workspace_roots"]\n"**/*.csv" = "deny"\n',
  ],
])("%s's own denial in %s holds for Git too", async (vendor, file, settings) => {
  const world = createWorld();
  world.initRepo({ 'a.js': 'open\n', 'data/rows.csv': 'PRIVATE\n' });
  world.write(join(world.home, file), settings);
  const reply = await (await gitOf(world, { vendor }))('log -p');
  expect(reply).toContain('| +open');
  expect(reply).not.toMatch(/PRIVATE|rows\.csv/);
});

test('a long result comes in pages, and ranges, filters and a first commit work', async () => {
  const world = createWorld();
  world.git('init', '--initial-branch=main');
  world.write('a.txt', 'a line of some length\n'.repeat(1000).concat('the end\n'));
  world.git('add', '.');
  const git = await gitOf(world);
  expect(await git('log')).toBe('There is nothing to show.');
  const [, skip] = /@@skip (\d+)$/.exec(await git('diff --staged'));
  expect(await git(`diff --staged @@skip ${skip}`)).toMatch(/\| \+the end$/);
  commit(world, 'First');
  world.git('switch', '--create', 'work/x');
  world.write('a.txt', 'short\n');
  commit(world, 'Second\n\nWhy it is.');
  expect(await git('diff --stat main...work/x')).toBe('| modified a.txt');
  expect(await git('log main.. --author=Test --since="1 day ago"')).toMatch(
    /^\| [^\n]*Second\n\| {5}Why it is\.$/,
  );
  expect(await git('log --grep first --follow a.txt')).toMatch(/^\| [^\n]*First$/);
});
