import { symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from './path.ts';
import { shellQuote } from './shell.ts';
import { IS_WINDOWS } from './system.ts';
import { windowsEnvironment } from './windows/programs.ts';

// The demo and a rehearsal run programs in a home folder of their own, with none of the user's variables.

/** The variables that make `home` the home folder and `temporary` the temporary one, and those that the system needs. */
export function homeVariables(home: string, temporary = process.env.TMPDIR): Record<string, string> {
  const variables = {
    HOME: home,
    TMPDIR: temporary,
    ...(IS_WINDOWS && {
      ...windowsEnvironment({}),
      ...(temporary && { TEMP: temporary, TMP: temporary }),
      USERPROFILE: home,
      APPDATA: join(home, 'AppData/Roaming'),
      LOCALAPPDATA: join(home, 'AppData/Local'),
    }),
  };
  return Object.fromEntries(
    Object.entries(variables).filter((entry): entry is [string, string] => !!entry[1]),
  );
}

/** A temporary folder that is in nobody's home. */
export const sharedTemporaryFolder = (): string =>
  IS_WINDOWS ? join(process.env.SystemRoot ?? 'C:/Windows', 'Temp') : '/tmp';

/**
 * Returns a folder for the head of PATH that holds this Node, since the one on PATH may be a version manager's, which
 * needs the user's home. It links Node into `empty`, except on Windows, where a link needs a privilege.
 */
export function offerNode(empty: string): string {
  if (IS_WINDOWS) return dirname(process.execPath);
  symlinkSync(process.execPath, join(empty, 'node'));
  return empty;
}

/** Makes a program at `path` that runs a CommonJS script, and returns its full name. On Windows it has npm's form. */
export function writeProgram(path: string, script: string): string {
  if (!IS_WINDOWS) {
    const command = [process.execPath, script].map(shellQuote).join(' ');
    writeFileSync(path, `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
    return path;
  }
  writeFileSync(`${path}.cjs`, `#!/usr/bin/env node\nrequire(${JSON.stringify(script)});\n`);
  writeFileSync(`${path}.cmd`, `@node "%~dp0\\${basename(path)}.cjs" %*\r\n`);
  return `${path}.cmd`;
}
