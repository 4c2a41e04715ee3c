import { existsSync, readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';

const MAX_LINKS = 40;

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** Where a path really leads, even if its last parts do not exist yet or it is a link to nowhere. */
export function realPath(path: string, base = process.cwd(), links = 0): string {
  // Not `resolve`, which would cancel `link/..` before the link is followed.
  const absolute = isAbsolute(path) ? path : `${base}/${path}`;
  try {
    return realpathSync.native(absolute);
  } catch {
    const parent = realPath(dirname(absolute), base, links);
    const entry = join(parent, basename(absolute));
    const target = links < MAX_LINKS ? linkTarget(entry) : undefined;
    return target === undefined ? entry : realPath(target, parent, links + 1);
  }
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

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
