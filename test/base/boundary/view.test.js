import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { refuseWideWorkspace, viewOf } from '../../../base/boundary/view.ts';
import { createWorld } from '../../support/world.js';

afterEach(() => vi.unstubAllEnvs());

/** A world whose home and Git settings this process uses too. Each name is a file, and a value is its content. */
function worldOf(names = [], contents = {}) {
  const world = createWorld();
  for (const name of ['HOME', 'AGY_DISPATCH_HOME']) vi.stubEnv(name, world.env[name]);
  vi.stubEnv('XDG_CONFIG_HOME', undefined);
  for (const name of names) world.write(name, 'text');
  for (const [name, text] of Object.entries(contents)) world.write(name, text);
  const at = (name) => join(world.project, name);
  const view = async ({ config = {}, ...request } = {}) => {
    const found = await viewOf({ cwd: world.project, ...request }, config);
    const short = (path) => relative(world.project, path);
    const hiddenNames = found.hidden.map(({ path, isFolder }) => short(path) + (isFolder ? '/' : '')).sort();
    return Object.assign(found, { hiddenNames, fileNames: found.files.map(short).sort() });
  };
  const initAt = (folder) => {
    world.git('init', folder);
    world.git('-C', folder, 'add', '--all');
    world.git('-C', folder, 'commit', '--allow-empty', '--message=Start');
  };
  return Object.assign(world, { at, view, initAt });
}

test('a repository shows what Git sees and its dependencies, and hides the rest as folders where it can', async () => {
  const visible = ['.env.example', 'src/credentials/index.ts', 'src/secrets.ts', 'odd\n*"é).txt'];
  const dependencies = ['node_modules/a/index.js', 'app/vendor/b.php', 'py/pyvenv.cfg', 'py/lib/c.py'];
  const hidden = [
    '.env',
    'dump.sql',
    'src/deep/secrets.yaml',
    'src/a.log',
    'build/x/y.js',
    'keys/a.pem',
    'keys/b.pem',
  ];
  const deeper = [
    'node_modules/a/.env',
    'node_modules/.cache/x',
    'backup/.ssh/config',
    'old.git/HEAD',
    'old.git/objects/a',
    'old.git/refs/b',
  ];
  const world = worldOf([...visible, ...dependencies, ...hidden, ...deeper, 'app/main.php']);
  world.initRepo({ '.gitignore': '.env\n*.sql\n*.log\nbuild\nnode_modules\nvendor\npy\n' });
  world.write('deploy.pem', 'untracked');
  world.write('new.ts', 'untracked');

  const view = await world.view();

  expect(view.hiddenNames).toEqual(
    '.env .git/ backup/ build/ deploy.pem dump.sql keys/ node_modules/.cache/ node_modules/a/.env old.git/ src/a.log src/deep/'.split(
      ' ',
    ),
  );
  expect(view.fileNames).toEqual([...visible, '.gitignore', 'app/main.php', 'new.ts'].sort());
  expect([...visible, ...dependencies, '.', 'src'].filter((name) => !view.allows(name))).toEqual([]);
  expect([...hidden, ...deeper, '.git/config', '..', world.home].filter((name) => view.allows(name))).toEqual(
    [],
  );
});

test('a link is judged by where it leads, however the path is spelt', async () => {
  const world = worldOf(['src/a.ts', 'src/key.pem', '../outside/b.txt']);
  const links = { good: 'src/a.ts', alias: 'src', bad: 'src/key.pem', out: '../outside', loop: 'loop' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, world.at(name));

  const view = await world.view();

  expect(view.hiddenNames).toEqual(['src/key.pem']);
  expect(view.links).toHaveLength(5);
  expect(['good', 'alias/a.ts', './src/../good'].filter((path) => !view.allows(path))).toEqual([]);
  const spellings = [
    'bad',
    'alias/key.pem',
    'out/b.txt',
    'src//./key.pem',
    'out/../src/key.pem',
    'none/../bad',
  ];
  expect(spellings.filter((path) => view.allows(path))).toEqual([]);
});

test('a submodule and a nested repository follow their own rules, and one that Git cannot read is hidden', async () => {
  const world = worldOf(
    ['module', 'nested', 'ignored', 'broken'].flatMap((name) => [`${name}/a.ts`, `${name}/out.bin`]),
    { 'module/.gitignore': '*.bin', 'nested/.gitignore': '*.bin' },
  );
  for (const name of ['module', 'ignored', 'broken']) world.initAt(name);
  world.initRepo({ '.gitignore': 'ignored\nnested\n' });
  world.write('.gitignore', 'ignored\n');
  world.initAt('nested');
  world.write('broken/.git/index', 'not an index');

  const view = await world.view();

  expect(view.hiddenNames).toEqual(
    '.git/ broken/ ignored/ module/.git/ module/out.bin nested/.git/ nested/out.bin'.split(' '),
  );
  expect(view.fileNames).toEqual(expect.arrayContaining(['module/a.ts', 'nested/a.ts']));
});

test('a folder that is no repository hides secrets by name, and what a repository in it ignores', async () => {
  const world = worldOf(['dump.sql', '.env', 'app/a.ts', 'app/dump.sql'], { 'app/.gitignore': '*.sql' });
  world.initAt('app');

  expect((await world.view()).hiddenNames).toEqual(['.env', 'app/.git/', 'app/dump.sql']);
});

