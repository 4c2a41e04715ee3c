import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { diffTrees, kindsByPath } from '../../../base/git/diff.ts';
import { git, splitNul, tryGit } from '../../../base/git/git.ts';
import { type Repository, resolveCommit } from '../../../base/git/repository.ts';
import { gitToTheEnd } from '../../../base/git/to-the-end.ts';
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

/** Refuses if moving to `commit` would touch a file that is uncommitted, untracked or ignored. */
export async function requireClearWay({ repository, head }: Target, commit: string): Promise<void> {
  const cwd = repository.root;
  const list = async (...args: string[]) => splitNul(await git(['--literal-pathspecs', ...args], { cwd }));
  const changes = kindsByPath(await diffTrees(head, commit, { cwd }));
  const folders = new Set([...changes.keys()].flatMap((path) => stepsTo(path).slice(0, -1)));
  const status = await list('status', '--porcelain', '-z', '--no-renames', '--untracked-files=no');
  const inTheWay = status
    .map((entry) => entry.slice(3))
    .filter((path) => folders.has(path) || stepsTo(path).some((step) => changes.has(step)));

  const look = (path: string) => lstatSync(join(cwd, path), { throwIfNoEntry: false });
  for (const [path, kind] of changes) {
    if (kind !== 'created') continue;
    const end = stepsTo(path).find((step) => !look(step)?.isDirectory());
    if (end === undefined) inTheWay.push(...(await list('ls-files', '-z', '--others', '--', path)));
    else if (look(end) && changes.get(end) !== 'deleted') inTheWay.push(end);
  }
  if (inTheWay.length > 0)
    throw new LandingRefusal(
      'files-in-the-way',
      'the merge would overwrite files of yours that are not committed',
      'Commit them, move them away, or run `git stash push --all -- FILE...`. Then land again.',
      [...new Set(inTheWay)],
    );
}

/** For `a/b/c`, these are `a`, `a/b` and `a/b/c`. */
const stepsTo = (path: string) => path.split('/').map((_, at, names) => names.slice(0, at + 1).join('/'));

/** This is the only step that changes the user's branch, index and files. */
export async function advanceTarget(target: Target, commit: string): Promise<void> {
  const { repository, branch, head } = target;
  const now = await readTarget(repository);
  if (now.branch !== branch || now.head !== head)
    throw new LandingRefusal(
      'branch-moved',
      `${branch} moved, or you switched to another branch, while the verifiers ran`,
      'Land again, so that the new merge is verified.',
    );
  await requireClearWay(target, commit);
  // The user's settings could otherwise make Git stash their work, or squash.
  const flags = ['--quiet', '--ff-only', '--no-overwrite-ignore', '--no-autostash', '--no-squash'];
  const { ok, said } = await gitToTheEnd(['merge', ...flags, commit], repository.root);
  if (!ok)
    throw new LandingRefusal(
      'git-refused',
      `Git did not move ${branch}: ${said}`,
      'Fix what Git reports, then land again.',
    );
}
