import { execFileSync } from 'node:child_process';
import fs, { type Dirent } from 'node:fs';
import { hasCode } from '../errors.ts';
import { basename, join } from './path.ts';
import { IS_WINDOWS } from './system.ts';

/** The pauses come to a little over two seconds. */
const PAUSES_MS = [5, 10, 20, 40, 80, 160, 320, 500, 500, 500];

/** Whether an error may only mean that a virus scanner, an editor or another process of ours has the file open. */
export const isHeldOpen = (error: unknown): boolean =>
  IS_WINDOWS && hasCode(error, 'EPERM', 'EBUSY', 'EACCES', 'ENOTEMPTY');

/** Repeats an action on a file for as long as another program briefly holds it open, which only Windows minds. */
export function patiently<T>(action: () => T): T {
  for (const pause of PAUSES_MS) {
    try {
      return action();
    } catch (error) {
      if (!isHeldOpen(error)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  return action();
}

export const renameSync: typeof fs.renameSync = (from, to) => patiently(() => fs.renameSync(from, to));
export const rmSync: typeof fs.rmSync = (path, options) => patiently(() => fs.rmSync(path, options));

/** Moves a file or a folder into `folder`. Unlike a rename, this works from one disk to another. */
export function moveInto(path: string, folder: string): void {
  if (!IS_WINDOWS) return void execFileSync('mv', [path, folder], { stdio: 'pipe' });
  const to = join(folder, basename(path));
  try {
    renameSync(path, to);
  } catch (error) {
    if (!hasCode(error, 'EXDEV')) throw error;
    fs.cpSync(path, to, { recursive: true, verbatimSymlinks: true });
    rmSync(path, { recursive: true });
  }
}

export type Entry = Pick<Dirent, 'name' | 'isFile' | 'isDirectory' | 'isSymbolicLink'>;

/** Lists a folder. Windows lists the plain files of a OneDrive folder as links, so there each link is looked at. */
export function readFolder(folder: string | Buffer, encoding: 'utf8' | 'latin1' = 'utf8'): Entry[] {
  const entries = fs.readdirSync(folder, { withFileTypes: true, encoding });
  if (!IS_WINDOWS) return entries;
  return entries.map((entry) => {
    if (!entry.isSymbolicLink()) return entry;
    const { name } = entry;
    const stats = fs.lstatSync(`${folder}/${Buffer.from(name, encoding)}`, { throwIfNoEntry: false });
    return stats ? Object.assign(stats, { name }) : entry;
  });
}
