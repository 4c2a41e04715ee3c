import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { tryOr } from '../errors.ts';
import {
  basename,
  currentFolder,
  homedir,
  isAbsolute,
  join,
  pathKey,
  resolve,
  standardPath,
} from './path.ts';
import { SYSTEM_FOLDERS } from './places.ts';
import { IS_WINDOWS } from './system.ts';
import * as windows from './windows/path.ts';

export { NEUTRAL_FOLDER, SYSTEM_FOLDERS } from './places.ts';

/** How a path in the user's settings must start. On Windows, a path with no drive would depend on the current one. */
export const SETTINGS_PATH = IS_WINDOWS
  ? /^([A-Za-z]:[\\/]|\/[A-Za-z](\/|$)|[\\/]{2}|~[\\/]|~$)/
  : /^(\/|~\/|~$)/;

const MAX_LINKS = 40;
const MAX_PATH_CHARS = IS_WINDOWS ? 32_767 : 4096;

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** Where a path really leads, even if its last parts do not exist yet or it is a link to nowhere. */
export function realPath(path: string, base = currentFolder()): string {
  if (IS_WINDOWS) return realOnWindows(resolve(base, path));
  // `resolve` is avoided here, because it would cancel `link/..` before the link is followed.
  const given = isAbsolute(path) ? path : `${base}/${path}`;
  // The system refuses a longer path, so it leads somewhere only if tidying shortens it.
  const absolute = given.length > MAX_PATH_CHARS ? resolve(given) : given;
  return absolute.length > MAX_PATH_CHARS ? absolute : (existingPath(absolute) ?? walk(absolute));
}

/** Windows itself cancels `link/..` before it follows the link. Its real path spells out short names such as `ENV~1`. */
function realOnWindows(given: string): string {
  if (windows.isDevicePath(given)) return windows.DEVICES + given.replace(/^\/\/[.?]\//, '');
  const absolute = windows.withoutAliases(given, hostname());
  if (absolute.length > MAX_PATH_CHARS) return absolute;
  if (absolute.includes(':', 2)) return windows.DEVICES + absolute;
  const real = existingPath(absolute);
  if (real) return windows.withoutAliases(real, hostname());
  const reached = windows.withoutAliases(walk(absolute), hostname());
  return windows.isDeviceName(basename(reached)) && !existsSync(reached)
    ? windows.DEVICES + reached
    : reached;
}

/** Splits an absolute path into the top of its disk and the names below that. */
export const splitRoot = (absolute: string): [root: string, names: string[]] =>
  IS_WINDOWS ? windows.splitRoot(absolute) : ['/', absolute.split('/').slice(1)];

const isThere = (path: string) => tryOr(() => lstatSync(path) !== undefined, false);

/** Follows a path part by part. Like the system, it limits the links of the whole path, so a loop ends soon. */
function walk(absolute: string, onLink?: (link: string, target: string) => void): string {
  const [root, names] = splitRoot(absolute);
  const ahead = names.reverse();
  let reached = root;
  let links = 0;
  for (let part = ahead.pop(); part !== undefined; part = ahead.pop()) {
    const isAsWritten = !IS_WINDOWS || isThere(join(reached, part));
    const entry = join(reached, isAsWritten ? part : windows.trimName(part));
    const target = links < MAX_LINKS ? tryOr(() => standardPath(readlinkSync(entry)), undefined) : undefined;
    if (target === undefined) {
      reached = existingPath(entry) ?? entry;
    } else {
      links++;
      onLink?.(entry, target);
      const [from, rest] = isAbsolute(target)
        ? splitRoot(IS_WINDOWS ? resolve(reached, target) : target)
        : [reached, target.split('/')];
      ahead.push(...rest.reverse());
      reached = from;
    }
  }
  return reached;
}

/** Each link that the system follows on its way along a path, with what the link says. */
export function linksOn(absolute: string): [link: string, target: string][] {
  const links: [string, string][] = [];
  if (existingPath(absolute) !== absolute) walk(absolute, (link, target) => links.push([link, target]));
  return links;
}

export const isSystemPath = (path: string): boolean =>
  SYSTEM_FOLDERS.some((folder) => isInside(path, folder));

/** The real places of HOME and of the account's home. A service account's home, such as / or /usr/sbin, is none. */
export function homeFolders(): string[] {
  const homes = [homedir(), tryOr(() => userInfo().homedir, '')].filter(isAbsolute).filter(isFolder);
  return [...new Set(homes.map((home) => realPath(home)))].filter(
    (home) => !/^\/(usr(\/s?bin)?|s?bin)?$/.test(home),
  );
}

/** The real path of something that exists. */
export const existingPath = (path: string): string | undefined =>
  tryOr(() => withoutFirmlink(standardPath(realpathSync.native(path))), undefined);

/** A Mac shows `/Users` at `/System/Volumes/Data/Users` too, and calls both of them real. */
function withoutFirmlink(real: string): string {
  const short = real.replace(/^\/System\/Volumes\/Data(?=\/)/, '');
  const inodeOf = (path: string) => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
  return short !== real && inodeOf(short) === inodeOf(real) ? short : real;
}

/** Whether a path breaks off before any link. Following a missing path in full is too slow for a long stream. */
export function isPlainlyAbsent(path: string, cwd: string): boolean {
  // On Windows, a name that we cannot find may be another spelling of one that exists.
  if (IS_WINDOWS || path.includes('..')) return false;
  let reached = '';
  for (const part of resolve(cwd, path).split('/').slice(1)) {
    reached += `/${part}`;
    const stats = tryOr(() => lstatSync(reached, { throwIfNoEntry: false }), null);
    if (!stats?.isDirectory()) return stats === undefined;
  }
  return false;
}

/** Whether a path is on a network share that holds none of these folders. Windows signs in to a server just to look. */
export function isOnOtherShare(absolute: string, folders: string[]): boolean {
  const shareOf = (path: string) => pathKey(splitRoot(path)[0]);
  return shareOf(absolute).startsWith('//') && !folders.map(shareOf).includes(shareOf(absolute));
}

export function expandHome(path: string): string {
  return standardPath(path).replace(/^~(?=\/|$)/, () => homedir());
}

/** A folder and those above it, nearest first. */
export function ancestors(folder: string): string[] {
  const parent = resolve(folder, '..');
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

export function findRepositoryRoot(folder: string): string | undefined {
  return ancestors(folder).find((candidate) => existsSync(join(candidate, '.git')));
}

/** A pipe, or a descriptor of this process, can be read once and by us alone. */
export function isReadOnce(path: string): boolean {
  if (/^\/(dev\/(stdin$|fd\/)|proc\/self\/)/.test(path)) return true;
  return existsSync(path) && statSync(path).isFIFO();
}

/** Whether a real path is one of Windows's devices or streams, which no flag may name. */
export const isWindowsDevice = (real: string): boolean => IS_WINDOWS && real.startsWith(windows.DEVICES);

export const isDevice = (path: string): boolean => path.startsWith('/dev/');

/** Whether a path names an open pipe, as `<(command)` gives. Such a pipe is in no folder. */
export const isOpenPipe = (path: string): boolean =>
  /^\/dev\/(stdin|fd\/\d+)$/.test(path) && !existsSync(realPath(path));

export const isFolder = (path: string): boolean => tryOr(() => statSync(path).isDirectory(), false);
