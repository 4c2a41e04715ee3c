import { existsSync, lstatSync } from 'node:fs';
import { messageOf, tryOr } from '../../../base/errors.ts';
import { type Changes, diffTrees, kindsByPath } from '../../../base/git/diff.ts';
import { git, splitNul, tryGit } from '../../../base/git/git.ts';
import { type Repository, resolveCommit } from '../../../base/git/repository.ts';
import { gitToTheEnd } from '../../../base/git/to-the-end.ts';
import { foldCase, join } from '../../../base/os/path.ts';
import { commitTree } from '../clone/clone.ts';
import { stepsTo } from '../task/trees.ts';
import { LandingRefusal } from './result.ts';

/** The user's branch, and the commit that it is at. */
export interface Target {
  repository: Repository;
  branch: string;
  head: string;
}

/** Git keeps these files while an operation is unfinished. */
const UNFINISHED = {
  'rebase-merge': 'rebase',
  'rebase-apply/applying': 'am',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

export async function readTarget(repository: Repository): Promise<Target> {
  const { root: cwd, gitDir } = repository;
  for (const [file, operation] of Object.entries(UNFINISHED))
    if (existsSync(join(gitDir, file)))
      throw new LandingRefusal(
        'git-busy',
        `\`git ${operation}\` is in progress in ${cwd}`,
        `Finish it, or run \`git ${operation} --abort\`. Then land again.`,
      );
  if (await git(['ls-files', '--unmerged'], { cwd }))
    throw new LandingRefusal('git-busy', `${cwd} has unresolved conflicts`, 'Resolve them, then land again.');
  const ref = await tryGit(['symbolic-ref', '--quiet', 'HEAD'], { cwd });
  const head = await resolveCommit(cwd, 'HEAD');
  if (ref && head) return { repository, branch: ref.replace(/^refs\/heads\//, ''), head };
  throw new LandingRefusal(
    'detached-head',
    ref ? `the branch in ${cwd} has no commit` : `HEAD is detached in ${cwd}`,
    'Run `git switch BRANCH` for the branch that should get the change, then land again.',
  );
}

/** The files that are edited, staged or untracked. */
export async function listUncommitted({ root: cwd }: Repository): Promise<string[]> {
  const status = await git(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all'], { cwd });
  return splitNul(status).map((entry) => entry.slice(3).replace(/\/$/, ''));
}

/** Picks the paths that are changed, lie under a changed path, or have one under them. */
export function touchedBy(changes: Changes, paths: string[]): string[] {
  const folders = new Set([...changes.keys()].flatMap((path) => stepsTo(path).slice(0, -1)));
  return paths.filter((path) => folders.has(path) || stepsTo(path).some((step) => changes.has(step)));
}

/** On a disk that ignores case, the deleted path which is the same file as this new one. */
export function formerSpelling(root: string, path: string, changes: Changes): string | undefined {
  const idOf = (name: string) => tryOr(() => lstatSync(join(root, name), { bigint: true }).ino, undefined);
  const id = idOf(path);
  if (id === undefined) return undefined;
  const isTwin = (old: string) => old !== path && foldCase(old) === foldCase(path) && idOf(old) === id;
  return [...changes].find(([old, kind]) => kind === 'deleted' && isTwin(old))?.[0];
}

/** Refuses if there are `known` files in the way, or if anything lies where a file is to be created, even if it is ignored. */
export async function requireRoom(
  { root: cwd }: Repository,
  changes: Changes,
  known: string[],
): Promise<void> {
  const look = (path: string) => lstatSync(join(cwd, path), { throwIfNoEntry: false });
  const found: string[] = [];
  for (const [path, kind] of changes) {
    if (kind !== 'created') continue;
    const end = stepsTo(path).find((step) => !look(step)?.isDirectory());
    const others = ['--literal-pathspecs', 'ls-files', '-z', '--others', '--', path];
    if (end === undefined) found.push(...splitNul(await git(others, { cwd })));
    else if (look(end) && !formerSpelling(cwd, end, changes)) found.push(end);
  }
  const inTheWay = [...known, ...found.filter((path) => changes.get(path) !== 'deleted')];
  if (inTheWay.length > 0)
    throw new LandingRefusal(
      'files-in-the-way',
      'the change would overwrite files of yours that are ignored, or that changed during the landing',
      'Move the ignored ones away, and land again.',
      [...new Set(inTheWay)],
    );
}

export async function requireUnmoved({ repository, branch, head }: Target): Promise<void> {
  const now = await readTarget(repository);
  if (now.branch !== branch || now.head !== head)
    throw new LandingRefusal(
      'branch-moved',
      `${branch} moved, or you switched to another branch, while the verifiers ran`,
      'Land again, so that the new merge is verified.',
    );
}

/** Makes the commit that the user's branch is to get, and signs it if they sign theirs. No ref points to it yet. */
export async function makeCommit(
  { repository, head }: Target,
  tree: string,
  message: string,
): Promise<string> {
  const cwd = repository.root;
  const signs = await git(['config', '--type=bool', '--default=false', 'commit.gpgsign'], { cwd });
  if (signs === 'false') return commitTree(repository, tree, [head], message);
  return git(['commit-tree', '--gpg-sign', '-p', head, tree], { cwd, input: message }).catch((error) => {
    throw new LandingRefusal(
      'not-signed',
      `commit.gpgsign is set, and the commit could not be signed: ${messageOf(error)}`,
      'Make your signing key available, so that `git commit` works. Then land again.',
    );
  });
}

/** Moves the user's branch, index and files to `commit`, whose parent is the branch's head. */
export async function advanceTarget(target: Target, commit: string): Promise<void> {
  const { repository, branch, head } = target;
  const changes = kindsByPath(await diffTrees(head, commit, { cwd: repository.root }));
  await requireRoom(repository, changes, touchedBy(changes, await listUncommitted(repository)));
  await requireUnmoved(target);
  // The user's settings could otherwise make Git stash their work, squash, or check the signature against a list.
  const flags = [
    'ff-only',
    'no-overwrite-ignore',
    'no-autostash',
    'no-squash',
    'no-verify-signatures',
    'quiet',
  ];
  const { ok, said } = await gitToTheEnd(
    ['merge', ...flags.map((flag) => `--${flag}`), commit],
    repository.root,
  );
  if (!ok)
    throw new LandingRefusal(
      'git-refused',
      `Git did not move ${branch}: ${said}`,
      'Fix what Git reports, then land again.',
    );
}
