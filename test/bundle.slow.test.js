import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, inject, test } from 'vitest';
import { findVersionFault } from '../scripts/version.js';
import { createWorld } from './support/world.js';

const LIB = join(inject('plugin'), 'lib');
/** Each file of lib/, with the paths of the modules that the bundler put in it. */
const CONTENTS = inject('bundleContents');
const HEAVY = ['zod', 'ajv', 'yaml', 'yargs', '@modelcontextprotocol/server'];
const packageOf = (path) => path.match(/^.*node_modules\/((?:@[^/]+\/)?[^/]+)/)?.[1];
const packagesIn = (files) => [
  ...new Set(files.flatMap((file) => CONTENTS[file].flatMap((path) => packageOf(path) ?? []))),
];
const readLib = (name) => readFileSync(join(LIB, name), 'utf8');

describe('the bundle', () => {
  // Text is searched, since a second copy may come from another path, such as a package's CommonJS build.
  test.each([
    ['zod', 'Encountered Promise during synchronous parse'],
    ['ajv', '"schema is invalid: "'],
    ['yaml', 'Document with errors cannot be'],
  ])('holds %s once', (_, text) => {
    const copies = Object.keys(CONTENTS).flatMap((file) =>
      readLib(file)
        .split(text)
        .slice(1)
        .map(() => file),
    );
    expect(copies).toHaveLength(1);
  });

  test('comes with the licence of each package in it', () => {
    const packages = packagesIn(Object.keys(CONTENTS));
    const licences = readLib('../THIRD-PARTY-LICENSES.txt');

    expect(packages).toEqual(expect.arrayContaining(HEAVY));
    expect(packages.filter((name) => !licences.includes(`\n== ${name} `))).toEqual([]);
  });
});

describe('what a command loads', () => {
  const SPY = `process.on('exit', () => require('fs').writeFileSync(__filename + '.json',
    JSON.stringify({ paths: Object.keys(require.cache), builtIns: process.moduleLoadList })));`;
  const CRYPTO = 'NativeModule crypto';
  const ESM_LOADER = 'NativeModule internal/modules/esm/module_job';

  async function loadedBy(args, world = createWorld(), input = '') {
    const spy = world.write('../spy.cjs', SPY);
    const { stderr, code } = await world.run(['-r', spy, world.cli, ...args], {
      program: process.execPath,
      input,
    });
    const { paths, builtIns } = JSON.parse(readFileSync(`${spy}.json`, 'utf8'));
    const files = paths.filter((path) => dirname(path) === LIB).map((path) => basename(path));
    return { code, stderr, files: files.sort(), packages: packagesIn(files), builtIns };
  }

  test.each(['call', 'ask'])('a plain %s loads five files and nothing heavy', async (command) => {
    const world = createWorld();
    // The first call of a day looks for a sandbox.
    await world.run([command, '--prompt', 'Hello']);
    const { code, stderr, files, packages, builtIns } = await loadedBy([command, '--prompt', 'Hello'], world);

    expect(code, stderr).toBe(0);
    expect(packages.filter((name) => HEAVY.includes(name))).toEqual([]);
    expect(builtIns.filter((name) => name === CRYPTO || name === ESM_LOADER)).toEqual([]);
    expect(files).toEqual([
      'every-command.cjs',
      'main.cjs',
      'plain-call.cjs',
      'rolldown-runtime.cjs',
      'start.cjs',
    ]);
  });

  test.each(['session-start', 'stop'])(
    'hook %s with nothing to do loads only what every command does',
    async (hook) => {
      const world = createWorld();
      const input = '{"session_id":"one"}';
      world.write(join(world.home, '.config/agy-dispatch/config.yaml'), 'hooks: {review_on_stop: false}');
      await world.run(['hook', hook], { input });
      const { stderr, files, packages } = await loadedBy(['hook', hook], world, input);

      expect(stderr).toBe('');
      expect(packages.filter((name) => HEAVY.includes(name))).toEqual([]);
      expect(files.filter((name) => name !== 'rolldown-runtime.cjs')).toEqual([
        'every-command.cjs',
        'main.cjs',
        'start.cjs',
      ]);
    },
  );

  test('--version loads none of the call', async () => {
    const { files } = await loadedBy(['--version']);

    expect(files).toContain('every-command.cjs');
    expect(files).not.toContain('plain-call.cjs');
  });

  test("a user's ES module is really imported, and the spy sees what that loads", async () => {
    const world = createWorld();
    const zod = new URL('../node_modules/zod/index.js', import.meta.url);
    const source = `import 'node:crypto'; export const reply = (await import('${zod}')).object({});`;
    const schema = `${world.write('schema.mjs', source)}:reply`;
    const { packages, builtIns } = await loadedBy(['call', '--prompt', 'Hello', '--schema', schema], world);

    expect(world.calls()).not.toEqual([]);
    expect(packages).toContain('zod');
    expect(builtIns).toEqual(expect.arrayContaining([CRYPTO, ESM_LOADER]));
  });
});

