import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { stateHome } from '../config/environment.ts';
import { hasCode } from '../errors.ts';
import { renameSync, rmSync } from '../os/files.ts';
import { basename, dirname, join } from '../os/path.ts';

/** The version of every stored file. A change of format raises it and brings a migration. */
export const FORMAT = 2;
export const DAY_MS = 86_400_000;

export const statePath = (...parts: string[]): string => join(stateHome(), ...parts);

/** Where records live. No release with an earlier format looks here, so none can run, change or prune them. */
export const recordsPath = (...parts: string[]): string => statePath('records', ...parts);

export function makeFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/**
 * Writes a file atomically, so that readers see the old one or the new one. With `flush`, that holds even after a
 * power cut. The write-file-atomic package is not used, because it adds about 8 ms to every call.
 */
export function writePrivate(path: string, content: string, { flush = false } = {}): string {
  makeFolder(dirname(path));
  const draft = `${path}.${process.pid}-${randomHex()}`;
  try {
    writeFileSync(draft, content, { mode: 0o600, flag: 'wx', flush });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
  return path;
}

/** Removes the drafts that a killed `writePrivate` left. The caller must hold the file's lock. */
export function removeDrafts(path: string): void {
  const drafts = listFolder(dirname(path)).filter(
    (name) => name.replace(/\.\d+-[\da-f]{8}$/, '.') === `${basename(path)}.`,
  );
  for (const name of drafts) rmSync(join(dirname(path), name), { force: true });
}

export function listFolder(path: string): string[] {
  try {
    return readdirSync(path);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw error;
  }
}

/** Returns an id that sorts by time and is unique across processes. */
export function newId(): string {
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
  return `${time}-${process.pid}-${randomHex()}`;
}

/** This is random enough for names, but not for secrets. node:crypto would slow the start of every call. */
export function randomHex(): string {
  return Math.floor(Math.random() * 2 ** 32)
    .toString(16)
    .padStart(8, '0');
}
