import { existsSync } from 'node:fs';
import { MachineError, messageOf } from '../../../base/errors.ts';
import { differing } from '../../../base/git/diff.ts';
import { git, toName, tryGit } from '../../../base/git/git.ts';
import { saveTree } from '../../../base/git/save.ts';
import { saveCopies } from '../../../base/git/save-copies.ts';
import { isRebuilt } from '../../../base/git/save-list.ts';
import { join } from '../../../base/os/path.ts';
import { hasSecretName } from '../../../base/secrets/file-names.ts';
import { warn } from '../../../base/warnings.ts';
import { findUncommittable, isStorable, type Survey, survey } from './survey.ts';
import type { Worktree } from './worktree.ts';

/** More new ignored files than this go into no commit, since a build or an install has probably left them. */
const MAX_IGNORED = 200;

/**
 * Saves what a person may have done by hand in a task's folder: edits since `start`, and commits.
 * `known` are the trees and commits that need no saving. If the folder `isDoomed`, what no commit may hold is copied.
 */
export async function saveWork(
  id: string,
  worktree: Worktree,
  start: Survey['files'],
  known: string[],
  isDoomed = false,
) {
  const { root, repository, base } = worktree;
  try {
    const commits = await fetchCommits(worktree, [base, ...known]);
    const { tree, leftOut } = await readDisk(worktree, start);
    const isKnown = known.includes(tree) || (await worktree.changesTo(tree)).size === 0;
    const saved =
      !(isKnown && commits.length === 0) && (await saveTree(repository, tree, [base, ...commits], id));
    if (saved) warn('work-saved', `${root} held work that is on no branch. ${saved.advice}`);
    if (isDoomed) await copyLeftOut(worktree, leftOut, known);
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

async function copyLeftOut(worktree: Worktree, leftOut: string[], [committed]: string[]): Promise<void> {
  if (leftOut.length === 0) return;
  const held = await worktree.changesTo(committed ?? worktree.base);
  const names = leftOut.filter((path) => !held.has(path)).map(toName);
  if (names.length === 0) return;
  const { ref } = await saveCopies(worktree.root, names);
  warn(
    'work-saved',
    `${worktree.root} held secret or ignored files that no commit may hold. They are copied to ${ref}.`,
  );
}

/** The worktree's base with the edits that were made since `start`, and the edited files that it leaves out and no build makes. */
export async function readDisk(worktree: Worktree, start: Survey['files']) {
  const { root } = worktree;
  const { files } = survey(root);
  const moved = differing(start, files);
  const fit = moved.filter(
    (path) => !hasSecretName(path) && findUncommittable(worktree, [path]).length === 0,
  );
  const ignored = await worktree.ignored(fit);
  const isPresent = (path: string) => files.has(path) && isStorable(join(root, path));
  const held = new Set(
    fit.filter((path) => (ignored.size <= MAX_IGNORED || !ignored.has(path)) && isPresent(path)),
  );
  return {
    tree: await worktree.treeWith(
      [...held],
      fit.filter((path) => !files.has(path)),
    ),
    leftOut: moved.filter((path) => !held.has(path) && !isRebuilt(path) && isPresent(path)),
  };
}
