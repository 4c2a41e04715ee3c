import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { constants } from 'node:os';
import type { Duplex, Readable, Writable } from 'node:stream';
import { msUntil } from '../../extra-time.ts';
import { steadyNow } from '../../time.ts';
import { IS_WINDOWS } from '../system.ts';
import { windowsFamily } from '../windows/family.ts';
import type { Family } from './family.ts';
import { newMark, startWatchdog } from './watchdog.ts';

export interface Launch {
  file: string;
  args: string[];
  /** The arguments are quoted already, as cmd.exe needs. */
  verbatim?: boolean;
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdin?: string;
  /** Leaves the input open after `stdin`, until `endInput`. */
  keepsInput?: boolean;
  /**
   * Leaves the program our own input, and gives it these descriptors of ours as its output and error output.
   * What it writes to descriptor 5 then goes to `onStdout`. Windows does not offer this.
   */
  attachedTo?: [number, number];
  /** It may be infinite. */
  timeoutMs: number;
  signal?: AbortSignal;
  /** Set when `file` is a sandbox. It reads its rules from descriptors 3 and 4, and writes to 4 once it stands. */
  sandbox?: {
    rules: string[];
    /** Its first process only waits, and takes the program with it when it dies, so SIGTERM must spare it. */
    staysOutside?: boolean;
  };
}

export interface Ending {
  /** As a shell gives it: 128 + n after a signal, 126 or 127 when the program could not start. */
  exitCode: number;
  /** Why we ended it, if we did. */
  endedBy: 'timeout' | 'abort' | 'caller' | null;
  /** Whether every process that the program started has ended. It is false when that is in doubt. */
  gone: boolean;
  /** The sandbox ended before it started the program, so the exit code and the output are the sandbox's own. */
  sandboxFailed?: true;
}

export const succeeded = ({ exitCode, endedBy, sandboxFailed }: Ending): boolean =>
  exitCode === 0 && !endedBy && !sandboxFailed;

export interface Supervised {
  /** The program and its output have ended, but what it started may still be dying. */
  finished: Promise<Omit<Ending, 'gone'>>;
  ended: Promise<Ending>;
  /** A SIGTERM is followed by a SIGKILL after a short grace. Windows has no SIGTERM, so there both end it at once. */
  stop(signal: 'SIGTERM' | 'SIGKILL'): void;
  isStopping(): boolean;
  write(text: string): void;
  endInput(): void;
}

type Listener = (chunk: Buffer) => void;

const GRACE_MS = 1500;
const DRAIN_MS = 1000;

