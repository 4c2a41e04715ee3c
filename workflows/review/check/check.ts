import { lstatSync } from 'node:fs';
import { UsageError } from '../../../base/errors.ts';
import { diffTrees } from '../../../base/git/diff.ts';
import { git, tryGit } from '../../../base/git/git.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { emptyTreeLike, resolveCommit, resolveTree } from '../../../base/git/repository.ts';
import { withScratchObjects } from '../../../base/git/scratch.ts';
import { committedIndex, snapshotStaged } from '../../../base/git/snapshot.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { join } from '../../../base/os/path.ts';
import { maskDeep } from '../../../base/secrets/scrub.ts';
import { warn } from '../../../base/warnings.ts';
import type { Base } from '../change/base.ts';
import { findBase } from '../change/base.ts';
import { snapshotWithSubmodules } from '../change/forms/submodules.ts';
import { readReceipts } from '../receipts.ts';
import type { Target } from './judge.ts';
import { type Checking, isDecided, judge, outcome, type ReceiptCheck, spellReview } from './judge.ts';
import { checkPush } from './pushed.ts';

export interface CheckRequest extends Pick<Checking, 'cwd'> {
  base?: string;
  staged?: boolean;
  /** What Git gave a pre-push hook: its stdin, and the remote's name. */
  push?: { input: string; remote?: string };
}

/** A base, and the --base that makes a review start there, if it needs one. */
interface Start extends Pick<Base, 'base' | 'isOwnTip'> {
  flag?: string;
}

const MOST_COMMITS_SEARCHED = 1000;
/** A report is printed just after its receipt is written. */
const REPORT_GRACE_MS = 5000;

/** Checks whether the working tree, the index or a push has passed. An added key blocks it. */
export function checkReview(repository: Repository, request: CheckRequest): Promise<ReceiptCheck> {
  const { cwd } = request;
  return withScratch(async (makeFolder) =>
    maskDeep(await check(request, { repository, scratch: makeFolder(), cwd })),
  );
}

/** Checks the working tree from the usual base, and says which tree that was. */
export function checkWorkingTreeOf(repository: Repository): Promise<{ tree: string; result: ReceiptCheck }> {
  return withScratch(async (makeFolder) => {
    const start = await findStart(repository, undefined, false);
    const { tree, result } = await checkWorkingTree(start, { repository, scratch: makeFolder() });
    return { tree, result: maskDeep(result) };
  });
}

async function check({ base, staged = false, push }: CheckRequest, checking: Checking) {
  const { repository } = checking;
  if (push && (staged || base !== undefined))
    throw new UsageError(
      `--pushed and --${staged ? 'staged' : 'base'} cannot be combined`,
      'Give one of them.',
    );
  if (push) return checkPush(push.input, push.remote, checking);

  const isCommit = staged || committedIndex(repository) !== undefined;
  const start = await findStart(repository, base, isCommit);
  if (!isCommit) {
    const { tree, result } = await checkWorkingTree(start, checking);
    if (tree !== (await resolveTree(repository.root, 'HEAD')))
      warn(
        'uncommitted-changes',
        'this check judged files that are not committed, so it says nothing about a push. A pre-push hook needs --pushed',
      );
    return result;
  }

  const index = await indexTarget(start, checking);
  const ofIndex = await judge(index, checking);
  if (staged || isDecided(ofIndex)) return ofIndex;
  // A plain check lets part of a reviewed working tree be committed, but never the version before a reviewed fix.
  const { tree, result } = await checkWorkingTree(start, checking);
  const outdated = await stagedOtherwise(index.tree, tree, checking);
  if (outdated.length === 0) return result;
  return outcome(
    'stale',
    `the staged version of ${outdated.join(', ')} differs from the one in the working tree`,
    `Stage the files as they are now, or review what is staged with \`${await index.command()}\`.`,
  );
}

/** `git commit --all` and `git commit FILE` stage into an index that lasts only as long as the hook, so --staged cannot name it. */
async function indexTarget(start: Start, checking: Checking): Promise<Target> {
  const { repository, scratch } = checking;
  const tree = await snapshotStaged(repository, scratch);
  const staged = await localTarget(tree, ['--staged'], start, checking);
  if ([undefined, join(repository.gitDir, 'index')].includes(committedIndex(repository)))
    return { ...staged, afterFix: async () => `stage the fix, and run \`${await staged.command()}\`` };
  return {
    ...staged,
    afterFix: async () => 'commit again, to be told which review to run',
    async command() {
      const onDisk = await snapshotWithSubmodules(repository, scratch).catch(() => undefined);
      if (onDisk?.tree === tree) return (await localTarget(tree, [], start, checking)).command();
      if (staged.base === undefined) return staged.command();
      const range = `${start.base}..${await keepAsCommit(start.base, checking)}`;
      return spellReview(['--range', range], start.base, tree, checking);
    },
  };
}

