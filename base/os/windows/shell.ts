import { win32 } from 'node:path';

/** Whether PowerShell, cmd.exe and Git Bash all read a word back unchanged with no quotes, or in double quotes. */
export const isBareWord = (word: string): boolean => /^(?:--?[\w-]*|[\w+.:/][\w+:./-]*)$/.test(word);
export const fitsDoubleQuotes = (word: string): boolean => !/["$`!“”„\r\n]|\\\\|\\$/.test(word);

/** The `script-shell` of the first of these .npmrc texts that names one. */
export function scriptShellIn(texts: string[]): string | undefined {
  const lines = texts.map((text) => [...text.matchAll(/^[ \t\uFEFF]*script-shell[ \t]*=(.*)/gm)].at(-1));
  const value = lines.find(Boolean)?.[1]?.trim();
  const path = /^(["'])(.*)\1$/.exec(value ?? '')?.[2] ?? value?.replace(/\s*[;#].*/, '');
  return path && path !== 'null' ? path.replace(/(?<!^)\\\\/g, '\\') : undefined;
}

export const isCmd = (shell: string): boolean => /(?:^|[\\/])cmd(?:\.exe)?$/i.test(shell);

/** Starts a command line as npm does. cmd.exe reads its line raw, and would take a slash in its own path for a flag. */
export const inWindowsShell = (command: string, shell: string) =>
  isCmd(shell)
    ? { file: win32.normalize(shell), args: ['/d', '/s', '/c', `"${command}"`], verbatim: true }
    : { file: shell, args: ['-c', command] };

const BUILT_IN =
  /^(?:assoc|break|call|cd|chdir|cls|color|copy|date|del|dir|echo|endlocal|erase|exit|for|ftype|goto|if|md|mkdir|mklink|move|path|pause|popd|prompt|pushd|rd|rem|ren|rename|rmdir|set|setlocal|shift|start|time|title|type|ver|verify|vol)(?:$|[.:\\])/i;

/** The program with which a line of cmd.exe starts, unless it is built in or a variable names it. */
export function firstProgram(command: string): string | undefined {
  const word = /^[\s@(]*((?:"[^"]*"|[^\s"&|<>()/,;=])+)/.exec(command)?.[1]?.replaceAll('"', '');
  return word && !BUILT_IN.test(word) && !/[%^]|^\d$/.test(word) ? word : undefined;
}

/** Where tools keep their programs and downloads: a variable, the folder of the profile, and the place below it. */
const SHARED = [
  'GIT_CONFIG_GLOBAL USERPROFILE .gitconfig',
  'npm_config_cache LOCALAPPDATA npm-cache',
  'npm_config_prefix APPDATA npm',
  'COREPACK_HOME LOCALAPPDATA node/corepack',
  'VOLTA_HOME LOCALAPPDATA Volta',
  'MISE_DATA_DIR LOCALAPPDATA mise',
  'PLAYWRIGHT_BROWSERS_PATH LOCALAPPDATA ms-playwright',
  'CYPRESS_CACHE_FOLDER LOCALAPPDATA Cypress/Cache',
  'PYTHONUSERBASE APPDATA Python',
  'PIP_CACHE_DIR LOCALAPPDATA pip/cache',
  'UV_CACHE_DIR LOCALAPPDATA uv/cache',
  'UV_PYTHON_INSTALL_DIR APPDATA uv/python',
  'CARGO_HOME USERPROFILE .cargo',
  'RUSTUP_HOME USERPROFILE .rustup',
  'GOPATH USERPROFILE go',
  'GOCACHE LOCALAPPDATA go-build',
  'GOENV APPDATA go/env',
  'GRADLE_USER_HOME USERPROFILE .gradle',
  'NUGET_PACKAGES USERPROFILE .nuget/packages',
];
/** A set-up also gets the settings with which it signs in to a registry. */
const FOR_SET_UPS = [
  'npm_config_userconfig USERPROFILE .npmrc',
  'PIP_CONFIG_FILE APPDATA pip/pip.ini',
  'UV_CONFIG_FILE APPDATA uv/uv.toml',
];

/** The folders of a private profile in `folder`, by their variables. */
export function profileFolders(folder: string): Record<string, string> {
  const [home, tmp] = [win32.join(folder, 'home'), win32.join(folder, 'tmp')];
  const data = (name: string) => win32.join(home, 'AppData', name);
  return {
    HOME: home,
    USERPROFILE: home,
    APPDATA: data('Roaming'),
    LOCALAPPDATA: data('Local'),
    TEMP: tmp,
    TMP: tmp,
  };
}

/** The variables that lead tools from a private profile to what the user has installed, unless `env` has them already. */
export function toolVariables(
  env: NodeJS.ProcessEnv,
  isSetup: boolean,
  exists: (path: string) => boolean,
): Record<string, string> {
  const places = [...SHARED, ...(isSetup ? FOR_SET_UPS : [])].flatMap((row) => {
    const [name = '', folder = '', below = ''] = row.split(' ');
    const path = win32.join(env[folder] ?? '', below);
    return env[folder] && !env[name] && exists(path) ? [[name, path]] : [];
  });
  return Object.fromEntries(places);
}
