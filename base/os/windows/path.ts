import { win32 } from 'node:path';

/** Writes a path as Git prints it: with forward slashes, a capital drive letter and no `\\?\` in front. */
export const withSlashes = (path: string): string =>
  path
    .replaceAll('\\', '/')
    .replace(/^\/[/?][?.]\/(?:(UNC\/)|(?=[a-z]:))/i, (_, share) => (share ? '//' : ''))
    .replace(/^[a-z]:(?=\/|$)/, (drive) => drive.toUpperCase());

/** Like `withSlashes`, for a path from outside. Git Bash writes `/c/Users`, and a file URL holds `/C:/Users`. */
export const standardPath = (path: string): string =>
  withSlashes(path.replace(/^\/(?:cygdrive\/)?([a-z]):?(?:\/|$)/i, '$1:/'));

export const windowsPath = {
  join: (...parts: string[]) => withSlashes(win32.join(...parts)),
  resolve: (...parts: string[]) => withSlashes(win32.resolve(...parts.map(standardPath))),
  relative: (from: string, to: string) => withSlashes(win32.relative(from, to)),
  normalize: (path: string) => withSlashes(win32.normalize(path)),
  dirname: (path: string) => withSlashes(win32.dirname(path)),
};

/** Splits an absolute path into its drive or share, with a slash, and the names below that. */
export function splitRoot(path: string): [root: string, names: string[]] {
  const { root } = win32.parse(path);
  return [root.replace(/\/?$/, '/'), path.slice(root.length).split('/')];
}

/** Removes the spellings that lead to the same file, but that the system's own real path would keep. */
export const withoutAliases = (absolute: string, hostname: string): string =>
  absolute
    .replace(/(?::\$I30)?::?\$(?:DATA|INDEX_ALLOCATION)(?=\/|$)/gi, '')
    .replace(/^\/\/([^/]+)\/([a-z])\$(?:\/|$)/i, (share, host: string, drive: string) =>
      LOOPBACK.test(host) || host.split('.')[0]?.toLowerCase() === hostname.toLowerCase()
        ? `${drive.toUpperCase()}:/`
        : share,
    );

const LOOPBACK = /^(?:localhost\.?|127\.[\d.]+|\[?::1\]?|0?--1\.ipv6-literal\.net)$/i;

/** The name that most programs open. Node.js alone keeps a name's last dots and spaces. */
export const trimName = (name: string): string => name.replace(/(?<=[^. ])[. ]+$/, '');

/** Whether Windows takes this name for a device, or for a hidden stream of a file. */
export const isDeviceName = (name: string): boolean =>
  /:|^(?:con|conin\$|conout\$|prn|aux|nul|(?:com|lpt)[1-9¹²³]) *(?:\.|$)/i.test(name);

/** The real path of every device and stream starts so, which puts it outside every folder. */
export const DEVICES = '//./';

export const isDevicePath = (path: string): boolean => /^\/\/[.?]\/|^(?:[A-Z]:)?\/\?\?\//.test(path);
