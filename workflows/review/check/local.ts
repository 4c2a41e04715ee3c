import { UsageError } from '../../../base/errors.ts';
import { git, tryGit } from '../../../base/git/git.ts';
import { type Repository, resolveCommit } from '../../../base/git/repository.ts';
import { warn } from '../../../base/warnings.ts';
import { type Base, emptyTree, findBase } from '../change/base.ts';
import { readReceipts } from '../receipts.ts';
import { reviewCommand } from './advice.ts';
import type { Checking, Target } from './judge.ts';

const MOST_COMMITS_SEARCHED = 1000;

/** A base, and the --base that makes a review start there, if it needs one. */
export interface Start extends Omit<Base, 'label'> {
  flag?: string;
}

export const treeOf = (cwd: string, commit: string) =>
  tryGit(['rev-parse', '--verify', '--quiet', `${commit}^{tree}`], { cwd });

/** Where no base is known, a commit is judged by what it adds, and the working tree from the very start. */
export async function findStart(repository: Repository, flag: string | undefined, isCommit: boolean) {
  try {
    return { ...(await findBase(repository, flag)), flag };
  } catch (error) {
    if (flag !== undefined || !(error instanceof UsageError)) throw error;
    const head = isCommit && (await resolveCommit(repository.root, 'HEAD'));
    if (head) return { base: head, flag: 'HEAD', isOwnTip: true };
    warn('base-unknown', `${error.message}. ${error.advice}`);
    const base = await emptyTree(repository.root);
    return { base, flag: base };
  }
}

/** The working tree or the index as a target. `scope` holds the flags that make a review take the same files. */
export async function localTarget(tree: string, scope: string[], start: Start, checking: Checking) {
  const cwd = checking.repository.root;
  const empty = await emptyTree(cwd);
  const isUnchanged = tree === (await treeOf(cwd, start.base));
  const hidesCommits = isUnchanged && start.isOwnTip && tree !== empty;
  return {
    tree,
    isEmpty: isUnchanged && !hidesCommits,
    // Committing on the default branch moves the base forward, past work that the review did see.
    isCoveredFrom: async (base) =>
      base === start.base ||
      base === empty ||
      (await tryGit(['merge-base', '--is-ancestor', '--end-of-options', base, start.base], { cwd })) === '',
    async command() {
      const earlier = hidesCommits ? ((await lastPassed(checking.repository, tree)) ?? empty) : undefined;
      const flag = earlier ?? start.flag;
      const flags = flag === undefined ? scope : [...scope, '--base', flag];
      return reviewCommand(flags, earlier ?? start.base, tree, checking);
    },
  } satisfies Target;
}

/** The newest commit of this branch that has passed, with other files than `tree`. */
async function lastPassed(repository: Repository, tree: string): Promise<string | undefined> {
  const verdicts = new Map(
    readReceipts(repository).flatMap((receipt) =>
      receipt && !receipt.review.narrowed ? [[receipt.tree, receipt.review.verdict]] : [],
    ),
  );
  const command = ['rev-list', '--first-parent', `--max-count=${MOST_COMMITS_SEARCHED}`, '--format=%H %T'];
  const listing = await git([...command, 'HEAD', '--'], { cwd: repository.root });
  return listing
    .split('\n')
    .map((line) => line.split(' '))
    .find(([, files = '']) => files !== tree && verdicts.get(files) === 'pass')?.[0];
}
