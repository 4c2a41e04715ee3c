import { execFileSync, spawn } from 'node:child_process';
import {
  cpSync,
  createWriteStream,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFile,
  writeFileSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inject, onTestFinished, vi } from 'vitest';
import { collect, readCalls } from '../../support/world.js';
import { GIT, inDebian, NODE, SYSTEM_ENV, toWindows, UNDER_WINE } from './machine.js';

export { CMD, fromWindows, GIT, NODE, toWindows, UNDER_WINE } from './machine.js';
export { writeShims } from './shims.js';

const RELAY = toWindows(fileURLToPath(new URL('relay.cjs', import.meta.url)));
const GIT_CONFIG = '[user]\nname = Test\nemail = test@example.invalid\n';

/** Each character that cmd.exe or a program's own parser could take for something else. */
export const AWKWARD = 'Say "a b" & echo %PATH% ^& 100% !x! | <ü> \\"c\\\\" \'d\' 日本語\\';

/**
 * A scratch Windows profile and project, with spaces and non-ASCII letters in their paths and the stand-in as `agy.cmd`.
 * The world's paths are the tests' own: pass one to a Windows program through `toWindows`.
 */
export function createWorld(script = {}, onFinished = onTestFinished) {
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), 'agy-win-')));
  const home = join(root, 'Zoë Müller');
  const [project, state, bin, tmp] = [
    'my projé 日本',
    'state',
    'AppData/Roaming/npm',
    'AppData/Local/Temp',
  ].map((name) => join(home, name));
  const scriptPath = join(root, 'script.json');
  const children = [];
  onFinished(async () => {
    for (const child of children) child.kill('SIGKILL');
    await rm(root, { recursive: true, force: true, maxRetries: 10 });
  });
  for (const folder of [project, state, tmp]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  cpSync(inject('npmPrefix'), bin, { recursive: true });
  writeFileSync(join(home, '.gitconfig'), GIT_CONFIG);

  const world = {
    root,
    home,
    state,
    project,
    bin,
    plugin: inject('plugin'),
    cli: join(inject('plugin'), 'bin/agy-dispatch'),
    env: {
      ...SYSTEM_ENV,
      Path: `${toWindows(bin)};${SYSTEM_ENV.Path}`,
      USERPROFILE: toWindows(home),
      HOMEDRIVE: toWindows(home).slice(0, 2),
      HOMEPATH: toWindows(home).slice(2),
      APPDATA: toWindows(join(home, 'AppData/Roaming')),
      LOCALAPPDATA: toWindows(join(home, 'AppData/Local')),
      TEMP: toWindows(tmp),
      TMP: toWindows(tmp),
      AGY_DISPATCH_HOME: toWindows(state),
      AGY_NO_BACKOFF: '1',
      AGY_ADC_AUTH: 'true',
      STAND_IN_SCRIPT: toWindows(scriptPath),
    },
    /** Replaces the script and starts its turns from the first. Recorded calls stay. */
    script(next) {
      rmSync(`${scriptPath}.claims`, { recursive: true, force: true });
      writeFileSync(scriptPath, JSON.stringify(next));
    },

    /**
     * Starts the product, or else `program`. `env` adds to the world's, and `undefined` unsets. `input: null` leaves
     * stdin open, and `verbatim` hands the arguments over unquoted, as cmd.exe wants them.
     * `pid()` gives Windows's id of the process, and `kill()` ends that one process as the Task Manager does.
     */
    start(args, { input = '', env, cwd = project, program, verbatim = false } = {}) {
      const file = toWindows(program ?? NODE);
      const words = program ? args : [toWindows(world.cli), ...args];
      const options = {
        cwd: toWindows(cwd),
        env: { ...world.env, ...env },
        windowsVerbatimArguments: verbatim,
      };
      const { child, pid } = launch(join(root, `order-${children.length}.json`), file, words, options);
      children.push(child);
      child.stdin.on('error', () => {});
      if (input !== null) child.stdin.end(input);
      const kill = async () => world.node(`process.kill(${await pid()})`);
      return { child, done: collect(child), pid, kill };
    },
    run: (args, options) => world.start(args, options).done,
    /** Runs CommonJS text in Windows's Node. */
    node: (code, options) => world.run(['-e', code], { ...options, program: NODE }),
    /** Those of these Windows process ids that are running. */
    async alive(pids) {
      const runs = '(pid) => { try { return process.kill(pid, 0); } catch { return false; } }';
      return (await world.node(`console.log(JSON.stringify(${JSON.stringify(pids)}.filter(${runs})))`)).json;
    },
    calls: () => readCalls(scriptPath, 'turn'),
    probes: () => readCalls(scriptPath, 'probe'),
    write(name, content) {
      const path = resolve(project, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return path;
    },
    read: (name) => readFileSync(resolve(project, name), 'utf8'),
    git(...args) {
      const options = { encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] };
      if (!UNDER_WINE) return execFileSync(GIT, args, { ...options, cwd: project, env: world.env });
      // Git crashes under Wine when its output is a Unix pipe.
      const toFiles = '"$@" >"$0.out" 2>"$0.err"; code=$?; cat "$0.out"; cat "$0.err" >&2; exit $code';
      const words = [GIT, '-c', `include.path=${toWindows(join(home, '.gitconfig'))}`, ...args];
      const command = ['bwrap', ...inDebian('wine64', words, project)];
      return execFileSync('sh', ['-c', toFiles, join(root, 'git'), ...command], options);
    },
    initRepo(files = {}) {
      for (const [name, content] of Object.entries(files)) world.write(name, content);
      world.git('init', '--initial-branch=main');
      world.git('add', '--all');
      world.git('commit', '--allow-empty', '--message=Start');
    },
  };
  world.script(script);
  return world;
}

function launch(order, file, args, options) {
  if (!UNDER_WINE) {
    const child = spawn(file, args, options);
    return { child, pid: async () => child.pid };
  }
  writeFileSync(order, JSON.stringify({ file, args, options }));
  const fd = openSync(`${order}.input`, 'w');
  const child = spawn('bwrap', ['--die-with-parent', ...inDebian('wine64', [NODE, RELAY, toWindows(order)])]);
  child.stdin = createWriteStream('', { fd }).on('finish', () => writeFile(`${order}.ended`, '', () => {}));
  // Wine hands the relay's Unix pipes down to a detached process, which would keep them open. The relay ends only after
  // Windows's pipes have closed, and one more turn of the event loop reads all that it wrote.
  const release = () => {
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  };
  child.on('exit', () => setTimeout(setImmediate, 50, release));
  const written = () => existsSync(`${order}.pid`) && Number(readFileSync(`${order}.pid`, 'utf8'));
  return { child, pid: () => vi.waitUntil(written, { timeout: 60_000 }) };
}
