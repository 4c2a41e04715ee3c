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
