import os from 'node:os';
import path from 'node:path';
import { IS_WINDOWS } from './system.ts';
import { standardPath as fromWindows, windowsPath } from './windows/path.ts';

// This file stands in for `node:path`. On every system a path has forward slashes, as in `C:/Users/ana`.

export { basename, delimiter, extname, isAbsolute, parse, posix } from 'node:path';

export const { dirname, join, normalize, relative, resolve } = IS_WINDOWS ? windowsPath : path;

/** Gives our form to a path from a flag, a variable or another program. It does not look at the disk. */
export const standardPath = IS_WINDOWS ? fromWindows : (given: string): string => given;

/** In a glob on Windows, a backslash separates folders, unless it escapes a bracket. */
export const standardGlob = (glob: string): string => (IS_WINDOWS ? glob.replace(/\\(?![[\]])/g, '/') : glob);

export const homedir = (): string => standardPath(os.homedir());
export const tmpdir = (): string => standardPath(os.tmpdir());
export const currentFolder = (): string => standardPath(process.cwd());

/** Whether the system's usual disk takes names that differ in case, or in how accents are composed, for one name. */
export const ignoresCase = (): boolean => IS_WINDOWS || process.platform === 'darwin';

/** One form for all the spellings that some disk takes for the same path. A Mac's reads `.vſcode` as `.vscode`. */
export function foldCase(text: string): string {
  const lower = text.toLowerCase();
  if (!/[^\0-\x7f]/.test(text)) return lower;
  return lower
    .replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, '')
    .toUpperCase()
    .toLowerCase()
    .normalize();
}

/** What a rule that denies compares. A real path has the disk's spelling, but a name from Git or a missing file may not. */
export const pathKey = (text: string): string => (ignoresCase() ? foldCase(text) : text);
