import { lstatSync, readFileSync, statSync } from 'node:fs';
import { UsageError } from '../../../base/errors.ts';
import { git, splitNul } from '../../../base/git/git.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { basename, dirname, join, resolve } from '../../../base/os/path.ts';

interface HookFile {
  path: string;
  /** A link or a folder is somebody else's, and its text is empty. */
  text?: string;
  /** Under husky, this is the generated script that Git runs, and that runs `path`. */
  forwarder?: { path: string; text?: string };
}

/** Finds the file that holds a Git hook's commands, and what is in it. */
export async function findHook({ root, commonDir }: Repository, hook: string): Promise<HookFile> {
  const command = ['config', '-z', '--type=path', '--get-all', 'core.hooksPath'];
  // The last value is ours: our `git` helper sets it to turn hooks off.
  const configured = splitNul(await git(command, { cwd: root })).at(-2);
  const folder = configured === undefined ? join(commonDir, 'hooks') : resolve(root, configured);
  if (configured === '' || statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new UsageError(
      `Git runs no hooks here, because "${configured ?? folder}" is not a folder`,
      'Unset core.hooksPath, or point it at a folder.',
    );
  const called = readHook(join(folder, hook));
  // Husky rewrites its folder `_` at every install, with scripts that run their namesakes in the folder above.
  return basename(folder) === '_' ? { ...readHook(join(dirname(folder), hook)), forwarder: called } : called;
}

function readHook(path: string): HookFile {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return { path, text: stats && (stats.isFile() ? readFileSync(path, 'utf8') : '') };
}
