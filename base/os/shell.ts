import { spawnSync } from 'node:child_process';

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
export const DO_NOTHING = [SH, '-c', ':'];

/** A PATH on which our own scripts find the system's programs first. */
export const systemPath = (): string => `/usr/bin:/bin:${process.env.PATH}`;

/** Some sandboxes forbid the sockets that Node uses as pipes to a child. */
export const canUsePipes = (): boolean =>
  spawnSync('/bin/sh', ['-c', ':'], { timeout: 2000 }).error === undefined;
