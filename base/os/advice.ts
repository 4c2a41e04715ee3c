import { IS_WINDOWS } from './system.ts';

// `setup` and `doctor` take from here what they say about the user's own system.

/** On Windows a folder inherits who may open it, and its mode says nothing about that. */
export const HAS_MODES = !IS_WINDOWS;

const ON_WINDOWS = {
  Node: 'winget install OpenJS.NodeJS.LTS',
  Git: 'winget install Git.Git',
  agy: 'irm https://antigravity.google/cli/install.ps1 | iex',
};

/** Words that follow the advice to install a program, where the system has one usual command for that. */
export const howToInstall = (program: keyof typeof ON_WINDOWS): string =>
  IS_WINDOWS ? ` (in PowerShell: \`${ON_WINDOWS[program]}\`)` : '';

export const howToAddToPath = (folder: string): string =>
  IS_WINDOWS
    ? `Add ${folder.replaceAll('/', '\\')} to your Path under "Edit environment variables for your account" in the Start menu, and open a new terminal.`
    : `Add ${folder} to your PATH.`;
