import { existsSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { tryOr } from '../errors.ts';

/** A working folder that always exists, and from which no program loads a project's settings. */
export const NEUTRAL_FOLDER = '/';

/** The folders that hold the system's programs, libraries and settings, on Linux and on macOS. */
export const SYSTEM_FOLDERS = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/opt', '/sys'],
  ...['/nix/store', '/gnu/store', '/run/current-system', '/snap'],
  ...['/System/Library', '/System/Cryptexes', '/System/Volumes/Preboot', '/Library', '/Applications'],
];

/** Where an administrator keeps the settings of programs. */
export const SYSTEM_SETTINGS = '/etc';

const MAX_LINKS = 40;
const MAX_PATH_CHARS = 4096;

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** Where a path really leads, even if its last parts do not exist yet or it is a link to nowhere. */
export function realPath(path: string, base = process.cwd()): string {
  // `resolve` is avoided here, because it would cancel `link/..` before the link is followed.
  const given = isAbsolute(path) ? path : `${base}/${path}`;
  // The system refuses a longer path, so it leads somewhere only if tidying shortens it.
  const absolute = given.length > MAX_PATH_CHARS ? resolve(given) : given;
  return absolute.length > MAX_PATH_CHARS ? absolute : (existingPath(absolute) ?? walk(absolute));
}

/** Follows a path part by part. Like the system, it limits the links of the whole path, so a loop ends soon. */
function walk(absolute: string, onLink?: (link: string, target: string) => void): string {
  const ahead = absolute.split('/').reverse();
  let reached = '/';
  let links = 0;
  for (let part = ahead.pop(); part !== undefined; part = ahead.pop()) {
    const entry = join(reached, part);
    const target = links < MAX_LINKS ? tryOr(() => readlinkSync(entry), undefined) : undefined;
    if (target === undefined) {
      reached = existingPath(entry) ?? entry;
    } else {
      links++;
      onLink?.(entry, target);
      ahead.push(...target.split('/').reverse());
      if (isAbsolute(target)) reached = '/';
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

const existingPath = (path: string) => tryOr(() => realpathSync.native(path), undefined);

export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homedir());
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

export const isDevice = (path: string): boolean => path.startsWith('/dev/');

/** Whether a path names an open pipe, as `<(command)` gives. Such a pipe is in no folder. */
export const isOpenPipe = (path: string): boolean =>
  /^\/dev\/(stdin|fd\/\d+)$/.test(path) && !existsSync(realPath(path));

export const isFolder = (path: string): boolean => tryOr(() => statSync(path).isDirectory(), false);
