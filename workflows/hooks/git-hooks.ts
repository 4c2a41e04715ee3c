import { UsageError } from '../../base/errors.ts';
import { tryGit } from '../../base/git/git.ts';
import type { Repository } from '../../base/git/repository.ts';
import { EXECUTABLE, VERSION } from '../../base/installation.ts';
import { rmSync } from '../../base/os/files.ts';
import { isInside } from '../../base/os/paths.ts';
import {
  checksFirst,
  FORWARDING_HOOK,
  hookLine,
  hookScript,
  isOwnHook,
  lineToAdd,
  starvesLfs,
} from '../../base/os/scripts.ts';
import { warn } from '../../base/warnings.ts';
import { isNpmLink, isOurs, launcher, launcherPath, writeOwned } from '../launcher.ts';
import { findHook } from '../review/check/hook-file.ts';

export interface HookChange {
  hook: string;
  path: string;
  action: 'installed' | 'updated' | 'unchanged' | 'removed' | 'absent' | 'foreign';
}

export async function installHook(repository: Repository, hook: string): Promise<HookChange> {
  const { path, text, forwarder } = await findHook(repository, hook);
  const isPush = hook === 'pre-push';
  const words = ['review', 'check', isPush ? '--pushed' : '--staged'];
  const line = hookLine([stableProgram(), ...words], isPush);
  if (await isIgnored(repository, path))
    warn(
      'hook-path',
      `core.hooksPath puts ${path} among files that Git ignores. A tool may replace that folder at its next install, and the check would then stop without a word`,
    );
  else if (forwarder)
    warn(
      'hook-path',
      `husky runs ${path}. Commit that file, and run husky's install in each new worktree, since Git runs no hook there until then`,
    );
  if (text !== undefined && !isOwnHook(text)) {
    const added = lineToAdd(line, isPush);
    const hasLine = text.split('\n').some((own) => [added, lineToAdd(line, false)].includes(own.trim()));
    if (hasLine && (!isPush || (checksFirst(text) && !starvesLfs(text))))
      return { hook, path, action: 'unchanged' };
    throw new UsageError(
      `${path} is there already, and is not our hook`,
      `Add this line to it as its first command${hasLine ? ', in place of the check that it has' : ''}: \`${added}\``,
    );
  }
  const script = hookScript(line);
  writeOwned({ path, text: script, mode: 0o755 });
  if (forwarder && (forwarder.text === undefined || isOwnHook(forwarder.text)))
    writeOwned({ path: forwarder.path, text: FORWARDING_HOOK, mode: 0o755 });
  if (![repository.root, repository.commonDir].some((folder) => isInside(path, folder)))
    warn('shared-hook', `core.hooksPath puts ${path} outside this repository, so others may run it too`);
  return { hook, path, action: text === undefined ? 'installed' : text === script ? 'unchanged' : 'updated' };
}

export async function removeHook(repository: Repository, hook: string): Promise<HookChange> {
  const found = await findHook(repository, hook);
  const { path, text } = found.forwarder && isOwnHook(found.forwarder.text ?? '') ? found.forwarder : found;
  if (text === undefined) return { hook, path, action: 'absent' };
  if (!isOwnHook(text)) return { hook, path, action: 'foreign' };
  rmSync(path);
  return { hook, path, action: 'removed' };
}

async function isIgnored({ root, commonDir }: Repository, path: string): Promise<boolean> {
  if (isInside(path, commonDir)) return false;
  return (await tryGit(['check-ignore', '--quiet', '--', path], { cwd: root })) !== undefined;
}

/** Prefers the launcher, because an update removes the plugin's folder, which is named after its version. */
function stableProgram(): string {
  if (isNpmLink() || launcher().every(isOurs)) return launcherPath();
  if (EXECUTABLE.includes(VERSION))
    warn(
      'hook-path',
      'the hook names a folder that the next update removes. Run `agy-dispatch setup`, then install the hook again',
    );
  return EXECUTABLE;
}
