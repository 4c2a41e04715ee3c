import { lstatSync } from 'node:fs';
import { KEY_FOLDER } from '../../../base/boundary/credentials.ts';
import { tryOr, UsageError } from '../../../base/errors.ts';
import { diffTrees } from '../../../base/git/diff.ts';
import { git, toName } from '../../../base/git/git.ts';
import { currentBranch, type Repository, resolveCommit } from '../../../base/git/repository.ts';
import { withNewIndex } from '../../../base/git/scratch.ts';
import { MAX_STORED_BYTES, snapshot } from '../../../base/git/snapshot.ts';
import { editTree } from '../../../base/git/tree.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { join } from '../../../base/os/path.ts';
import { hasSecretName, isSignIn } from '../../../base/secrets/file-names.ts';
import { refuseUnignoredDependencies } from '../../review/change/installed.ts';
import { isOwnOutput } from '../../review/change/locate.ts';

/** What a task starts from. */
export interface Origin {
  base: string;
  /** The user's own commit, if the base is a snapshot on top of it. */
  head?: string;
  /** The branch whose working tree was taken. */
  on?: string;
  /** The uncommitted files that the base does not hold as they are. */
  left_out: string[];
}

/** This address tells a snapshot from every other commit. */
const SNAPSHOT_EMAIL = 'snapshot@agy-dispatch.invalid';

/** The commit that `ref` names, or else the working tree. It adds objects to the repository, and changes nothing else. */
export async function findOrigin(repository: Repository, ref?: string): Promise<Origin> {
  const cwd = repository.root;
  const commit = await resolveCommit(cwd, ref ?? 'HEAD');
  if (!commit)
    throw ref === undefined
      ? new UsageError(
          'the current branch has no commit',
          'Make one first. `git commit --allow-empty --only -m Start` leaves your files uncommitted.',
        )
      : new UsageError(`--base "${ref}" is not a commit`, 'Name a branch, a tag or a commit.');
  // A commit of another task may sit on a snapshot, which must stay off this task's branch too.
  const below = ['rev-list', '-1', '--parents', `--committer=${SNAPSHOT_EMAIL}`, commit];
  const [, parent] = (await git([...below, '--not', '--branches', '--'], { cwd })).split(' ');
  const head = parent ?? commit;
  if (ref !== undefined) {
    if (!parent) return { base: commit, left_out: [] };
    const tree = await git(['rev-parse', `${commit}^{tree}`], { cwd });
    return { ...(await commitSnapshot(cwd, tree, head)), left_out: [] };
  }
  const [{ tree, left_out }, on] = await Promise.all([
    readWorkingTree(repository, commit),
    currentBranch(cwd),
  ]);
  return { ...(await commitSnapshot(cwd, tree, head)), on, left_out };
}

/** No ref holds the snapshot of a job that waits, and Git keeps such a commit for two weeks by default. */
export async function requirePinned(origin: Origin, cwd: string): Promise<Origin> {
  if (await resolveCommit(cwd, origin.base)) return origin;
  throw new UsageError(
    'Git has removed the commit that this job was to start from',
    'Delegate the task again.',
  );
}

/** The tree that committing everything would give, but with secret, huge and unreadable files as `head` has them. */
export async function readWorkingTree(repository: Repository, head: string) {
  const cwd = repository.root;
  if (await git(['ls-files', '--unmerged'], { cwd }))
    throw new UsageError(
      `${cwd} has unresolved conflicts`,
      'Resolve and stage them. Or give --base HEAD, which starts from your last commit.',
    );
  const isOutput = isOwnOutput(repository);
  const isUnfit = (path: string) =>
    hasSecretName(path) ||
    isSignIn(`/${path}`) ||
    KEY_FOLDER.test(`/${path}`) ||
    tryOr(() => lstatSync(join(cwd, path)).size, 0) > MAX_STORED_BYTES;
  return withScratch(async (makeScratch) => {
    const scratch = makeScratch();
    // Git lists a repository inside this one with a slash at its end.
    const without = (path: string) => path.endsWith('/') || isUnfit(path) || isOutput(path);
    const { tree, unwanted, unreadable } = await snapshot(repository, scratch, { keep: true, without });
    const changes = await diffTrees(head, tree, { cwd });
    await refuseUnignoredDependencies(changes, cwd);
    const unfit = changes.filter(({ path, after }) => after && isUnfit(path));
    const asCommitted = unfit.map(
      ({ path, before }) => before ?? { mode: '0', id: '0'.repeat(head.length), name: toName(path) },
    );
    return {
      tree: unfit.length > 0 ? await editTree(tree, asCommitted, withNewIndex({ cwd }, scratch)) : tree,
      left_out: [
        ...unwanted.filter((path) => !isOutput(path)),
        ...unreadable,
        ...unfit.map(({ path }) => path),
      ],
    };
  });
}

/** A snapshot has its parent's date, so the same files always give the same commit. */
async function commitSnapshot(
  cwd: string,
  tree: string,
  head: string,
): Promise<Pick<Origin, 'base' | 'head'>> {
  const parent = await git(['cat-file', 'commit', head], { cwd });
  if (parent.startsWith(`tree ${tree}`)) return { base: head };
  const seconds = /^committer .*> (\d+)/m.exec(parent)?.[1] ?? 0;
  const identity = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'agy-dispatch'],
    [`GIT_${role}_EMAIL`, SNAPSHOT_EMAIL],
    [`GIT_${role}_DATE`, `@${seconds} +0000`],
  ]);
  const args = ['commit-tree', '--no-gpg-sign', '-p', head, '-m', 'Uncommitted work', tree];
  return { base: await git(args, { cwd, env: Object.fromEntries(identity) }), head };
}
