// The Windows that the tests run on: this machine, or Wine from the cache that test/windows/wine.js fills.
import { execFileSync } from 'node:child_process';
import { mkdirSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const UNDER_WINE = process.platform !== 'win32';

const cache = process.env.WINE_CACHE ?? join(homedir(), '.cache/agy-dispatch-wine');
mkdirSync(cache, { recursive: true });
export const CACHE = realpathSync(cache);

const installedGit = () =>
  execFileSync('where.exe', ['git.exe'], { encoding: 'utf8' }).replace(/\r?\n.*/s, '');

export const NODE = UNDER_WINE ? join(CACHE, 'node/node.exe') : process.execPath;
export const GIT = UNDER_WINE ? join(CACHE, 'git/mingw64/bin/git.exe') : installedGit();
export const CLAUDE = join(CACHE, 'claude/node_modules/@anthropic-ai/claude-code-win32-x64/claude.exe');

/**
 * A path of the tests' own, as a Windows program is given it: `/tmp/a` is `Z:\tmp\a`.
 * @param {string} path
 */
export const toWindows = (path) => (UNDER_WINE ? path.replace(/^\//, 'Z:/') : path).replaceAll('/', '\\');

/**
 * A path that a Windows program printed, as the tests can open it.
 * @param {string} path
 */
export const fromWindows = (path) => (UNDER_WINE ? path.replaceAll('\\', '/').replace(/^Z:/i, '') : path);

const SYSTEM_ROOT = UNDER_WINE ? 'C:\\windows' : String(process.env.SystemRoot);
export const CMD = `${SYSTEM_ROOT}\\System32\\cmd.exe`;

/** What every Windows program expects to find in its environment. */
export const SYSTEM_ENV = {
  SystemRoot: SYSTEM_ROOT,
  SystemDrive: SYSTEM_ROOT.slice(0, 2),
  windir: SYSTEM_ROOT,
  ComSpec: CMD,
  PATHEXT: '.COM;.EXE;.BAT;.CMD;.VBS;.JS',
  Path: [
    toWindows(dirname(NODE)),
    toWindows(dirname(GIT)),
    `${SYSTEM_ROOT}\\System32`,
    SYSTEM_ROOT,
    `${SYSTEM_ROOT}\\System32\\WindowsPowerShell\\v1.0`,
  ].join(';'),
};

/**
 * The arguments of `bwrap` that run one of Wine's programs in Debian's tree, with no network but its own loopback.
 * @param {string} program
 * @param {string[]} args
 */
export function inDebian(program, args, cwd = '/') {
  const shared = new Set(['/tmp', tmpdir(), CACHE, fileURLToPath(new URL('../../..', import.meta.url))]);
  const env = {
    HOME: join(CACHE, 'home'),
    LANG: 'C.UTF-8',
    PATH: '/usr/bin',
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: 'mscoree,mshtml=',
  };
  return [
    ...['--bind', join(CACHE, 'debian'), '/', '--dev', '/dev', '--proc', '/proc'],
    ...[...shared].flatMap((folder) => ['--bind', folder, folder]),
    ...['--unshare-net', '--clearenv', '--chdir', cwd],
    ...Object.entries(env).flatMap((pair) => ['--setenv', ...pair]),
    `/usr/lib/wine/${program}`,
    ...args,
  ];
}
