import { homedir, isAbsolute, join, standardPath } from './path.ts';
import { IS_WINDOWS } from './system.ts';

// Where each system keeps its own files, and its users' settings and credentials.

/** The folder that a variable names, if that is an absolute path. */
export function folderIn(variable: string): string | undefined {
  const folder = standardPath(process.env[variable] ?? '');
  return isAbsolute(folder) ? folder : undefined;
}

const windowsFolder = () => folderIn('SystemRoot') ?? 'C:/Windows';
const roaming = () => folderIn('APPDATA') ?? join(homedir(), 'AppData/Roaming');
const local = () => folderIn('LOCALAPPDATA') ?? join(homedir(), 'AppData/Local');

/** Where a program keeps a user's state, unless an XDG variable moves them. */
export const usualStateFolder = (): string => (IS_WINDOWS ? local() : join(homedir(), '.local/state'));

/** A working folder that always exists, and from which no program loads a project's settings. */
export const NEUTRAL_FOLDER = IS_WINDOWS ? windowsFolder() : '/';

/** The folders that hold the system's programs, libraries and settings. */
export const SYSTEM_FOLDERS = IS_WINDOWS
  ? [windowsFolder(), ...['ProgramFiles', 'ProgramFiles(x86)'].flatMap((name) => folderIn(name) ?? [])]
  : [
      ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/opt', '/sys'],
      ...['/nix/store', '/gnu/store', '/run/current-system', '/snap'],
      ...['/System/Library', '/System/Cryptexes', '/System/Volumes/Preboot', '/Library', '/Applications'],
    ];

const under = (folder: string, names: string) => names.split(/,\s+/).map((name) => join(folder, name));

/** The places of credentials that only Windows or macOS has. */
export function systemCredentials(): string[] {
  if (process.platform === 'darwin')
    return under(
      join(homedir(), 'Library'),
      'Keychains, Cookies, Application Support/Google/Chrome, Application Support/Firefox',
    );
  if (!IS_WINDOWS) return [];
  return [
    ...under(homedir(), '_netrc'),
    ...under(
      roaming(),
      `Microsoft/Credentials, Microsoft/Crypto, Microsoft/Protect, Microsoft/SystemCertificates, Microsoft/Vault,
      Microsoft/UserSecrets, Microsoft/Windows/PowerShell/PSReadLine, gcloud, doctl, rclone, helm,
      GitHub CLI, gnupg, sops, pip, postgresql, NuGet/NuGet.Config, Composer/auth.json, pypoetry/auth.toml,
      terraform.d, terraform.rc, Claude, Antigravity, Mozilla`,
    ),
    ...under(
      local(),
      `Microsoft/Credentials, Microsoft/Vault, Microsoft/TokenBroker, Microsoft/IdentityCache, .IdentityService,
      Microsoft/Edge/User Data, Google/Chrome/User Data, Chromium/User Data, agy-dispatch, github-copilot,
      pnpm/config/rc`,
    ),
    ...under(folderIn('ProgramData') ?? 'C:/ProgramData', 'Microsoft/Crypto, ssh'),
  ];
}
