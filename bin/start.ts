// Starts the bundle, and keeps V8's compiled code for each of its files, which saves a call a quarter of its time.
// The cache lies beside the bundle and nowhere else, so whoever can write it could as well have changed the program.
import { accessSync, constants, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';

const CACHE = `${__dirname}/.cache`;
const MAX_USES_CHARS = 4000;
/** The command and the names of its flags, which decide what code runs. */
const names = process.argv.slice(2).filter((word, at) => (at ? /^--[a-z-]+$/ : /^[a-z-]+$/).test(word));
/** A user's text may look like a flag, and anybody may read the cache, so it holds only a short checksum. */
const USE = `[${[...names.join()].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 999_983, 0)}]`;
const unsaved: ((exitCode: number) => void)[] = [];

// V8 compiles a function when it first runs, so a cache is taken once the command has done its work. It is taken
// again when another use first succeeds, or it would only ever hold what the very first command needed.
process.once('exit', (exitCode) => {
  for (const renew of unsaved) orNothing(() => renew(exitCode));
});
load('./main.cjs');

/** The `require` of the bundle's own files. */
function load(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  const filename = __dirname + name.slice(1);
  const known = require.cache[filename];
  if (known) return known.exports;
  const source = readFileSync(filename);
  // Code from a cache cannot import an ES module.
  if (source.includes('import(')) return require(filename);

  const module = { exports: {}, filename, loaded: true };
  require.cache[filename] = module as NodeJS.Module;
  compile(filename, source).runInThisContext()(module.exports, load, module, filename, __dirname);
  return module.exports;
}

function compile(filename: string, source: Buffer): Script {
  const code = `(function (exports, require, module, __filename, __dirname) {${source}\n})`;
  const path = `${CACHE}${filename.slice(__dirname.length)}.${process.version}-${process.arch}`;
  // V8 compares only the length of the source, so a cache starts with all of it. The file's identity is there too,
  // so that a cache which came with a download or a checkout is never run.
  const { ino, ctimeMs } = statSync(filename);
  const identity = Buffer.from(`${ino} ${ctimeMs} ${source.length}\n`);
  const saved = orNothing(() => readFileSync(path));
  const rest = after(source, after(identity, saved));
  const start = (rest?.indexOf('\n') ?? 0) + 1;
  const script = new Script(code, { filename, cachedData: rest?.subarray(start) });
  const uses = script.cachedDataRejected ? undefined : rest?.toString('latin1', 0, start);
  unsaved.push((exitCode) => {
    const isNew = exitCode === 0 && !uses?.includes(USE);
    if (!uses || (isNew && uses.length < MAX_USES_CHARS))
      save(path, [identity, source, Buffer.from((isNew ? USE : '') + (uses || '\n'))], script);
  });
  return script;
}

/** What follows `start` in `bytes`, if they begin with it. */
function after(start: Buffer, bytes?: Buffer): Buffer | undefined {
  return bytes?.subarray(0, start.length).equals(start) ? bytes.subarray(start.length) : undefined;
}

function save(path: string, stamp: Buffer[], script: Script): void {
  mkdirSync(CACHE, { recursive: true, mode: 0o755 });
  accessSync(CACHE, constants.W_OK);
  writeFileSync(`${CACHE}/.gitignore`, '*\n');
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, Buffer.concat([...stamp, script.createCachedData()]), {
    mode: 0o644,
    flag: 'wx',
    flush: true,
  });
  renameSync(draft, path);
}

/** A cache that cannot be read or written only costs time. */
function orNothing<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
