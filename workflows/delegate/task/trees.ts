import { hasCode } from '../../../base/errors.ts';
import { diffTrees } from '../../../base/git/diff.ts';
import { git, splitNul, tryGit } from '../../../base/git/git.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { withNewIndex } from '../../../base/git/scratch.ts';
import { editTree } from '../../../base/git/tree.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { openWorktree } from '../clone/worktree.ts';

export const isAncestor = async (cwd: string, older: string, newer: string): Promise<boolean> =>
  (await tryGit(['merge-base', '--is-ancestor', older, newer], { cwd })) !== undefined;

/** For `a/b/c`, these are `a`, `a/b` and `a/b/c`. */
export const stepsTo = (path: string) =>
  path.split('/').map((_, at, names) => names.slice(0, at + 1).join('/'));

/** The tree of `onto` with the change from `from` to `to`. There is none if `onto` differs from `from` where that change is. */
export async function transplant(
  cwd: string,
  from: string,
  to: string,
  onto: string,
): Promise<string | undefined> {
  const [change, other] = await Promise.all([diffTrees(from, to, { cwd }), diffTrees(from, onto, { cwd })]);
  const files = new Set(other.map(({ path }) => path));
  const places = new Set([...files].flatMap(stepsTo));
  if (change.some(({ path }) => places.has(path) || stepsTo(path).some((step) => files.has(step))))
    return undefined;
  const entries = change.flatMap(({ before, after }) => after ?? (before ? { ...before, mode: '0' } : []));
  return withScratch((makeScratch) => editTree(onto, entries, withNewIndex({ cwd }, makeScratch())));
}

/** Merges the change from `from` to `to` into the commit `onto`, away from the user's files. A conflict gives no tree. */
export async function mergeChange(
  repository: Repository,
  from: string,
  to: string,
  onto: string,
): Promise<{ tree?: string; conflicts: string[] }> {
  const tree = await transplant(repository.root, from, to, onto);
  if (tree) return { tree, conflicts: [] };
  return withScratch(async (makeScratch) => {
    const { options } = await openWorktree(makeScratch(makeScratch()), repository, onto);
    await git(['read-tree', onto], options);
    try {
      // `merge-tree --merge-base` would need Git 2.40. Exit 1 means a conflict.
      await git(['merge-recursive', from, '--', onto, to], options);
    } catch (error) {
      if (!hasCode((error as Error).cause, '1')) throw error;
      const unmerged = splitNul(await git(['ls-files', '--unmerged', '-z'], options));
      return { conflicts: [...new Set(unmerged.map((entry) => entry.slice(entry.indexOf('\t') + 1)))] };
    }
    return { tree: await git(['write-tree'], options), conflicts: [] };
  });
}
