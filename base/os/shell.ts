import { spawnSync } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { isAbsolute, join, resolve } from './path.ts';

/** A word that a POSIX shell reads back unchanged. */
export function shellQuote(word: string): string {
  return /^[\w@+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** The program and arguments that run a command line which the user wrote. */
export const inShell = (command: string) => ({ file: 'bash', args: ['-c', command] });

/** A script that starts `command` and passes its own arguments on. */
export const execScript = (command: string[]): string =>
  `#!/bin/sh\nexec ${command.map(shellQuote).join(' ')} "$@"\n`;

export const SH = '/bin/sh';
export const ECHO = '/bin/echo';

/** A PATH on which our own scripts find the system's programs first. */
export const systemPath = (): string => `/usr/bin:/bin:${process.env.PATH}`;

/** Some sandboxes forbid the sockets that Node uses as pipes to a child. */
export const canUsePipes = (): boolean =>
  spawnSync('/bin/sh', ['-c', ':'], { timeout: 2000 }).error === undefined;

/** The folders of PATH. Relative ones are left out, since they would let a workspace supply a program. */
export const pathFolders = (): string[] => (process.env.PATH ?? '').split(':').filter(isAbsolute);

export function which(command: string): string | undefined {
  const candidates = command.includes('/')
    ? [resolve(command)]
    : pathFolders().map((folder) => join(folder, command));
  return candidates.find(isExecutable);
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
