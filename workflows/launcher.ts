import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { UsageError } from '../base/errors.ts';
import { EXECUTABLE, NPM_PROGRAM, VERSION } from '../base/installation.ts';
import { basename, dirname, homedir, join } from '../base/os/path.ts';
import { realPath } from '../base/os/paths.ts';
import { launcherFiles } from '../base/os/scripts.ts';
import { listFolder, writePrivate } from '../base/store/files.ts';
import { claudeHome, defaultClaudeHome, ORPHAN_MARK } from '../wrapper/vendors/claude/home.ts';
import { codexHome, defaultCodexHome } from '../wrapper/vendors/codex/host.ts';
import { isAtLeast } from '../wrapper/vendors/version.ts';

export const launcherPath = (): string => join(homedir(), '.local', 'bin', 'agy-dispatch');

/** The launcher gives terminals, hooks, schedules and Codex's rule a path that no update changes. */
export function launcher(): OwnedFile[] {
  const files = launcherFiles({ mark: MARK, program: findProgram() });
  return files.map(([extension, text]) => ({ path: launcherPath() + extension, text, mode: 0o755 }));
}

/**
 * A host keeps each version of the plugin in a folder of its own, so the launcher looks for the newest on every run.
 * It names this program instead only if no host has this version or a later one, as after an install with npm alone.
 */
function findProgram() {
  const root = dirname(dirname(EXECUTABLE));
  const hosts = [defaultClaudeHome(), defaultCodexHome(), claudeHome(), codexHome()];
  const hostCaches = hosts.map((host) => realPath(join(host, 'plugins/cache/agy-dispatch/agy-dispatch')));
  const caches = [
    ...new Set(basename(root).startsWith(VERSION) ? [...hostCaches, dirname(root)] : hostCaches),
  ];
  return caches.some(isUpToDate) ? { versionsIn: caches, unless: ORPHAN_MARK } : EXECUTABLE;
}

const isUpToDate = (cache: string) =>
  listFolder(cache).some(
    (name) =>
      /^\d/.test(name) &&
      isAtLeast(name, VERSION) &&
      existsSync(join(cache, name, 'bin/agy-dispatch')) &&
      !existsSync(join(cache, name, ORPHAN_MARK)),
  );

/** When npm's prefix is ~/.local, npm links our program at the launcher's path, and that link works as well. */
export function isNpmLink(): boolean {
  return [NPM_PROGRAM, EXECUTABLE].some((program) => realPath(program) === realPath(launcherPath()));
}

export function installLauncher(): void {
  if (isNpmLink()) return;
  const files = launcher().filter((file) => stateOf(file) !== 'current');
  const foreign = files.find((file) => stateOf(file) === 'foreign');
  if (foreign)
    throw new UsageError(
      `${foreign.path} is there already, and is not our launcher`,
      'Move it away, then run this again.',
    );
  files.forEach(writeOwned);
}

export const isOurs = (file: OwnedFile): boolean => ['current', 'outdated'].includes(stateOf(file));

/** Marks the files that `setup` may replace or remove. */
export const MARK = '# Written by `agy-dispatch setup`; `agy-dispatch setup --undo` removes it.';

export interface OwnedFile {
  path: string;
  text: string;
  mode: number;
}

export function stateOf({ path, text }: OwnedFile): 'missing' | 'current' | 'outdated' | 'foreign' {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return 'missing';
  const present = stats.isFile() ? readFileSync(path, 'utf8') : '';
  if (present === text) return 'current';
  return present.includes(MARK) ? 'outdated' : 'foreign';
}

export function writeOwned({ path, text, mode }: OwnedFile): void {
  // The folders are shared with other programs, so they get the usual mode.
  mkdirSync(dirname(path), { recursive: true });
  chmodSync(writePrivate(path, text), mode);
}
