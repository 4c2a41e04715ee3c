import { chmodSync, mkdtempSync, readdirSync } from 'node:fs';
import { hasCode, MachineError, messageOf, tryOr } from '../errors.ts';
import { bookkeep } from '../warnings.ts';
import { type Entry, readFolder, rmSync } from './files.ts';
import { join, tmpdir } from './path.ts';
import { realPath } from './paths.ts';
import { IS_WINDOWS } from './system.ts';
import { leaveFolder } from './windows/presence.ts';

const UNWALKED = ['.git', 'node_modules'];

export const entriesOf = (folder: string): Entry[] => tryOr(() => readFolder(folder), []);

/** Lists what is under a folder, shallowest first and following no link. `isWhole` is false if it stopped at `maxEntries`. */
export function listTree(root: string, maxEntries: number) {
  const entries: { path: string; isLink: boolean }[] = [];
  const folders = [root];
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      if (entries.length === maxEntries) return { entries, isWhole: false };
      const path = join(folder, entry.name);
      entries.push({ path, isLink: entry.isSymbolicLink() });
      if (entry.isDirectory() && !UNWALKED.includes(entry.name)) folders.push(path);
    }
  }
  return { entries, isWhole: true };
}

/** Gives `action` a way to make private, empty folders, and removes them when it is done. */
export async function withScratch<T>(
  action: (makeScratch: (parent?: string) => string) => Promise<T>,
): Promise<T> {
  const folders: string[] = [];
  function makeScratch(parent?: string): string {
    try {
      const folder = realPath(mkdtempSync(join(parent ?? tmpdir(), 'agy-dispatch-')));
      folders.push(folder);
      return folder;
    } catch (cause) {
      const advice = parent
        ? `Make ${parent} writable.`
        : `Set ${IS_WINDOWS ? 'TEMP' : 'TMPDIR'} to a writable folder.`;
      throw new MachineError(`cannot make a temporary folder: ${messageOf(cause)}`, advice, { cause });
    }
  }
  try {
    return await action(makeScratch);
  } finally {
    folders.forEach(leaveFolder);
    for (const folder of folders)
      await bookkeep(`remove ${folder}`, () => rmSync(folder, { recursive: true, force: true }));
  }
}

/** Removes a folder, even if it holds read-only ones, as Go's module cache does. No link is followed. */
export function removeFolder(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch (error) {
    if (!hasCode(error, 'EACCES', 'EPERM', 'ENOTEMPTY')) throw error;
    makeWritable(Buffer.from(path));
    rmSync(path, { recursive: true, force: true });
  }
}

function makeWritable(folder: Buffer): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true, encoding: 'buffer' }))
    if (entry.isDirectory()) makeWritable(Buffer.concat([folder, Buffer.from('/'), entry.name]));
}
