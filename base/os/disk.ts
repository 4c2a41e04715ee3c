import { renameSync } from './files.ts';
import { foldCase } from './path.ts';
import { IS_WINDOWS } from './system.ts';
import { isDeviceName } from './windows/path.ts';

/** Whether a file can be marked as executable. */
export const KEEPS_MODES = !IS_WINDOWS;

/** Whether the change time that Git notes shows every edit. On Windows it notes when the file was made. */
export const GIT_SEES_CHANGE_TIMES = !IS_WINDOWS;

/** Whether a path in a tree can be a file of that very name here. Another may lead to some other file, or out of the folder. */
export const isPossibleName = (path: string): boolean => !IS_WINDOWS || path.split('/').every(isWindowsName);

/** A backslash names a folder, and Windows drops a dot or a space at the end. `GIT~1` is short for `.git`. */
export const isWindowsName = (name: string): boolean =>
  !/[<>"\\|?*]|[^ -\uFFFF]|[. ]$|^git~1$/i.test(name) && !isDeviceName(name);

/** Renames a file. Some disks do nothing when only its case changes, so such a file goes by way of a third name. */
export function renameExactly(from: string, to: string): void {
  const via = foldCase(from) === foldCase(to) ? `${from}.${crypto.randomUUID().slice(0, 8)}` : from;
  if (via !== from) renameSync(from, via);
  renameSync(via, to);
}
