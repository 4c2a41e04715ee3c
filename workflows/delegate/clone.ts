import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tryOr } from '../../base/errors.ts';
import { git, tryGit } from '../../base/git/git.ts';
import type { Repository } from '../../base/git/repository.ts';
import { realPath } from '../../base/os/paths.ts';
import { removeFolder } from '../../base/os/remove.ts';
import { listFolder, makeFolder, statePath, writePrivate } from '../../base/state/files.ts';
import { openWorktree, type Worktree } from './worktree.ts';

/** The folder of the clones in which a task's commands run, and of their private homes. */
export const clonesPath = (id: string): string => realPath(statePath('clones', id));

/** Makes a clone at `root` that has `commit` checked out on `branch`. It shares nothing with the repository but its objects, which it only reads. */
export async function makeClone(
  root: string,
  repository: Repository,
  commit: string,
  branch: string,
): Promise<Worktree> {
  const worktree = await openWorktree(makeFolder(root), repository, commit);
  await worktree.run(['read-tree', '--reset', '-u', '--no-recurse-submodules', commit]);
  await renewGitFolder(worktree, branch);
  return worktree;
}

/**
 * Gives a clone a new `.git`, at its base and with our index. A command may have put a hook or a filter in the old
 * one, which the next `git status` of a vendor or of the user would run outside any sandbox.
 */
export async function renewGitFolder(worktree: Worktree, branch: string): Promise<void> {
  const { root, repository, base, submodules } = worktree;
  const { root: source, commonDir } = repository;
  for (const folder of [root, ...submodules.map((path) => join(root, path))])
    if (realPath(folder) === folder) removeFolder(join(folder, '.git'));

  // Builds take their version from the tags, and submodules may name their address relative to origin.
  const format = '--format=%(objectname) %(refname)';
  const objectFormat = base.length === 40 ? 'sha1' : 'sha256';
  const [refs, origin] = await Promise.all([
    git(['for-each-ref', format, 'refs/remotes', 'refs/tags'], { cwd: source }),
    tryGit(['config', 'remote.origin.url'], { cwd: source }),
    git(['init', '--quiet', '--template=', `--object-format=${objectFormat}`, `--initial-branch=${branch}`], {
      cwd: root,
      env: { GIT_DEFAULT_REF_FORMAT: 'files' },
    }),
  ]);
  const write = (name: string, text: string) => writePrivate(join(root, '.git', name), text);
  write('objects/info/alternates', `${join(commonDir, 'objects')}\n`);
  write('packed-refs', `${base} refs/heads/${branch}\n${refs && `${refs}\n`}`);
  makeFolder(join(root, '.git/hooks'));
  copyFileSync(worktree.index, join(root, '.git/index'));
  if (existsSync(join(commonDir, 'shallow')))
    copyFileSync(join(commonDir, 'shallow'), join(root, '.git/shallow'));
  const address = origin?.replace(/(?<=^https?:\/\/)[^/]*@/, '') ?? source;
  await git(['config', 'remote.origin.url', address], { cwd: root });
}

/** A task of format 1 was a linked worktree. This makes the repository forget it, and says whether it was one. */
export function unlinkWorktree(root: string, { commonDir }: Repository): boolean {
  const parent = join(commonDir, 'worktrees');
  const leadsHere = (gitDir: string) =>
    realPath(dirname(readFileSync(join(gitDir, 'gitdir'), 'utf8').trimEnd()), gitDir) === root;
  const link = listFolder(parent)
    .map((name) => join(parent, name))
    .find((gitDir) => tryOr(() => leadsHere(gitDir), false));
  if (link) removeFolder(link);
  return link !== undefined;
}
