import { accessSync, constants, statSync } from 'node:fs';
import { isAbsolute, join, resolve } from '../path.ts';
import { IS_WINDOWS } from '../system.ts';
import { commandLine, programNames, resolveCommand, windowsEnvironment } from '../windows/programs.ts';

/** The folders of PATH. Relative ones are left out, since they would let a workspace supply a program. */
export function pathFolders(path = process.env.PATH ?? ''): string[] {
  if (!IS_WINDOWS) return path.split(':').filter(isAbsolute);
  const folders = path.replaceAll('"', '').split(';');
  return folders.filter((folder) => /^([a-z]:|[\\/])[\\/]/i.test(folder)).map((folder) => resolve(folder));
}

export function which(command: string, path?: string): string | undefined {
  const candidates = (IS_WINDOWS ? /[\\/]/ : /\//).test(command)
    ? [resolve(command)]
    : pathFolders(path).map((folder) => join(folder, command));
  return (IS_WINDOWS ? candidates.flatMap((one) => programNames(one)) : candidates).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

interface Options {
  env?: NodeJS.ProcessEnv;
  argv0?: string;
  stdio?: unknown;
  windowsVerbatimArguments?: boolean;
}

/**
 * The one way to start a program: `spawn(...program('git', args, { cwd }))`, and likewise with `execFile` and their
 * synchronous forms. On Windows it never looks in the current folder, sees through a `.cmd` shim, and opens no
 * window. It throws there if the arguments cannot arrive whole.
 */
export function program<const Given extends object>(
  file: string,
  args: string[],
  options: Given & Options,
): [file: string, args: string[], options: Mutable<Given>] {
  if (!IS_WINDOWS) return [file, args, options as Mutable<Given>];
  // Without this variable, the `git` or `npm` that the program starts in turn could be a file of the workspace.
  const env = windowsEnvironment({
    ...(options.env ?? process.env),
    NoDefaultCurrentDirectoryInExePath: '1',
  });
  const path = Object.entries(env).find(([name]) => /^path$/i.test(name))?.[1];
  const verbatim = options.windowsVerbatimArguments;
  const command = resolveCommand({ file, args, verbatim }, (name) => which(name, path));
  const line = commandLine(command);
  const start = line.indexOf('"', 1) + 1;
  const words = command.args.length > 0 ? [line.slice(start + 1)] : [];
  const own = {
    env,
    windowsHide: true,
    windowsVerbatimArguments: true,
    argv0: options.argv0 ?? line.slice(0, start),
  };
  return [command.file, words, { ...options, ...own } as Mutable<Given>];
}

type Mutable<T> = { -readonly [Key in keyof T]: Key extends 'stdio' ? Mutable<T[Key]> : T[Key] };
