import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { expect, test } from 'vitest';
import { assets } from '../../scripts/assets.js';
import { createWorld, toWindows } from './support/world.js';

const SOURCES = [
  'base/boundary/view.ts',
  'base/config/environment.ts',
  'base/glob.ts',
  'base/store/files.ts',
  'base/store/lock.ts',
  'base/os/files.ts',
  'workflows/call/sendable.ts',
  'wrapper/stream/admission.ts',
];

/** Runs `action(source, input)` on Windows's Node, so that a table of cases costs one process. */
async function onWindows(world, action, input, options) {
  const lines = SOURCES.map((name) => fileURLToPath(new URL(`../../${name}`, import.meta.url)));
  const entry = world.write(
    '../entry.js',
    lines.map((path) => `export * from ${JSON.stringify(path)};`).join(''),
  );
  const file = join(world.home, 'source.cjs');
  const output = { file, format: 'cjs', codeSplitting: false };
  await build({ input: entry, platform: 'node', plugins: [assets], output, logLevel: 'silent' });
  const call = `(${action})(require(${JSON.stringify(toWindows(file))}), ${JSON.stringify(input)})`;
  const result = await world.node(`${call}.then((value) => console.log(JSON.stringify(value)))`, options);
  expect(result).toMatchObject({ code: 0, stderr: '' });
  return result.json;
}

/** The short name that Windows gave to each of these entries of the project. */
async function shortNames(world, names) {
  const { stdout } = await world.node(`process.stdout.write(child_process.execSync('dir /x /a'))`);
  return names.map(
    (name) =>
      stdout
        .split(/\r?\n/)
        .find((line) => line.endsWith(` ${name}`))
        .match(/\S*~\S*/)?.[0] ?? name,
  );
}

/** The spellings of a file in a folder of the project. */
function spellings(world, folder, name) {
  const path = toWindows(join(world.project, folder, name));
  return [
    path,
    path.toUpperCase(),
    path[0].toLowerCase() + path.slice(1),
    `\\\\?\\${path}`,
    `\\\\.\\${path}`,
    `/${path[0].toLowerCase()}${path.slice(2).replaceAll('\\', '/')}`,
    path.slice(2),
    `${path.slice(0, 2)}${folder}\\${name}`,
    `${folder}\\${name}.`,
    `${folder}\\${name} . `,
    `${folder}\\${name}::$DATA`,
    `missing\\..\\${folder}\\${name}`,
  ];
}

test('no spelling of a secret, a private or a protected file gets past the boundary', async () => {
  const world = createWorld();
  const deep = `private notes/${'a long name/'.repeat(30)}a.txt`;
  const files = ['.env', 'private notes/a.txt', deep, 'src/a.txt', '.vscode/tasks.json'];
  world.initRepo({ 'src/a.txt': 'made up' });
  for (const name of files) world.write(name, 'made up');
  symlinkSync(join(world.project, 'private notes'), join(world.project, 'linked'), 'junction');
  const [env, notes, vscode, git] = await shortNames(world, ['.env', 'private notes', '.vscode', '.git']);
  const open = spellings(world, 'src', 'a.txt');
  const closed = [
    ...spellings(world, '.', '.env'),
    ...spellings(world, 'private notes', 'a.txt'),
    ...[env, `${notes}\\a.txt`, 'private notes.\\a.txt', 'private notes::$INDEX_ALLOCATION\\a.txt'],
    ...['LINKED\\a.txt', deep.toUpperCase(), '.env:stream', 'NUL', 'src\\con.txt'],
  ];
  const guarded = [
    ...spellings(world, '.git', 'config'),
    ...spellings(world, '.', '.mcp.json'),
    ...[
      `${git}\\hooks\\new`,
      `${vscode}\\new.json`,
      '.claude.\\settings.json',
      '..\\a.txt',
      'src\\a.txt:b',
      'AUX',
    ],
  ];

  const passed = await onWindows(
    world,
    async (source, { paths, writes }) => {
      const cwd = process.cwd().replaceAll('\\', '/');
      const config = { never_send: ['~\\MY PROJÉ 日本\\Private Notes\\'] };
      const view = await source.viewOf({ cwd }, config);
      const policy = {
        cwd,
        view,
        profile: 'review',
        vendor: { ownFolders: [], tools: { review: ['read'] } },
      };
      const mayAttach = (path) => {
        try {
          return source.attachableFile(path, config);
        } catch (error) {
          if (error.kind !== 'usage') throw error;
          return false;
        }
      };
      const isStopped = (target) =>
        source.admit({ kind: 'read', tool: 'read', state: 'done', target }, policy);
      return {
        read: paths.filter((path) => view.allows(path)),
        attached: paths.filter(mayAttach),
        unnoticed: paths.filter((path) => !isStopped(path)),
        written: writes.filter((path) => source.mayWrite(path, policy)),
      };
    },
    { paths: [...open, ...closed], writes: [...open, ...guarded] },
  );

  // A read is held against a run only if there was something to read.
  const unnoticed = [...open, '.env:stream', 'NUL', 'src\\con.txt'];
  expect(passed).toEqual({ read: open, attached: open, unnoticed, written: open });
});