describe('the code cache', () => {
  /** A copy of the real start.cjs, before a program that prints one word. */
  function install(world, name) {
    const lib = join(world.root, name);
    cpSync(join(LIB, 'start.cjs'), join(lib, 'start.cjs'));
    const cache = join(lib, '.cache');
    return {
      cache,
      write: (word) => writeFileSync(join(lib, 'main.cjs'), `console.log('${word}');`),
      run: async (...args) =>
        (await world.run([join(lib, 'start.cjs'), ...args], { program: process.execPath })).stdout.trim(),
      file: () =>
        join(
          cache,
          readdirSync(cache).find((entry) => entry.startsWith('main.cjs')),
        ),
    };
  }

  test('is written once, and is not used after an edit of the same length', async () => {
    const program = install(createWorld(), 'lib');
    program.write('first');
    expect(await program.run()).toBe('first');
    const { ino } = statSync(program.file());
    expect([await program.run(), statSync(program.file()).ino]).toEqual(['first', ino]);
    program.write('later');
    expect(await program.run()).toBe('later');
  });

  test('is taken again once for each new command, and holds none of its text', async () => {
    const program = install(createWorld(), 'lib');
    program.write('first');
    const after = async (...args) => (await program.run(...args)) && readFileSync(program.file(), 'latin1');
    const [doctor, ask] = [await after('doctor'), await after('ask', '--', '--my-question')];
    expect([ask === doctor, ask.includes('my-question')]).toEqual([false, false]);
    expect([await after('doctor'), await after('ask', 'why', '--my-question')]).toEqual([ask, ask]);
  });

  test('is not run if it was made elsewhere, even behind the right source', async () => {
    const world = createWorld();
    const [theirs, ours] = [install(world, 'theirs'), install(world, 'ours')];
    theirs.write('wrong');
    await theirs.run();
    ours.write('right');
    cpSync(theirs.cache, ours.cache, { recursive: true });
    writeFileSync(ours.file(), readFileSync(ours.file(), 'latin1').replace('wrong', 'right'), 'latin1');
    expect(await ours.run()).toBe('right');
  });

  test('only costs time if it is cut short or cannot be written', async () => {
    const program = install(createWorld(), 'lib');
    program.write('first');
    await program.run();
    writeFileSync(program.file(), readFileSync(program.file()).subarray(0, -100));
    expect(await program.run()).toBe('first');
    rmSync(program.cache, { recursive: true });
    writeFileSync(program.cache, '');
    expect(await program.run()).toBe('first');
  });

  test('serves every file of a plain call', () => {
    for (const name of ['every-command.cjs', 'plain-call.cjs'])
      expect(readLib(name)).not.toContain('import(');
  });
});

describe('a version names one build', () => {
  function released() {
    const world = createWorld();
    const build = (version, code) => {
      world.write('plugin/.claude-plugin/plugin.json', JSON.stringify({ version }));
      world.write('plugin/lib/main.cjs', code);
    };
    const commit = () => world.git('commit', '--all', '--allow-empty', '--message=Change');
    build('1.0.0', 'first');
    world.initRepo({ 'source.ts': 'first' });
    return { ...world, build, commit, fault: () => findVersionFault(world.project) };
  }

  test('the source may change, and so may a plugin with a new version', () => {
    const { write, build, commit, fault } = released();
    write('source.ts', 'second');
    commit();
    expect(fault()).toBeUndefined();
    build('1.0.1', 'second');
    expect(fault()).toBeUndefined();
    commit();
    expect(fault()).toBeUndefined();
  });

  test.each([
    ['edited', 'plugin/lib/main.cjs', (path) => writeFileSync(path, 'second')],
    ['added', 'plugin/lib/new.cjs', (path) => writeFileSync(path, 'new')],
    ['removed', 'plugin/lib/main.cjs', (path) => rmSync(path)],
  ])('a file that is %s under the same version is named, committed or not', (_, path, change) => {
    const { project, git, commit, fault } = released();
    change(join(project, path));
    expect(fault()).toContain(path);
    git('add', '--all');
    commit();
    expect(fault()).toContain(path);
  });

  test('an earlier version cannot be used again', () => {
    const { build, commit, fault } = released();
    build('1.0.1', 'second');
    commit();
    build('1.0.0', 'second');
    commit();
    expect(fault()).toContain('built version 1.0.0');
  });

  test('a version that a merge first carried counts', () => {
    const { git, build, commit, fault } = released();
    git('switch', '--create', 'side');
    commit();
    git('switch', 'main');
    git('merge', '--no-ff', '--no-commit', 'side');
    build('1.1.0', 'merged');
    commit();
    expect(fault()).toBeUndefined();
    build('1.1.0', 'later');
    expect(fault()).toContain('built version 1.1.0');
  });

  test('a shallow clone fails, since it hides the first build', () => {
    const { root, project, git, build, commit } = released();
    build('1.0.0', 'second');
    commit();
    git('clone', '--depth=1', pathToFileURL(project).href, join(root, 'shallow'));
    expect(findVersionFault(join(root, 'shallow'))).toContain('git fetch --unshallow');
  });
});
