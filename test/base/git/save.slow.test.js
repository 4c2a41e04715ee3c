import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { saveTree, saveUncommitted } from '../../../base/git/save.ts';
import { createWorld } from '../../support/world.js';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

function setUp(files) {
  const world = createWorld();
  for (const name of ['HOME', 'AGY_DISPATCH_HOME']) vi.stubEnv(name, world.env[name]);
  if (files) world.initRepo(files);
  return Object.assign(world, {
    read: (name) => readFileSync(join(world.project, name), 'utf8'),
    save: (folder = '.') => saveUncommitted(join(world.project, folder), 'a test'),
    refs: () =>
      world.git('for-each-ref', '--format=%(refname)', 'refs/agy-dispatch').split('\n').slice(0, -1),
    follow(advice) {
      for (const [, command] of advice.matchAll(/`([^`]+)`/g))
        execFileSync('sh', ['-c', command], { cwd: '/', env: world.env, stdio: 'pipe' });
    },
  });
}

test('a clean tree, a deleted file and a secret file give no save', async () => {
  const world = setUp({ 'a.txt': 'a', 'secrets.yaml': 'a', '.gitignore': '.env\nnode_modules\n' });
  for (const name of ['.env', 'secrets.yaml', 'deploy.pem', '.aws/config', 'node_modules/x/index.js'])
    world.write(name, 'b');
  rmSync(join(world.project, 'a.txt'));
  expect(await world.save()).toBeUndefined();
  expect(world.refs()).toEqual([]);
});

test('staged, unstaged and untracked work comes back, and the save touches nothing', async () => {
  const world = setUp({ 'a.txt': 'old', 'clean.txt': 'old' });
  world.write('a.txt', 'staged');
  world.git('add', 'a.txt');
  const files = { 'a.txt': 'unstaged', "it's [id].txt": 'quoted', 'new/é.txt': 'new' };
  for (const [name, text] of Object.entries(files)) world.write(name, text);
  for (const hook of ['reference-transaction', 'post-index-change'])
    chmodSync(world.write(`.git/hooks/${hook}`, `#!/bin/sh\n: > ${world.root}/hooked\n`), 0o755);
  const index = readFileSync(join(world.project, '.git/index'));

  const saved = await world.save();
  expect((await world.save()).ref).toBe(saved.ref);
  expect(readFileSync(join(world.project, '.git/index'))).toEqual(index);
  expect(existsSync(join(world.root, 'hooked'))).toBe(false);
  expect(world.refs()).toEqual([saved.ref]);
  expect(saved.adviceOnChanged()).toBe('');

  for (const name of [...Object.keys(files), 'clean.txt']) world.write(name, 'overwritten');
  world.follow(saved.adviceOnChanged());
  for (const [name, text] of Object.entries(files)) expect(world.read(name)).toBe(text);
  expect(world.read('clean.txt')).toBe('overwritten');
  world.follow(saved.advice);
  expect(world.read('a.txt')).toBe('staged');
});

const PLACES = {
  'a folder that is no repository': () => {},
  'an unborn branch': (world) => world.git('init'),
  'an ignored file': (world) => world.initRepo({ '.gitignore': '*.txt\n' }),
  'an ignored folder': (world) => world.initRepo({ '.gitignore': 'sub/\n' }),
  'a repository inside another': (world) => {
    world.initRepo();
    world.git('init', 'sub');
  },
  'a file that Git is told to overlook': (world) => {
    world.initRepo({ 'sub/work.txt': 'old' });
    world.git('update-index', '--skip-worktree', 'sub/work.txt');
  },
  'a conflict': (world) => {
    world.initRepo({ 'sub/work.txt': 'old' });
    for (const branch of ['one', 'two']) {
      world.git('switch', '--create', branch, 'main');
      world.write('sub/work.txt', branch);
      world.git('commit', '--all', '--message', branch);
    }
    expect(() => world.git('merge', 'one')).toThrow();
  },
};

test.for(Object.keys(PLACES).flatMap((place) => ['.', 'sub'].map((folder) => [place, folder])))(
  'work comes back in %s, saved from %s',
  async ([place, folder]) => {
    const world = setUp();
    PLACES[place](world);
    world.write('sub/work.txt', 'mine\r\n');
    const saved = await world.save(folder);
    rmSync(join(world.project, 'sub/work.txt'));
    world.follow(saved.adviceOnChanged());
    expect(world.read('sub/work.txt')).toBe('mine\r\n');
  },
);

test('an ignored file stays out of the repository, where a push could publish it', async () => {
  const world = setUp({ '.gitignore': 'dump.sql\n' });
  world.write('dump.sql', 'rows');
  expect(await world.save()).toBeDefined();
  expect(world.refs()).toEqual([]);
});

test('a name that is not UTF-8 is saved', { skip: process.platform !== 'linux' }, async () => {
  const world = setUp({});
  const path = Buffer.concat([Buffer.from(`${world.project}/`), Buffer.from([0xe9])]);
  writeFileSync(path, 'mine');
  const saved = await world.save();
  rmSync(path);
  world.follow(saved.adviceOnChanged());
  expect(readFileSync(path, 'utf8')).toBe('mine');
});

test('more than can be saved is refused, naming the largest file', async () => {
  const world = setUp({});
  truncateSync(world.write('disk.img', ''), 2 ** 31);
  await expect(world.save()).rejects.toThrow('the largest is disk.img');
});

test('a save expires after 90 days, unless it is among the ten newest or was made again', async () => {
  const world = setUp({});
  vi.useFakeTimers({ toFake: ['Date'] });
  const saveOn = async (day, text) => {
    vi.setSystemTime(Date.UTC(2020, 0, day));
    world.write('a.txt', text);
    return (await world.save()).ref;
  };
  const refs = [];
  for (let day = 1; day <= 12; day++) refs.push(await saveOn(day, `day ${day}`));
  expect(world.refs()).toHaveLength(12);
  await saveOn(200, 'day 1');
  expect(world.refs()).toEqual([refs[0], ...refs.slice(3)].sort());
});

test('a tree is saved with its commits, unless a branch has it all', async () => {
  const world = setUp({ 'a.txt': 'old' });
  const save = () => {
    const [tree, commit] = world.git('rev-parse', 'HEAD^{tree}', 'HEAD').split('\n');
    return saveTree({ root: world.project }, tree, [commit], 'a test');
  };
  expect(await save()).toBeUndefined();
  world.git('switch', '--detach');
  world.write('a.txt', 'mine');
  world.git('commit', '--all', '--message=By hand');
  const { ref, advice } = await save();
  world.git('switch', 'main');
  world.follow(advice);
  expect(world.read(`../project-saved-${ref.split('/').at(-1)}/a.txt`)).toBe('mine');
});
