import { UsageError } from '../../../base/errors.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { maskDeep } from '../../../base/secrets/scrub.ts';
import { warn } from '../../../base/warnings.ts';
import { hookIndex, snapshotTree, stagedOtherwise, stagedTree } from '../change/snapshot.ts';
import { type Checking, isDecided, judge, outcome, type ReceiptCheck } from './judge.ts';
import { findStart, localTarget, type Start, treeOf } from './local.ts';
import { checkPush } from './pushed.ts';
import { untouchedReports } from './report-files.ts';

export interface CheckRequest extends Pick<Checking, 'cwd'> {
  base?: string;
  staged?: boolean;
  /** What Git gave a pre-push hook: its stdin, and the remote's name. */
  push?: { input: string; remote?: string };
}

/** Checks whether the working tree, the index or a push has passed. An added key blocks it. */
export function checkReview(repository: Repository, request: CheckRequest): Promise<ReceiptCheck> {
  const { cwd } = request;
  return withScratch(async (makeFolder) =>
    maskDeep(await check(request, { repository, scratch: makeFolder(), cwd })),
  );
}

async function check({ base, staged = false, push }: CheckRequest, checking: Checking) {
  const { repository, scratch } = checking;
  if (push && (staged || base !== undefined))
    throw new UsageError(
      `--pushed and --${staged ? 'staged' : 'base'} cannot be combined`,
      'Give one of them.',
    );
  if (push) return checkPush(push.input, push.remote, checking);

  const isCommit = staged || hookIndex(repository) !== undefined;
  const start = await findStart(repository, base, isCommit);
  if (!isCommit) {
    const { tree, result } = await checkWorkingTree(start, checking);
    if (tree !== (await treeOf(repository.root, 'HEAD')))
      warn(
        'uncommitted-changes',
        'this check judged files that are not committed, so it says nothing about a push. A pre-push hook needs --pushed',
      );
    return result;
  }

  const index = await localTarget(await stagedTree(repository, scratch), ['--staged'], start, checking);
  const ofIndex = await judge(index, checking);
  if (staged || isDecided(ofIndex)) return ofIndex;
  // A plain check lets part of a reviewed working tree be committed, but never the version before a reviewed fix.
  const { tree, result } = await checkWorkingTree(start, checking);
  const outdated = await stagedOtherwise(repository, scratch, tree);
  if (outdated.length === 0) return result;
  return outcome(
    'stale',
    `the staged version of ${outdated.join(', ')} differs from the one in the working tree`,
    `Stage the files as they are now, or review what is staged with \`${await index.command()}\`.`,
  );
}

async function checkWorkingTree(start: Start, checking: Checking) {
  const { repository, scratch } = checking;
  async function checkWithout(paths: string[]) {
    const tree = await snapshotTree(repository, scratch, false, paths);
    return { tree, result: await judge(await localTarget(tree, [], start, checking), checking) };
  }
  const whole = await checkWithout([]);
  const reports = isDecided(whole.result) ? [] : await untouchedReports(repository);
  const trimmed = reports.length > 0 ? await checkWithout(reports) : whole;
  return isDecided(trimmed.result) ? trimmed : whole;
}
