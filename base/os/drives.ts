// Other programs spell a path such as `C:/Users/ana` in their own ways. A path with no drive stays as it is.

const DRIVE = /^([A-Z]):(?=\/)/;

export const hasDrive = (path: string): boolean => DRIVE.test(path);

/** As in `/Users/ana`. */
export const withoutDrive = (path: string): string => path.replace(DRIVE, '');

/** As in `/c/Users/ana`. */
export const withDriveAsFolder = (path: string): string =>
  path.replace(DRIVE, (_, letter: string) => `/${letter.toLowerCase()}`);

/** As in `C:\Users\ana`. */
export const withBackslashes = (path: string): string => (hasDrive(path) ? path.replaceAll('/', '\\') : path);

/** The top of a path's drive, or `/`. */
export const topOf = (path: string): string => `${DRIVE.exec(path)?.[0] ?? ''}/`;

/** Whether a real path is on a network share, as `//server/share` is. */
export const isOnShare = (real: string): boolean => real.startsWith('//');
