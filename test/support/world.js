import { execFileSync, spawn } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { inject, onTestFinished } from 'vitest';

const GIT_IDENTITY = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];

/**
 * A scratch home, project and PATH with the stand-in as `agy`, removed when the test ends.
 * Under `test.concurrent`, pass the test context's own `onTestFinished`.
 */
export function createWorld(script = {}, onFinished = onTestFinished, { parent = tmpdir() } = {}) {
  const root = realpathSync(mkdtempSync(join(parent, 'agy-dispatch-world-')));
  const [home, state, project, bin, tmp] = ['home', 'state', 'project', 'bin', 'tmp'].map((name) =>
    join(root, name),
  );
  let scriptPath = join(root, 'script.json');
  const children = [];
  onFinished(async () => {
    // The stand-in and its sleepers end by themselves once the script is gone.
    for (const child of children) child.kill('SIGKILL');
    // A job's supervisor may still be writing, and only this form of rm lists the folder again when it retries.
    await rm(root, { recursive: true, force: true, maxRetries: 5 });
  });
  for (const folder of [home, state, project, bin, tmp]) mkdirSync(folder, { mode: 0o700 });
  installPrograms(bin);

  const world = {
    root,
    home,
    state,
    project,
    bin,
    cli: join(inject('plugin'), 'bin/agy-dispatch'),
    env: {
      PATH: `${bin}:${inject('systemPrograms')}`,
      HOME: home,
      TMPDIR: tmp,
      AGY_DISPATCH_HOME: state,
      AGY_NO_BACKOFF: '1',
      AGY_ADC_AUTH: 'true',
      STAND_IN_SCRIPT: scriptPath,
    },
    /** Replaces the script and starts its turns from the first. Recorded calls stay. */
    script(next) {
      rmSync(`${scriptPath}.claims`, { recursive: true, force: true });
      writeFileSync(`${scriptPath}.next`, JSON.stringify(next));
      renameSync(`${scriptPath}.next`, scriptPath);
    },
    /** Gives the world a sandbox. The stand-in's script moves to ~/.gemini, where a confined agy can reach it. */
    useSandbox(name = 'bubblewrap') {
      const program = { bubblewrap: 'bwrap', landlock: 'perl', seatbelt: 'sandbox-exec' }[name];
      if (existsSync(join(bin, program))) return world;
      const installed = process.env.PATH.split(':').map((folder) => join(folder, program));
      symlinkSync(installed.find(existsSync), join(bin, program));
      const moved = join(home, '.gemini/stand-in/script.json');
      mkdirSync(dirname(moved), { recursive: true });
      renameSync(scriptPath, moved);
      scriptPath = moved;
      world.env.STAND_IN_SCRIPT = moved;
      return world;
    },

    /** `env` adds to the world's, and `undefined` unsets. `input: null` leaves stdin open. */
    start(args, { input = '', env, cwd = project, program = world.cli } = {}) {
      const child = spawn(program, args, { cwd, env: { ...world.env, ...env } });
      children.push(child);
      // A program that refuses its arguments never reads its input.
      child.stdin.on('error', () => {});
      if (input !== null) child.stdin.end(input);
      return { child, done: collect(child) };
    },
    run: (args, options) => world.start(args, options).done,
    calls: () => readCalls(scriptPath, 'turn'),
    probes: () => readCalls(scriptPath, 'probe'),
    write(name, content) {
      const path = resolve(project, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return path;
    },
    git: (...args) =>
      execFileSync('git', [...GIT_IDENTITY, ...args], {
        cwd: project,
        env: world.env,
        encoding: 'utf8',
        stdio: 'pipe',
      }),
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

export const shellWords = (words) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');

/** The shell answers the version probe for a script that does not care about it, which spares each world a Node. */
const QUICK_VERSION = `if [ "$*" = --version ] && { grep -qsE '"(version|probes)"' "$STAND_IN_SCRIPT"; [ $? = 1 ]; }; then
  echo '{"kind":"probe","argv":["--version"],"route":null}' >>"$STAND_IN_SCRIPT.calls"
  echo 1.5.18
  exit
fi`;

function installPrograms(bin) {
  const command = shellWords([process.execPath, join(inject('plugin'), 'lib/stand-in-agy.cjs')]);
  writeFileSync(join(bin, 'agy'), `#!/bin/sh\n${QUICK_VERSION}\nexec ${command} "$@"\n`, { mode: 0o755 });
  symlinkSync(process.execPath, join(bin, 'node'));
}

export function collect(child) {
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output)) {
    child[name].setEncoding('utf8').on('data', (chunk) => {
      output[name] += chunk;
    });
  }
  // Inherited, so that printing or comparing an outcome does not parse it.
  const lazy = {
    get json() {
      return JSON.parse(output.stdout);
    },
  };
  return new Promise((settle, reject) => {
    child.on('error', reject);
    child.on('close', (code, signal) => settle(Object.assign(Object.create(lazy), { code, signal }, output)));
  });
}

export function readCalls(scriptPath, kind) {
  const path = `${scriptPath}.calls`;
  // What follows the last newline is still being written.
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line)).filter((call) => call.kind === kind);
}
