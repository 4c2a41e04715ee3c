import { IS_WINDOWS } from './system.ts';
import { isWindowsName } from './windows/names.ts';

/** Whether a file can be marked as executable. */
export const KEEPS_MODES = !IS_WINDOWS;

/** Whether the change time that Git notes shows every edit. On Windows it notes when the file was made. */
export const GIT_SEES_CHANGE_TIMES = !IS_WINDOWS;

/** Whether a path in a tree can be a file of that very name here. Another may lead to some other file, or out of the folder. */
export const isPossibleName = (path: string): boolean => !IS_WINDOWS || path.split('/').every(isWindowsName);
