import { statSync } from 'node:fs';
import { rmSync } from '../os/files.ts';
import { DAY_MS, listFolder } from './files.ts';

/** How much of one kind is kept. */
export interface Cap {
  files: number;
  bytes: number;
  days: number;
}

/** The files of a folder, newest first. After the clock was set back, a file that is dated ahead is not the newest. */
export function listByAge(folder: string): { path: string; size: number; mtimeMs: number }[] {
  const entries = listFolder(folder).flatMap((name) => {
    const path = `${folder}/${name}`;
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? [{ path, size: stats.size, mtimeMs: stats.mtimeMs }] : [];
  });
  const now = Date.now() + 1000;
  return entries.sort((a, b) => Math.abs(now - a.mtimeMs) - Math.abs(now - b.mtimeMs));
}

/** Returns the oldest items, which exceed the cap, but never the newest one. Expects newest first. */
export function overCap<T>(
  items: T[],
  cap: Cap,
  measure: (item: T) => { size: number; mtimeMs: number },
): T[] {
  let bytes = 0;
  return items.filter((item, index) => {
    const { size, mtimeMs } = measure(item);
    bytes += size;
    return index > 0 && (index >= cap.files || bytes > cap.bytes || Date.now() - mtimeMs > cap.days * DAY_MS);
  });
}

export function prune(folder: string, cap: Cap): void {
  for (const { path } of overCap(listByAge(folder), cap, (file) => file)) rmSync(path, { force: true });
}
