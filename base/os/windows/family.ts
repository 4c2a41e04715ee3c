import { spawn } from 'node:child_process';
import type { Duplex } from 'node:stream';
import { LIB_FOLDER } from '../../installation.ts';
import { join } from '../path.ts';
import { NEUTRAL_FOLDER } from '../paths.ts';
import type { Family } from '../processes/family.ts';
import { program } from '../processes/programs.ts';
import type { Command } from './programs.ts';

/** The watchdog starts the program, so that its processes still have their parents when we are killed. */
export function windowsFamily(
  { file, args, verbatim }: Command,
  cwd: string,
  env: NodeJS.ProcessEnv,
): Family {
  const order = program(file, args, { cwd, env, windowsVerbatimArguments: verbatim });
  const child = spawn(
    ...program(process.execPath, [join(LIB_FOLDER, 'windows-watchdog.cjs')], {
      cwd: NEUTRAL_FOLDER,
      env: {},
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
    }),
  );
  const swept = new Promise<boolean>((resolve) => {
    child.on('message', ({ gone }: { gone: boolean }) => resolve(gone));
    child.on('disconnect', () => setImmediate(resolve, false)).on('error', () => resolve(true));
  });
  // A watchdog that has died says so through its exit.
  const tell = (message: object | string) => child.pid && child.send(message, () => {});
  tell(order);
  const stop = () => tell('stop');
  return {
    child,
    pipes: [child.stdout, child.stderr] as Duplex[],
    terminate: stop,
    kill: stop,
    sweep: () => swept,
  };
}
