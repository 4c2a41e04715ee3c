import { IS_WINDOWS } from './system.ts';

// `setup` and `doctor` take from here what they say about the user's own system.

/** On Windows a folder inherits who may open it, and its mode says nothing about that. */
export const HAS_MODES = !IS_WINDOWS;

/** Words that follow the advice to install a program. Only Windows has one command that suits every machine. */
export const howToInstall = (onWindows: string): string =>
  IS_WINDOWS ? ` (in PowerShell: \`${onWindows}\`)` : '';

export const howToAddToPath = (folder: string): string =>
  IS_WINDOWS
    ? `Add ${folder.replaceAll('/', '\\')} to your Path under "Edit environment variables for your account" in the Start menu, and open a new terminal.`
    : `Add ${folder} to your PATH.`;
