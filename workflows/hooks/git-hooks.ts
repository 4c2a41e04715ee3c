import { lstatSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { git, splitNul, tryGit } from '../../base/git/git.ts';
import type { Repository } from '../../base/git/repository.ts';
import { EXECUTABLE, VERSION } from '../../base/installation.ts';
import { isInside } from '../../base/os/paths.ts';
import { hookLine, hookScript, isOwnHook, lineToAdd } from '../../base/os/scripts.ts';
import { warn } from '../../base/warnings.ts';
import { isNpmLink, launcher, stateOf, writeOwned } from '../launcher.ts';

export interface HookChange {
  hook: string;
  path: string;
  action: 'installed' | 'updated' | 'unchanged' | 'removed' | 'absent' | 'foreign';
}

export async function installHook(repository: Repository, hook: string): Promise<HookChange> {
  const { path, text } = await findHook(repository, hook);
  const isPush = hook === 'pre-push';
  const words = ['review', 'check', isPush ? '--pushed' : '--staged'];
  const line = hookLine([stableProgram(), ...words], isPush);
  if (await isIgnored(repository, path))
    warn(
      'hook-path',
      `core.hooksPath puts ${path} among files that Git ignores. A tool such as husky may replace that folder at the next install, and the check would then stop without a word`,
    );
  if (text !== undefined && !isOwnHook(text)) {
    if (text.split('\n').some((own) => own.trim() === lineToAdd(line)))
      return { hook, path, action: 'unchanged' };
    throw new UsageError(
      `${path} is there already, and is not our hook`,
      `Add this line to it${isPush ? ', before anything that reads stdin' : ''}: \`${lineToAdd(line)}\``,
    );
  }
  const script = hookScript(line);
  writeOwned({ path, text: script, mode: 0o755 });
  if (![repository.root, repository.commonDir].some((folder) => isInside(path, folder)))
    warn('shared-hook', `core.hooksPath puts ${path} outside this repository, so others may run it too`);
  return { hook, path, action: text === undefined ? 'installed' : text === script ? 'unchanged' : 'updated' };
}

export async function removeHook(repository: Repository, hook: string): Promise<HookChange> {
  const { path, text } = await findHook(repository, hook);
  if (text === undefined) return { hook, path, action: 'absent' };
  if (!isOwnHook(text)) return { hook, path, action: 'foreign' };
  rmSync(path);
  return { hook, path, action: 'removed' };
}

/** Finds where Git looks for the hook, and what is there. A link or a folder is somebody else's, and has no text. */
async function findHook({ root, commonDir }: Repository, hook: string) {
  const command = ['config', '-z', '--type=path', '--get-all', 'core.hooksPath'];
  // The last value is ours: our `git` helper sets it to turn hooks off.
  const configured = splitNul(await git(command, { cwd: root })).at(-2);
  const folder = configured === undefined ? join(commonDir, 'hooks') : resolve(root, configured);
  if (configured === '' || statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new UsageError(
      `Git runs no hooks here, because "${configured ?? folder}" is not a folder`,
      'Unset core.hooksPath, or point it at a folder.',
    );
  const path = join(folder, hook);
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return { path, text: stats && (stats.isFile() ? readFileSync(path, 'utf8') : '') };
}

async function isIgnored({ root, commonDir }: Repository, path: string): Promise<boolean> {
  if (isInside(path, commonDir)) return false;
  return (await tryGit(['check-ignore', '--quiet', '--', path], { cwd: root })) !== undefined;
}

/** Prefers the launcher, because an update removes the plugin's folder, which is named after its version. */
function stableProgram(): string {
  const file = launcher();
  if (isNpmLink() || ['current', 'outdated'].includes(stateOf(file))) return file.path;
  if (EXECUTABLE.includes(VERSION))
    warn(
      'hook-path',
      'the hook names a folder that the next update removes. Run `agy-dispatch setup`, then install the hook again',
    );
  return EXECUTABLE;
}