test('a subfolder keeps the rules above it, unless it is named and ignored as a whole', async () => {
  const world = worldOf(['app/a.ts', 'app/b.sql', 'only/c.sql', 'tmp/x/d.txt', 'tmp/x/.env', 'tmp/e.txt']);
  world.initRepo({ '.gitignore': '*.sql\ntmp/\n' });
  const hiddenIn = async (request) => (await world.view(request)).hiddenNames;

  expect(await hiddenIn({ cwd: world.at('app') })).toEqual(['app/b.sql']);
  expect(await hiddenIn({ cwd: world.at('only') })).toEqual(['only/c.sql']);
  expect(await hiddenIn({ cwd: world.at('tmp/x') })).toEqual(['tmp/x/.env']);
  expect(await hiddenIn({ readFolders: [world.at('tmp/x'), world.at('only')] })).toEqual([
    '.git/',
    'app/b.sql',
    'tmp/e.txt',
    'tmp/x/.env',
  ]);
});

test.skipIf(process.platform === 'darwin')('a hidden name that is not UTF-8 hides its folder', async () => {
  const world = worldOf(['open/a.ts', 'shut/a.ts', 'shut/b.pem']);
  const write = (name) =>
    writeFileSync(Buffer.concat([Buffer.from(world.at('/')), Buffer.from(name, 'latin1')]), '');
  write('open/caf\xe9.txt');
  write('shut/caf\xe9.pem');
  world.initRepo();

  const view = await world.view();

  expect(view.hiddenNames).toEqual(['.git/', 'shut/']);
  expect(view.fileNames).toEqual(['open/a.ts', 'open/caf\ufffd.txt']);
  write('caf\xe9.pem');
  await expect(world.view()).rejects.toThrow('not UTF-8');
});

test('nothing is shown when Git cannot say what it ignores', async () => {
  const world = worldOf(['a.ts']);
  world.initRepo();
  world.write('.git/index', 'not an index');

  await expect(world.view()).rejects.toThrow('git ls-files failed');
});

test("never_send holds in a worktree and in a clone that borrows the repository's objects", async () => {
  const world = worldOf(['a.ts', 'private/b.ts', 'deep/c.ts', 'deep/x.private']);
  world.initRepo();
  world.git('worktree', 'add', '../worktree');
  world.git('clone', '--shared', '../worktree', '../clone');
  const config = { never_send: [world.at('private'), world.at('**/*.private')] };

  for (const name of ['worktree', 'clone']) {
    const { fileNames } = await world.view({ cwd: join(world.root, name), ownCwd: true, config });
    expect(fileNames).toEqual([`../${name}/a.ts`, `../${name}/deep/c.ts`]);
  }
  for (const name of ['a.ts', 'private/b.ts']) world.write(`../copy/${name}`, 'text');
  const copy = await world.view({
    cwd: join(world.root, 'copy'),
    ownCwd: true,
    copyOf: world.project,
    config,
  });
  expect(copy.fileNames).toEqual(['../copy/a.ts']);
});

test('credentials that a variable has moved into the workspace are hidden, as is a pipe', async () => {
  const world = worldOf(['a.ts', 'cluster']);
  vi.stubEnv('KUBECONFIG', world.at('cluster'));
  execFileSync('mkfifo', [world.at('pipe')]);

  expect((await world.view()).hiddenNames).toEqual(['cluster', 'pipe']);
});

test('an edit run may create files wherever Git would see them, and may not write what runs code', async () => {
  const world = worldOf([
    'config/.env',
    'build/a.js',
    'app/.vscode/tasks.json',
    'shared/settings.json',
    'a.code-workspace',
  ]);
  mkdirSync(world.at('empty/deeper'), { recursive: true });
  symlinkSync('shared', world.at('.claude'));
  world.initRepo({ '.gitignore': '.env\nbuild\n' });

  const view = await world.view({ writes: true });

  expect(view.hiddenNames).toEqual(['.git/', 'build/', 'config/.env']);
  expect(['config/new.ts', 'empty/deeper/new.ts', 'new/key.pem'].every((path) => view.allows(path))).toBe(
    true,
  );
  const closed = ['.git', '.mcp.json', 'shared', 'app/.vscode', 'a.code-workspace'].map(world.at);
  expect(view.protectedPaths).toEqual(expect.arrayContaining(closed));
  expect((await world.view({ writes: true, trustWorkspace: true })).protectedPaths).toEqual([
    world.at('.git'),
  ]);
});

test('the home folder, what is above it and folders of credentials are no workspace', () => {
  const refused = [
    '.ssh',
    '.aws/sso',
    '.config/gcloud',
    '.codex',
    '.claude/projects',
    'old/.gnupg',
    'work/.git',
  ];
  const allowed = ['work', '.config/nvim', '.claude/plans', '.codex/worktrees/a', '.claude/plugins/mine'];
  const world = worldOf([...refused, ...allowed].map((name) => `../home/${name}/file`));
  world.initAt('../home/.claude/plugins/mine');
  const inHome = (name) => join(world.home, name);

  for (const folder of ['/', '/proc', world.root, world.home, world.state, ...refused.map(inHome)])
    expect(() => refuseWideWorkspace(folder), folder).toThrow('the workspace would be');
  for (const folder of allowed.map(inHome)) expect(() => refuseWideWorkspace(folder), folder).not.toThrow();
});