/** Stores what is being committed as a commit on no branch, which Git collects in time. */
async function keepAsCommit(base: string, { repository, scratch }: Checking): Promise<string> {
  const tree = await snapshotStaged(repository, scratch, true);
  const parent = base === emptyTreeLike(tree) ? [] : ['-p', base];
  return git(['commit-tree', '--no-gpg-sign', ...parent, '-m', 'A commit that waits for its review', tree], {
    cwd: repository.root,
    settings: ['user.name=agy-dispatch', 'user.email=agy-dispatch@localhost'],
  });
}

/** The files that the commit would change, and that are staged otherwise than `tree` has them. */
async function stagedOtherwise(
  staged: string,
  tree: string,
  { repository, scratch }: Checking,
): Promise<string[]> {
  const options = withScratchObjects(repository, scratch);
  const differing = async (from: string) => (await diffTrees(from, staged, options)).map(({ path }) => path);
  const committed = new Set(
    await differing((await resolveCommit(repository.root, 'HEAD')) ?? emptyTreeLike(tree)),
  );
  return (await differing(tree)).filter((path) => committed.has(path));
}

async function checkWorkingTree(start: Start, checking: Checking) {
  const { repository, scratch } = checking;
  async function checkWithout(paths: string[]) {
    const { tree } = await snapshotWithSubmodules(repository, scratch, { without: paths });
    return { tree, result: await judge(await localTarget(tree, [], start, checking), checking) };
  }
  const whole = await checkWithout([]);
  const reports = isDecided(whole.result) ? [] : await untouchedReports(repository);
  const trimmed = reports.length > 0 ? await checkWithout(reports) : whole;
  return isDecided(trimmed.result) ? trimmed : whole;
}

/** Where no base is known, a commit is judged by what it adds, and the working tree from the very start. */
async function findStart(
  repository: Repository,
  flag: string | undefined,
  isCommit: boolean,
): Promise<Start> {
  try {
    return { ...(await findBase(repository, flag)), flag };
  } catch (error) {
    if (flag !== undefined || !(error instanceof UsageError)) throw error;
    const head = (await resolveCommit(repository.root, 'HEAD')) ?? '';
    if (isCommit && head) return { base: head, flag: 'HEAD', isOwnTip: true };
    warn('base-unknown', `${error.message}. ${error.advice}`);
    const base = emptyTreeLike(head);
    return { base, flag: base };
  }
}

/** The working tree or the index as a target. `scope` holds the flags that make a review take the same files. */
async function localTarget(tree: string, scope: string[], start: Start, checking: Checking) {
  const cwd = checking.repository.root;
  const empty = emptyTreeLike(tree);
  const isUnchanged = tree === (await resolveTree(cwd, start.base));
  const hidesCommits = isUnchanged && start.isOwnTip && tree !== empty;
  return {
    tree,
    base: hidesCommits ? undefined : start.base,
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
      return spellReview(flags, earlier ?? start.base, tree, checking);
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

/** The files that the latest review printed its report into, as long as they hold nothing else and are not tracked. */
async function untouchedReports(repository: Repository): Promise<string[]> {
  const [latest] = readReceipts(repository, {}, 1);
  if (!latest?.report_files?.length) return [];
  const { report_files: paths, review } = latest;
  // A waiver repeats the receipt at a later time, and the first one says when the review ended.
  const first = readReceipts(repository, { review_id: review.review_id }).find(Boolean) ?? latest;
  const deadline = Date.parse(first.time) + REPORT_GRACE_MS;
  const isUntouched = (path: string) => {
    const stats = lstatSync(join(repository.root, path), { throwIfNoEntry: false });
    return !stats || Math.max(stats.mtimeMs, stats.ctimeMs) <= deadline;
  };
  const tracked = await git(['--literal-pathspecs', 'ls-files', '--', ...paths], { cwd: repository.root });
  return tracked === '' && paths.every(isUntouched) ? paths : [];
}
