import { win32 } from 'node:path';

/** Writes a path as Git prints it: with forward slashes, a capital drive letter and no `\\?\` in front. */
export const withSlashes = (path: string): string =>
  path
    .replaceAll('\\', '/')
    .replace(/^\/[/?][?.]\/(?:(UNC\/)|(?=[a-z]:))/i, (_, share) => (share ? '//' : ''))
    .replace(/^[a-z]:(?=\/|$)/, (drive) => drive.toUpperCase());

/** Like `withSlashes`, for a path from outside, which may be in Git Bash's form `/c/Users`. */
export const standardPath = (path: string): string =>
  withSlashes(path.replace(/^\/(?:cygdrive\/)?([a-z])(?:\/|$)/i, '$1:/'));

export const windowsPath = {
  join: (...parts: string[]) => withSlashes(win32.join(...parts)),
  resolve: (...parts: string[]) => withSlashes(win32.resolve(...parts.map(standardPath))),
  relative: (from: string, to: string) => withSlashes(win32.relative(from, to)),
  normalize: (path: string) => withSlashes(win32.normalize(path)),
  dirname: (path: string) => withSlashes(win32.dirname(path)),
};
