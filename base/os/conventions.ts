import { linkSync, symlinkSync } from 'node:fs';
import { MachineError, messageOf } from '../errors.ts';
import { homedir, isAbsolute, join } from './path.ts';
import { isFolder } from './paths.ts';
import { IS_WINDOWS } from './system.ts';

// This file says what other programs expect of the system on which they run.

/** Where installers put a program. A host that the desktop starts often lacks these folders on its PATH. */
export function installedPaths(program: string): string[] {
  const { LOCALAPPDATA = '', APPDATA = '' } = process.env;
  const more = IS_WINDOWS ? [join(LOCALAPPDATA, program, 'bin'), join(APPDATA, 'npm')] : [];
  return [join(homedir(), '.local/bin'), ...more].filter(isAbsolute).map((folder) => join(folder, program));
}

/** Where an administrator keeps a product's settings. */
export function adminFolder(product: string): string {
  if (IS_WINDOWS) return join(process.env.ProgramData ?? 'C:/ProgramData', product);
  return process.platform === 'darwin'
    ? `/Library/Application Support/${product}`
    : `/etc/${product.toLowerCase()}`;
}

/** The variables that give a program this temporary folder. */
export const temporaryVariables = (folder: string): NodeJS.ProcessEnv =>
  IS_WINDOWS ? { TMPDIR: folder, TEMP: folder, TMP: folder } : { TMPDIR: folder };

/** What all the arguments of a command may take, with room to spare. Windows allows 32,767 characters. */
export const COMMAND_LINE_BYTES = IS_WINDOWS ? 28_000 : 600_000;

/**
 * Whether a text fits in an argument, beside one more such text. Linux takes at most 131,071 bytes in one argument.
 * Windows escapes quotes and backslashes, at worst as JSON does.
 */
export const fitsArgument = (text: string): boolean =>
  IS_WINDOWS ? JSON.stringify(text).length <= COMMAND_LINE_BYTES / 2 : Buffer.byteLength(text) <= 100_000;

/** Whether the system has a sandbox that keeps a shell from reading files. Those of Windows only stop writes. */
export const CAN_CONFINE_SHELL = !IS_WINDOWS;

/** Gives a file or a folder a second name. A symbolic link needs a privilege on Windows, and these two kinds do not. */
export function link(target: string, path: string): void {
  if (!IS_WINDOWS || isFolder(target)) {
    symlinkSync(target, path, 'junction');
    return;
  }
  try {
    linkSync(target, path);
  } catch (cause) {
    const advice = 'Set AGY_DISPATCH_HOME to a folder on the same NTFS drive as that file.';
    throw new MachineError(`cannot link to ${target}: ${messageOf(cause)}`, advice, { cause });
  }
}
