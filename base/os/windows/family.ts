import { execFile, spawn } from 'node:child_process';
import type { Duplex } from 'node:stream';
import type { Family } from '../family.ts';
import { program } from '../programs.ts';
import { type Command, systemProgram } from './programs.ts';

export function windowsFamily(
  { file, args, verbatim }: Command,
  cwd: string,
  env: NodeJS.ProcessEnv,
): Family {
  const child = spawn(...program(file, args, { cwd, env, windowsVerbatimArguments: verbatim }));
  const kill = () =>
    execFile(...program(systemProgram('taskkill.exe'), ['/T', '/F', '/PID', `${child.pid}`], {}), () => {});
  return {
    child,
    pipes: [child.stdout, child.stderr] as Duplex[],
    terminate: kill,
    kill,
    sweep: async () => false,
  };
}