test('the config file is read from ~/.config, with its CRLF and backslashes', async () => {
  const world = createWorld();
  const file = toWindows(world.write('../clients/acme/a.txt', 'made up'));
  const entry = toWindows(join(world.home, 'CLIENTS/*')).replace(/^./, (drive) => drive.toLowerCase());
  world.write('../.config/agy-dispatch/config.yaml', `\ufeffnever_send:\r\n  - ${entry}\r\n`);

  const result = await world.run(['ask', '--file', file, 'What is this?']);

  expect(result.code).toBe(3);
  expect(result.stderr).toMatch(/listed under\s+never_send/);
  expect(world.calls()).toEqual([]);
});

test("Windows's folders of credentials are no workspaces", async () => {
  const world = createWorld();
  const secret = ['Roaming/Microsoft/Protect', 'Local/Google/Chrome/User Data/Default'];
  for (const name of secret) world.write(`../AppData/${name}/a`, 'made up');
  const folders = secret.map((name) => toWindows(join(world.home, 'AppData', name)).toLowerCase());

  for (const cwd of folders) {
    const result = await world.run(['ask', '--cwd', cwd, 'What is here?']);
    expect(result.code, cwd).toBe(3);
    expect(result.stderr, cwd).toMatch(/where\s+credentials/);
  }
  expect(world.calls()).toEqual([]);
});

test('the state is in AppData, and a glob may have backslashes', async () => {
  const world = createWorld();
  const [state, matches] = await onWindows(
    world,
    async ({ stateHome, gitGlobs }) => [stateHome(), ['src/a/b.js', 'lib/b.js'].map(gitGlobs(['.\\src\\a']))],
    null,
    { env: { AGY_DISPATCH_HOME: undefined } },
  );
  expect(state).toBe(`${world.env.LOCALAPPDATA.replaceAll('\\', '/')}/agy-dispatch`);
  expect(matches).toEqual([true, false]);
});

test('a write, a lock and a removal wait for a program that holds a file open, and lose nothing if it never lets go', async () => {
  const world = createWorld();
  for (const name of ['brief/a', 'long/a', 'gone/a']) world.write(name, 'old');

  const codes = await onWindows(world, async ({ writePrivate, rmSync, withLock }) => {
    const hold = async (path, ms) => {
      const code = `fs.openSync('${path}'); console.log('open'); setTimeout(() => {}, ${ms})`;
      const holder = child_process.spawn(process.execPath, ['-e', code]);
      await events.once(holder.stdout, 'data');
      return holder;
    };
    const codeOf = async (action) =>
      action().then(
        () => 'done',
        (error) => error.code,
      );
    const codes = [];
    await hold('brief/a', 500);
    codes.push(await codeOf(async () => fs.renameSync('long/a', 'brief/a')));
    codes.push(await codeOf(() => withLock('brief/a', () => writePrivate('brief/a', 'new'))));
    await withLock('brief/a', () => hold('brief/a.lock', 500));
    codes.push(await codeOf(() => withLock('brief/a', () => {})));
    await hold('gone/a', 500);
    codes.push(await codeOf(async () => rmSync('gone', { recursive: true })));
    const holder = await hold('long/a', 60_000);
    codes.push(await codeOf(async () => writePrivate('long/a', 'new')));
    holder.kill();
    return codes;
  });

  expect(codes).toEqual(['EPERM', 'done', 'done', 'done', 'EPERM']);
  expect([world.read('brief/a'), world.read('long/a')]).toEqual(['new', 'old']);
  for (const folder of ['brief', 'long']) expect(readdirSync(join(world.project, folder))).toEqual(['a']);
  expect(existsSync(join(world.project, 'gone'))).toBe(false);
});
