import { isDeepStrictEqual } from 'node:util';
import { openBoundary } from '../../../base/boundary/commands/boundary.ts';
import { UsageError } from '../../../base/errors.ts';
import { diffTrees } from '../../../base/git/diff.ts';
import { withNewIndex } from '../../../base/git/scratch.ts';
import { editTree } from '../../../base/git/tree.ts';
import { gitGlobs } from '../../../base/glob.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { join, resolve } from '../../../base/os/path.ts';
import { expandHome } from '../../../base/os/paths.ts';
import { makeFolder } from '../../../base/store/files.ts';
import type { Context } from '../../context.ts';
import { describeCheck } from '../check/commands.ts';
import { adviseInstall } from '../check/install.ts';
import { allPassed, type Checking, type Verification, verifyBase, verifyTree } from '../check/verify.ts';
import { clonesPath } from '../clone/clone.ts';
import { openWorktree } from '../clone/worktree.ts';
import { findDoubts } from '../doubts/doubts.ts';
import { DEFAULT_CHECKS, isDocumentation } from '../doubts/kinds.ts';
import type { DelegateRequest, LandRequest } from '../options.ts';
import { hasSameChecks, mergeRequest } from '../plan/resume.ts';
import type { Doubt } from '../result.ts';
import type { TaskRecord } from '../task/task.ts';
import type { Target } from './checkout.ts';
import { type Found, LandingRefusal } from './result.ts';

const DEFAULT_TIMEOUT_SECONDS = 600;

/** What the steps of one landing share. */
export interface Attempt {
  record: TaskRecord;
  target: Target;
  given: LandRequest;
  /** The task's request, with the commands that are given now. */
  request: DelegateRequest;
  context: Context;
  found: Found;
  /** What an earlier landing of the same change was about to do when it stopped. */
  begun: TaskRecord['task']['landing'];
  /** Refuses the doubts that the user has not settled. */
  settle(doubts: Doubt[]): void;
}

export function requestToLand(
  record: TaskRecord,
  { force, message, accept, ...given }: LandRequest,
  cwd: string,
): DelegateRequest {
  const allowRead = given.allowRead?.map((path) => path && resolve(cwd, expandHome(path)));
  const request = mergeRequest({ ...record.task.request, tidy: undefined }, { ...given, allowRead });
  if (!request.verify?.length)
    throw new UsageError(
      `no verifier is stored with ${record.delegation_id}`,
      'Give --verify, and any --setup that it needs.',
    );
  if ([request.setup, ...request.verify].some((command) => command?.trim() === ''))
    throw new UsageError('a command is blank', 'Give each --verify and --setup a value.');
  return request;
}

/** Refuses unless the verifiers pass on `tree`, which is the commit `base` with the change. It returns a clause that says how that is known. */
export async function prove(attempt: Attempt, base: string, tree: string): Promise<string> {
  const { record, target, given, request, context, found } = attempt;
  const { delegation_id: id, task } = record;
  const { head } = target;
  const isSame =
    task.baseline !== undefined &&
    isDeepStrictEqual([request.setup, request.verify], [task.request.setup, task.request.verify]);
  Object.assign(found, { checks: [], violations: [], doubts: task.doubts });
  if (tree === task.proven && hasSameChecks(request, task.request))
    return 'the verifiers had already passed on these very files';

  const checking = await openChecking(attempt, base);
  const isAtStart = head === (record.head ?? record.base);
  const { advice, checks, violations, doubts } =
    given.force || (isSame && isAtStart)
      ? await verifyTree(checking, tree, 'the merge')
      : await verifyAndDoubt(checking, tree, task.notes, isAtStart ? task.users_commit : undefined);
  context.signal?.throwIfAborted();
  // The test that exercises the change may be among the uncommitted work that the task started from.
  const fresh = doubts.filter(({ kind }) => !(kind === 'blind' && isSame && record.head));
  const earlier = task.doubts.filter(({ kind }) => !fresh.some((doubt) => doubt.kind === kind));
  Object.assign(found, { checks, violations, doubts: [...earlier, ...fresh] });
  // A task's own verifiers have started before, so only new ones can lack a set-up.
  const { root } = target.repository;
  const lacksSetUp = !isSame && checks.some((check) => checking.boundary.couldNotStart(check, root));
  const install = lacksSetUp ? adviseInstall(root, request.setup) : undefined;
  requirePassed(id, { checks, violations, advice: advice ?? install });
  attempt.settle(fresh);
  return 'the merged files passed every verifier';
}

/**
 * A change can call the user's uncommitted code and still pass without it, because the test that would show this is
 * not committed either. So the verifiers also run on `tree` with the uncommitted checks that the task started from.
 */
export async function needsUncommitted(
  attempt: Attempt,
  tree: string,
  uncommitted: string[],
): Promise<boolean> {
  const { record, target, request, context } = attempt;
  if (!record.head) return false;
  const cwd = target.repository.root;
  const isCheck = gitGlobs(request.checks ?? DEFAULT_CHECKS);
  const own = (await diffTrees(record.head, record.base, { cwd })).filter(
    ({ path }) => uncommitted.includes(path) && !isDocumentation(path),
  );
  const checks = own.flatMap(({ path, after }) => (after && isCheck(path) ? after : []));
  if (checks.length === 0 || own.every(({ path }) => isCheck(path))) return false;
  const tried = await withScratch((makeScratch) =>
    editTree(tree, checks, withNewIndex({ cwd }, makeScratch())),
  );
  const checking = await openChecking(attempt, target.head);
  const verification = await verifyTree(checking, tried, 'the merge with your uncommitted tests');
  context.signal?.throwIfAborted();
  return !allPassed(verification.checks);
}

async function openChecking(
  { record, target, request, context, found }: Attempt,
  base: string,
): Promise<Checking> {
  const { repository, branch } = target;
  const boundary = await openBoundary(request, repository, context.config);
  found.confinement = boundary.summary;
  const { timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = request;
  return {
    ...context,
    id: record.delegation_id,
    repository,
    base,
    branch,
    request,
    timeoutSeconds,
    boundary,
  };
}

async function verifyAndDoubt(
  checking: Checking,
  tree: string,
  notes: string[],
  usersCommit?: string,
): Promise<Verification> {
  const { id, repository, base, request } = checking;
  const { baseline, base_failures: failures } = await verifyBase(checking);
  return verifyTree(checking, tree, 'the merge', async (trial) => {
    const worktree = await openWorktree(makeFolder(join(clonesPath(id), 'merged')), repository, base);
    return (await findDoubts({ worktree, tree, request, baseline, failures, notes, usersCommit }, trial))
      .doubts;
  });
}

function requirePassed(id: string, { checks, violations, advice }: Omit<Verification, 'doubts'>): void {
  if (allPassed(checks) && violations.length === 0) return;
  const failed = checks.find(({ passed }) => !passed);
  throw new LandingRefusal(
    'checks-failed',
    failed
      ? `on the merged tree, \`${failed.command}\` ${describeCheck(failed)}`
      : 'the verifiers changed files that are not ignored, so what they checked is not what would land',
    `${advice ? `${advice} Otherwise, fix` : 'Fix'} the failure on your branch, or give the worker feedback with \`agy-dispatch delegate continue ${id} "TEXT"\`. Then land again.`,
  );
}
