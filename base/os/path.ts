import os from 'node:os';
import path from 'node:path';
import { IS_WINDOWS } from './system.ts';
import { standardPath as fromWindows, windowsPath } from './windows/path.ts';

// This file stands in for `node:path`. On every system a path has forward slashes, as in `C:/Users/ana`.

export { basename, delimiter, extname, isAbsolute, parse, posix } from 'node:path';

export const { dirname, join, normalize, relative, resolve } = IS_WINDOWS ? windowsPath : path;

/** Gives our form to a path from a flag, a variable or another program. It does not look at the disk. */
export const standardPath = IS_WINDOWS ? fromWindows : (given: string): string => given;

export const homedir = (): string => standardPath(os.homedir());
export const tmpdir = (): string => standardPath(os.tmpdir());
export const currentFolder = (): string => standardPath(process.cwd());
