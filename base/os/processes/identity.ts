import { type ChildProcess, type SpawnOptions, spawn, spawnSync } from 'node:child_process';
import { closeSync, readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { hasCode } from '../../errors.ts';
import { IS_WINDOWS } from '../system.ts';
import { isPresent, leaveSignal, newPresence, ownPresence, PRESENCE_VARIABLE } from '../windows/presence.ts';
import { SUPERVISOR_NAME } from './process-table.ts';
import { program } from './programs.ts';

/** A process id is reused, so a process is known by its start time as well, or on Windows by a file that it holds. */
export const identitySchema = z.object({ pid: z.int().check(z.minimum(1)), started: z.string() });
export type Identity = z.infer<typeof identitySchema>;

/** Where `ps` may not run, all that is known of a start is that it lies before now. */
const BEFORE = 'before ';

/** On Windows a process can identify only itself, and those that it starts with `startLasting`. */
export function identify(pid: number): Identity {
  return { pid, started: (IS_WINDOWS ? ownPresence() : startTime(pid)) ?? 'ended' };
}

export function isRunning({ pid, started }: Identity): boolean {
  return IS_WINDOWS ? isPresent(started) : isSameStart(started, startTime(pid));
}

/** A process whose start cannot be read now counts as the recorded one, since a live job must not look dead. */
export function isSameStart(recorded: string, found: string | undefined): boolean {
  if (found === undefined || recorded === 'ended') return false;
  if (found.startsWith(BEFORE)) return true;
  if (!recorded.startsWith(BEFORE)) return found === recorded;
  return Date.parse(`${found} UTC`) <= Number(recorded.slice(BEFORE.length));
}

export function signalProcess(identity: Identity, signal: NodeJS.Signals): void {
  try {
    if (!isRunning(identity)) return;
    if (IS_WINDOWS && signal !== 'SIGKILL') leaveSignal(identity.started, signal);
    else process.kill(identity.pid, signal);
  } catch {
    // It has just ended.
  }
}

/** Starts a process that outlives us and belongs to no run. It has no identity if it could not start. */
export function startLasting(
  file: string,
  args: string[],
  given: Pick<SpawnOptions, 'cwd' | 'env' | 'argv0'>,
  stdout: 'pipe' | 'ignore' = 'ignore',
): { child: ChildProcess; identity?: Identity } {
  const stdio = ['pipe', stdout, 'ignore'] as const;
  if (!IS_WINDOWS) {
    const child = spawn(file, args, { ...given, detached: true, stdio: [...stdio] });
    return { child, identity: child.pid ? identify(child.pid) : undefined };
  }
  // The child holds the file from its first moment, because it inherits it.
  const { name, descriptor } = newPresence();
  const env = { ...given.env, [PRESENCE_VARIABLE]: name };
  const options = { ...given, env, argv0: SUPERVISOR_NAME, detached: true };
  try {
    const child = spawn(...program(file, args, { ...options, stdio: [...stdio, descriptor] }));
    return { child, identity: child.pid ? { pid: child.pid, started: name } : undefined };
  } finally {
    closeSync(descriptor);
  }
}

/** Undefined for a process that is gone, or is a zombie. */
function startTime(pid: number): string | undefined {
  if (process.platform !== 'linux') {
    const { stdout } = spawnSync('/bin/ps', ['-o', 'stat=,lstart=', '-p', String(pid)], {
      encoding: 'utf8',
      env: { TZ: 'UTC' },
    });
    // A `ps` that says nothing may have been forbidden to run, or to look.
    if (!stdout?.trim()) return exists(pid) ? `${BEFORE}${Date.now()}` : undefined;
    return /^\s*[^Z\s]\S*\s+(.*\S)/.exec(stdout)?.[1];
  }
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The command's name comes before these fields, and may hold anything.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z'
      ? undefined
      : `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${fields[19]}`;
  } catch {
    return undefined;
  }
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasCode(error, 'ESRCH');
  }
}
