import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { MachineError, tryOr } from '../errors.ts';
import { homedir, join, resolve } from './path.ts';
import { pathFolders, which } from './processes/programs.ts';
import { IS_WINDOWS } from './system.ts';
import {
  firstProgram,
  fitsDoubleQuotes,
  inWindowsShell,
  isBareWord,
  isCmd,
  profileFolders,
  scriptShellIn,
  toolVariables,
} from './windows/shell.ts';

/** A word that a POSIX shell reads back unchanged. On Windows so do PowerShell and cmd.exe, where one spelling can suit all. */
export function shellQuote(word: string): string {
  if (IS_WINDOWS ? isBareWord(word) : /^[\w@+:,./-]+$/.test(word)) return word;
  return IS_WINDOWS && fitsDoubleQuotes(word) ? `"${word}"` : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Commands to run one after another, in backquotes. The PowerShell that comes with Windows has no `&&`. */
export const spellSteps = (commands: string[]): string =>
  `\`${commands.join(IS_WINDOWS ? '` and then `' : ' && ')}\``;

/** The words of a command that copies what is in one folder into another. */
export const copyCommand = (from: string, to: string): string[] =>
  IS_WINDOWS
    ? ['node', '-e', 'fs.promises.cp(process.argv[1], process.argv[2], { recursive: true })', from, to]
    : ['cp', '-RPf', `${from}/.`, to];

/** Whether a command can be given named pipes, and descriptors beyond its usual three. */
export const HAS_DESCRIPTORS = !IS_WINDOWS;

const DEFAULT_SHELL = IS_WINDOWS ? process.env.ComSpec || 'cmd.exe' : 'bash';

/** The program and arguments that run a command line which the user wrote. */
export const inShell = (command: string, shell = DEFAULT_SHELL) =>
  IS_WINDOWS ? inWindowsShell(command, shell) : { file: shell, args: ['-c', command] };

/** The shell for the user's commands. On Windows it is npm's, so the project's .npmrc may name it. */
export async function findShell(readProjectNpmrc: () => Promise<string | undefined>): Promise<string> {
  if (!IS_WINDOWS) return DEFAULT_SHELL;
  const { npm_config_script_shell: named, npm_config_userconfig: own, APPDATA = homedir() } = process.env;
  const files = [own || join(homedir(), '.npmrc'), join(APPDATA, 'npm/etc/npmrc')];
  const texts = files.map((file) => tryOr(() => readFileSync(file, 'utf8'), ''));
  const shell = named || scriptShellIn([(await readProjectNpmrc()) ?? '', ...texts]) || DEFAULT_SHELL;
  const found = which(shell.replace(/\$\{(\w+)\}/g, (whole, name) => process.env[name] ?? whole));
  if (found) return found;
  throw new MachineError(
    `commands run in npm's script shell, and there is no program ${shell}`,
    'Correct `script-shell` with `npm config set`, or remove it with `npm config delete script-shell`.',
  );
}

/** cmd.exe exits 1 for a program that it cannot find, and says so in the user's language. So we look for the program. */
export function couldNotStart(
  command: string,
  exitCode: number,
  cwd: string,
  shell = DEFAULT_SHELL,
): boolean {
  if (!IS_WINDOWS || !isCmd(shell)) return exitCode === 126 || exitCode === 127;
  const program = exitCode === 1 ? firstProgram(command) : undefined;
  if (program === undefined) return exitCode === 9009;
  const places = /[\\/]/.test(program) ? [cwd] : pathFolders();
  const endings = ['', ...(process.env.PATHEXT ?? '').split(';')];
  const isFile = (path: string) => tryOr(() => statSync(path).isFile(), false);
  return !places.some((folder) => endings.some((ending) => isFile(resolve(folder, program + ending))));
}

/** What else commands get when they have no sandbox. On Windows that is a private profile, which is made in `folder`. */
export function unconfinedProfile(
  folder: string,
  isSetup: boolean,
  isPrivate: boolean,
): Record<string, string> {
  if (!IS_WINDOWS || !isPrivate) return {};
  const folders = profileFolders(folder);
  for (const path of Object.values(folders)) mkdirSync(path, { recursive: true });
  const [, HOMEDRIVE = '', HOMEPATH = ''] = /^(\w:)?(.*)/.exec(folders.HOME ?? '') ?? [];
  return { ...toolVariables(process.env, isSetup, existsSync), ...folders, HOMEDRIVE, HOMEPATH };
}

/** Windows takes a variable's name in any case. */
export const variableName = (name: string): string => (IS_WINDOWS ? name.toUpperCase() : name);

/** How many characters the paths on one command line may take. */
export const MAX_ARGUMENT_CHARS = IS_WINDOWS ? 24_000 : 500_000;

export const SH = '/bin/sh';
export const ECHO = '/bin/echo';

/** A PATH on which our own scripts find the system's programs first. */
export const systemPath = (): string => `/usr/bin:/bin:${process.env.PATH}`;

/** Some sandboxes forbid the sockets that Node uses as pipes to a child. */
export const canUsePipes = (): boolean =>
  spawnSync('/bin/sh', ['-c', ':'], { timeout: 2000 }).error === undefined;
