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

/** A name like `CLAUDE~1` may be free in a task's clone, and lead to an ignored `.claude` in the user's checkout. */
const SHORT_NAME = /^(?=[^. ]{2,8}(?:\.[^. ]{1,3})?$)[^.]*~\d+(?:\.|$)/;

/** A backslash names a folder, and Windows drops a dot or a space at the end. */
export const isWindowsName = (name: string): boolean =>
  !/[<>"\\|?*]|[^ -\uFFFF]|[. ]$/.test(name) && !SHORT_NAME.test(name) && !isDeviceName(name);

/** Renames a file. Some disks do nothing when only its case changes, so such a file goes by way of a third name. */
export function renameExactly(from: string, to: string): void {
  const via = foldCase(from) === foldCase(to) ? `${from}.${crypto.randomUUID().slice(0, 8)}` : from;
  if (via !== from) renameSync(from, via);
  renameSync(via, to);
}