/** Runs a program so that nothing it starts outlives it, or us. */
export function supervise(launch: Launch, onStdout: Listener, onStderr: Listener): Supervised {
  const timers: NodeJS.Timeout[] = [];
  let endedBy: Ending['endedBy'] = null;
  let family: Family | undefined;
  let isRunning = false;
  let input: Writable | undefined;
  let isOutputHeld = false;
  let hasStarted = !launch.sandbox;

  function stop(reason: Ending['endedBy'], signal: NodeJS.Signals): void {
    if (!isRunning) return;
    endedBy ??= reason;
    if (signal === 'SIGTERM') {
      family?.terminate();
      timers.push(setTimeout(stop, GRACE_MS, reason, 'SIGKILL'));
    } else family?.kill();
  }

  /** A timer that fires late means that we were suspended. The program may have finished since, so its output is read first. */
  function timeUp(due: number): void {
    const left = msUntil(due);
    if (left > 0) timers.push(setTimeout(timeUp, left, due));
    else timers.push(setTimeout(stop, Math.min(-left, GRACE_MS), 'timeout', 'SIGTERM'));
  }

  /** A child that the watchdog could not find may hold the pipes open for ever. */
  function letGo(streams: Readable[]): void {
    isOutputHeld = streams.some((stream) => stream.readable);
    for (const stream of streams) stream.destroy();
  }

  async function run(): Promise<number> {
    family = IS_WINDOWS
      ? windowsFamily(launch, launch.cwd, { ...launch.env, [newMark()]: '1' })
      : watchedFamily(launch);
    const { child, pipes } = family;
    const exited = new Promise<number>((resolve, reject) => {
      child
        .on('error', reject)
        .on('exit', (code, signal) => resolve(code ?? signalExit(signal ?? 'SIGKILL')));
    });
    if (child.pid === undefined) return exited;
    isRunning = true;
    // A program that leaves its input unread says why through its exit.
    input = child.stdin?.on('error', () => {});
    if (launch.keepsInput) input?.write(launch.stdin ?? '');
    else input?.end(launch.stdin);
    const [stdout, stderr, , , progress] = pipes;
    const channels = pipes.slice(2, 4).filter((channel) => channel !== null);
    for (const [index, channel] of channels.entries())
      channel.on('error', () => {}).end(launch.sandbox?.rules[index]);
    const closed = Promise.all([
      listen(stdout ?? progress, onStdout),
      listen(stderr, onStderr),
      ...channels.map((channel) =>
        listen(channel, () => {
          hasStarted = true;
        }),
      ),
    ]);
    if (Number.isFinite(launch.timeoutMs))
      timers.push(setTimeout(timeUp, Math.max(0, launch.timeoutMs), steadyNow() + launch.timeoutMs));
    if (launch.signal?.aborted) abort();

    const exitCode = await exited;
    isRunning = false;
    await Promise.race([family.sweep(), closed]);
    timers.push(
      setTimeout(
        () =>
          setImmediate(
            letGo,
            pipes.filter((pipe) => pipe !== null),
          ),
        DRAIN_MS,
      ),
    );
    await closed;
    return exitCode;
  }

  const abort = () => stop('abort', 'SIGTERM');
  launch.signal?.addEventListener('abort', abort);
  const finished = run()
    .catch((error: NodeJS.ErrnoException) => {
      onStderr(Buffer.from(`error: ${error.message}\n`));
      return error.code === 'ENOENT' ? 127 : 126;
    })
    .then((exitCode) => {
      timers.forEach(clearTimeout);
      launch.signal?.removeEventListener('abort', abort);
      return { exitCode, endedBy, ...(!hasStarted && !endedBy && { sandboxFailed: true as const }) };
    });
  const ended = finished.then(async (ending) => ({
    ...ending,
    gone: (!family || (await family.sweep())) && !isOutputHeld,
  }));
  return {
    finished,
    ended,
    stop: (signal) => stop('caller', signal),
    isStopping: () => endedBy !== null,
    write: (text) => input?.write(text),
    endInput: () => input?.end(),
  };
}

function watchedFamily(launch: Launch): Family {
  const { attachedTo, sandbox } = launch;
  const watchdog = startWatchdog(launch.cwd);
  // An attached program keeps our terminal, unless it is confined and could escape by typing commands into it.
  const detached = !attachedTo || sandbox !== undefined;
  const env = { ...launch.env, ...watchdog.mark };
  let child: ChildProcess;
  try {
    child = spawn(launch.file, launch.args, { cwd: launch.cwd, env, detached, stdio: stdioOf(launch) });
  } catch (error) {
    watchdog.sweep();
    throw error;
  }
  if (detached && child.pid) watchdog.watchGroup(child.pid);

  function signalGroup(signal: NodeJS.Signals): void {
    try {
      if (child.pid && child.exitCode === null && !child.signalCode) process.kill(-child.pid, signal);
    } catch {
      // The group has ended by itself.
    }
  }
  return {
    child,
    pipes: (child.stdio?.slice(1) ?? []) as (Duplex | null)[],
    terminate: sandbox?.staysOutside ? watchdog.terminateInside : watchdog.terminate,
    kill() {
      // The group is frozen at once, and dies only after the watchdog has seen whose parents its members are.
      signalGroup('SIGSTOP');
      watchdog.sweep().then(() => signalGroup('SIGKILL'));
    },
    sweep: watchdog.sweep,
  };
}

function stdioOf({ attachedTo, sandbox }: Launch): StdioOptions {
  if (!attachedTo) return Array<'pipe'>(sandbox ? 5 : 3).fill('pipe');
  const channel = sandbox ? 'pipe' : 'ignore';
  return ['inherit', ...attachedTo, channel, channel, 'pipe'];
}

async function listen(stream: Readable | null | undefined, listener: Listener): Promise<void> {
  if (!stream) return;
  return new Promise((resolve) => stream.on('data', listener).on('error', resolve).on('close', resolve));
}

/** The exit code that a shell reports for a process which this signal ended. */
export const signalExit = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];
