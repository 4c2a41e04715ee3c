import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { stateHome } from '../../config/environment.ts';
import { tryOr } from '../../errors.ts';
import { EXECUTABLE, LIB_FOLDER } from '../../installation.ts';
import { writePrivate } from '../../store/files.ts';
import { join } from '../path.ts';
import { NEUTRAL_FOLDER } from '../paths.ts';
import { SH, systemPath } from '../shell.ts';
import { IS_WINDOWS } from '../system.ts';
import { type Identity, signalProcess, startLasting } from './identity.ts';
import { SUPERVISOR_NAME } from './process-table.ts';

/**
 * A waiter is a shell that keeps in memory what queued jobs need and no file may hold. Whenever it is woken, it pipes
 * that to `job release`. `printf` is built in, so the text is on no command line.
 *
 * It ends when it is dismissed, when a release fails, or when none of its jobs is active any more. If an update has
 * removed its program, it uses the one that last woke a waiter. It closes its stdout to say that it is ready.
 */
const SCRIPT = `
node=$1 program=$2 jobs=$3
read -r ids && held=$(cat) || exit
trap 'woken=1' USR1
trap 'dismissed=1' TERM
exec >/dev/null
is_needed() {
  for id in $ids; do [ -e "$jobs/active/$id" ] && return; done
}
while [ -z "$dismissed" ] && is_needed; do
  if [ -n "$woken" ]; then
    woken=
    [ -e "$program" ] || program=$(cat "$jobs/program")
    [ -e "$program" ] || continue
    printf %s "$held" | "$node" "$program" job release || exit
  else
    sleep 3 &
    [ -z "$woken$dismissed" ] && wait $! || { kill -s KILL $! && wait $!; }
  fi
done`;

interface NewWaiter {
  identity: Identity;
  /** Resolves once the waiter has the text, and can be woken. */
  hold(ids: string[], text: string): Promise<unknown>;
  /** A waiter that has been given nothing by now ends. */
  leave(): void;
}

export async function startWaiter(jobsFolder: string): Promise<NewWaiter> {
  const { HOME, LD_LIBRARY_PATH } = process.env;
  const [file, ...args] = IS_WINDOWS
    ? [process.execPath, join(LIB_FOLDER, 'windows-waiter.cjs')]
    : [SH, '-c', SCRIPT, SUPERVISOR_NAME, process.execPath];
  const env = { HOME, LD_LIBRARY_PATH, PATH: IS_WINDOWS ? '' : systemPath(), AGY_DISPATCH_HOME: stateHome() };
  const { child, identity } = startLasting(
    file,
    [...args, EXECUTABLE, jobsFolder],
    { cwd: NEUTRAL_FOLDER, env },
    'pipe',
  );
  await once(child, 'spawn');
  const { stdin, stdout } = child as ChildProcessWithoutNullStreams;
  // A waiter that has died is noticed like any other that is gone.
  stdin.on('error', () => {});
  // On Windows a signal stays until it is collected, so the waiter need only have been sent the text.
  const isReady = new Promise((resolve) => (IS_WINDOWS ? stdin : stdout.resume()).on('close', resolve));
  return {
    identity: identity as Identity,
    hold(ids, text) {
      stdin.end(`${ids.join(' ')}\n${text}`);
      return isReady;
    },
    leave() {
      stdin.destroy();
      stdout.destroy();
      child.unref();
    },
  };
}

export function wakeWaiter(waiter: Identity, jobsFolder: string): void {
  const path = join(jobsFolder, 'program');
  if (existsSync(EXECUTABLE) && tryOr(() => readFileSync(path, 'utf8'), '') !== EXECUTABLE)
    tryOr(() => writePrivate(path, EXECUTABLE), undefined);
  signalProcess(waiter, 'SIGUSR1');
}

export const dismissWaiter = (waiter: Identity): void => signalProcess(waiter, 'SIGTERM');
