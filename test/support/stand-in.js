import * as childProcess from 'node:child_process';
import { EventEmitter } from 'node:events';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import * as path from 'node:path';
import { Readable } from 'node:stream';
import * as timers from 'node:timers/promises';
import { compileFunction } from 'node:vm';
import { inject, onTestFinished } from 'vitest';
import { signalExit, supervise } from '../../base/os/processes/supervise.ts';

const GRACE_MS = 1500;
const BUNDLE = path.join(inject('plugin'), 'lib/stand-in-agy.cjs');
const requireBeside = createRequire(BUNDLE);
const program = compileFunction(
  fs.readFileSync(BUNDLE, 'utf8').replace(/\bimport\(/g, 'load('),
  ['process', 'require', 'load', 'setTimeout', 'setInterval', 'exports'],
  { filename: BUNDLE },
);

/**
 * A `supervise` that plays the stand-in's own bundle inside this process, so that a call starts none.
 * Any other program, such as a fake host or a sandbox around the stand-in, is really started.
 */
export function superviseInProcess(onFinished = onTestFinished) {
  const runs = [];
  onFinished(() => {
    for (const run of runs) run.stop('SIGKILL');
  });
  return (launch, onStdout, onStderr) => {
    const run = (isStandIn(launch.file) ? play : supervise)(launch, onStdout, onStderr);
    runs.push(run);
    return run;
  };
}

const isStandIn = (file) =>
  path.basename(file) === 'agy' && fs.readFileSync(file, 'utf8').endsWith(`'${BUNDLE}' "$@"\n`);

function play(launch, onStdout, onStderr) {
  const life = new AbortController();
  let endedBy = null;
  const ended = new Promise((resolve) =>
    life.signal.addEventListener('abort', () =>
      resolve({ exitCode: life.signal.reason, endedBy, gone: true }),
    ),
  );
  const whileAlive =
    (start) =>
    (...args) => {
      const timer = start(...args);
      ended.then(() => clearTimeout(timer));
      return timer;
    };
  const later = whileAlive(setTimeout);
  const process = fakeProcess(launch, life, onStdout, onStderr);

  function stop(reason, signal) {
    if (life.signal.aborted) return;
    endedBy ??= reason;
    if (signal === 'SIGTERM' && process.emit(signal)) later(stop, GRACE_MS, reason, 'SIGKILL');
    else life.abort(signalExit(signal));
  }

  later(stop, launch.timeoutMs, 'timeout', 'SIGTERM');
  launch.signal?.addEventListener('abort', () => stop('abort', 'SIGTERM'), { signal: life.signal });
  if (launch.signal?.aborted) stop('abort', 'SIGTERM');
  const modules = fakeModules(launch, life.signal);
  const require = (name) => modules[name] ?? withResolve(requireBeside(name), launch.cwd);
  later(() => program(process, require, (url) => import(url), later, whileAlive(setInterval), {}), 0);
  return {
    finished: ended,
    ended,
    stop: (signal) => stop('caller', signal),
    isStopping: () => endedBy !== null,
  };
}

function fakeProcess({ args, cwd, env, stdin = '' }, life, onStdout, onStderr) {
  const output = (listener) =>
    Object.assign(new EventEmitter(), {
      write(text, done) {
        if (life.signal.aborted) return;
        if (text !== '') listener(Buffer.from(text));
        if (done) queueMicrotask(done);
      },
    });
  return Object.assign(new EventEmitter(), {
    argv: [process.execPath, BUNDLE, ...args],
    env: Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined)),
    execPath: process.execPath,
    cwd: () => cwd,
    uptime: () => 0,
    exit: (code) => life.abort(code),
    stdin: Readable.from([Buffer.from(stdin)], { objectMode: false }),
    stdout: output(onStdout),
    stderr: output(onStderr),
  });
}

/** Makes `path.resolve` start from the run's folder, also where a shared file of the bundle hands it on. */
function withResolve(module, cwd) {
  const resolve = (...parts) => path.resolve(cwd, ...parts);
  return new Proxy(module, { get: (_, key) => (module[key] === path.resolve ? resolve : module[key]) });
}

/** These read relative paths against the run's folder, and do nothing more once the run has ended. */
function fakeModules({ cwd, env }, ended) {
  const inFolder =
    (action) =>
    (file, ...rest) =>
      ended.aborted ? undefined : action(path.resolve(cwd, file), ...rest);
  const actions = Object.entries(fs).filter(([name]) =>
    /^(exists|(read|write|append)File|mkdir)Sync$/.test(name),
  );
  const never = new Promise(() => {});
  return {
    'node:fs': { ...fs, ...Object.fromEntries(actions.map(([name, action]) => [name, inFolder(action)])) },
    'node:timers/promises': {
      ...timers,
      setTimeout: (...args) => timers.setTimeout(...args).then(() => ended.aborted && never),
    },
    'node:child_process': {
      spawn(file, args, options) {
        if (ended.aborted) throw new Error('the run has ended');
        const child = childProcess.spawn(file, args, { cwd, env, ...options });
        ended.addEventListener('abort', () => child.kill('SIGKILL'));
        return child;
      },
    },
  };
}
