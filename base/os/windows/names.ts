import { isDeviceName } from './path.ts';

/** A colon names a stream, a backslash a folder, and Windows drops a dot or a space at the end. `GIT~1` is short for `.git`. */
export const isWindowsName = (name: string): boolean =>
  !/[<>:"\\|?*]|[^ -\uFFFF]|[. ]$|^git~1$/i.test(name) && !isDeviceName(name);
