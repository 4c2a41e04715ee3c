import { existsSync } from 'node:fs';
import { MachineError, messageOf } from '../../../base/errors.ts';
import { differing } from '../../../base/git/diff.ts';
import { git, tryGit } from '../../../base/git/git.ts';
import { saveTree } from '../../../base/git/save.ts';
import { join } from '../../../base/os/path.ts';
import { hasSecretName } from '../../../base/secrets/file-names.ts';
import { warn } from '../../../base/warnings.ts';
import { findUncommittable, isStorable, type Survey, survey } from './survey.ts';
import type { Worktree } from './worktree.ts';

/** More new ignored files than this are what a build or an install left. */
const MAX_IGNORED = 200;

/**
 * Saves what a person may have done by hand in a task's folder: edits since `start`, and commits.
 * `known` are the trees and commits that need no saving.
 */
export async function saveWork(id: string, worktree: Worktree, start: Survey['files'], known: string[]) {
  const { root, repository, base } = worktree;
  try {
    const commits = await fetchCommits(worktree, [base, ...known]);
    const tree = await treeOnDisk(worktree, start);
    const isKnown = known.includes(tree) || (await worktree.changesTo(tree)).size === 0;
    if (isKnown && commits.length === 0) return;
    const saved = await saveTree(repository, tree, [base, ...commits], id);
    if (saved) warn('work-saved', `${root} held work that is on no branch. ${saved.advice}`);
  } catch (cause) {
    throw new MachineError(
      `the work in ${root} could not be saved first: ${messageOf(cause)}`,
      'Copy what you want from that folder and delete it. Then run the command again.',
      { cause },
    );
  }
}

/** Brings in the commits that only a task's clone has, and names them. Fetching runs nothing that the clone's settings name. */
export async function fetchCommits({ root, repository }: Worktree, known: string[]): Promise<string[]> {
  if (!existsSync(join(root, '.git'))) return [];
  const options = { cwd: repository.root, env: { GIT_ALLOW_PROTOCOL: 'file' } };
  const listing = await tryGit(['ls-remote', root, 'HEAD', 'refs/heads/*', 'refs/stash'], options);
  const tips = [...(listing ?? '').matchAll(/^(\w+)\t((?!refs\/remotes\/).*)/gm)].filter(
    ([, commit = '']) => !known.includes(commit),
  );
  if (tips.length === 0) return [];
  const quietly = [
    '--quiet',
    '--no-tags',
    '--no-write-fetch-head',
    '--no-recurse-submodules',
    '--no-auto-gc',
  ];
  await git(['fetch', ...quietly, root, ...tips.map(([, , ref = '']) => ref)], options);
  const commits = [...new Set(tips.map(([, commit = '']) => commit))];
  const unreached = await git(['rev-list', ...commits, '--single-worktree', '--not', '--all'], options);
  return commits.filter((commit) => unreached.includes(commit));
}

/** The worktree's base, with the edits that were made since `start`. */
export async function treeOnDisk(worktree: Worktree, start: Survey['files']): Promise<string> {
  const { root } = worktree;
  const { files } = survey(root);
  const moved = differing(start, files).filter(
    (path) => !hasSecretName(path) && findUncommittable(worktree, [path]).length === 0,
  );
  const ignored = await worktree.ignored(moved);
  const isWanted = (path: string) => ignored.size <= MAX_IGNORED || !ignored.has(path);
  return worktree.treeWith(
    moved.filter((path) => files.has(path) && isWanted(path) && isStorable(join(root, path))),
    moved.filter((path) => !files.has(path)),
  );
}
