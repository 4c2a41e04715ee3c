import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { openBoundary } from '../../../base/boundary/commands/boundary.ts';
import { boundedPath, refuseIfHardened } from '../../../base/config/bounds.ts';
import { UsageError } from '../../../base/errors.ts';
import { tryGit } from '../../../base/git/git.ts';
import { findRepository, type Repository, resolveCommit } from '../../../base/git/repository.ts';
import { expandHome } from '../../../base/os/paths.ts';
import { maskDeep } from '../../../base/secrets/scrub.ts';
import { rememberWorkspaceSecrets } from '../../../base/secrets/workspace.ts';
import { bookkeep } from '../../../base/warnings.ts';
import type { Context } from '../../context.ts';
import { describeCheck } from '../check/commands.ts';
import { allPassed, type Verification } from '../check/verify.ts';
import { holdsEdits } from '../clone/workplace.ts';
import type { LandRequest } from '../options.ts';
import { removeTask } from '../task/list.ts';
import { repositoryOf, withTask } from '../task/records.ts';
import type { TaskRecord } from '../task/task.ts';
import { advanceTarget, readTarget, requireClearWay } from './checkout.ts';
import {
  hasSameChecks,
  mergeAside,
  requestToLand,
  requireInspected,
  requireNoDoubts,
  requireOnlyTask,
  verifyMerge,
} from './merge.ts';
import { LAND_EXITS, type Landing, LandingRefusal, REFUSAL_CAUSES } from './result.ts';

const DEFAULT_TIMEOUT_SECONDS = 600;

/** What a landing has learned so far, which a refusal reports too. */
type Found = Omit<Landing, 'outcome' | 'exit_code' | 'cause' | 'reason' | 'advice' | 'paths'>;

/** Merges a task into the user's branch, if the merged tree passes its verifiers. */
export function land(id: string, request: LandRequest, context: Context): Promise<Landing> {
  refuseIfHardened('delegate land');
  return withTask(id, async (record) => {
    const doubts = record.task.doubts;
    const found: Found = { delegation_id: id, into: null, commit: null, checks: [], violations: [], doubts };
    try {
      const reason = await mergeTask(record, request, context, found);
      const advice = 'Nothing was pushed.';
      return maskDeep({ outcome: 'landed', exit_code: 0, cause: null, reason, advice, paths: [], ...found });
    } catch (error) {
      if (!(error instanceof LandingRefusal)) throw error;
      const { cause, message: reason, advice, paths } = error;
      const outcome = REFUSAL_CAUSES[cause];
      return maskDeep({ outcome, exit_code: LAND_EXITS[outcome], cause, reason, advice, paths, ...found });
    }
  });
}

/** Returns the reason why the task counts as landed. */
async function mergeTask(
  record: TaskRecord,
  { force, ...given }: LandRequest,
  context: Context,
  found: Found,
): Promise<string> {
  const { delegation_id: id } = record;
  const repository = await chooseWorktree(record, context.cwd);
  const cwd = boundedPath(repository.root, 'the repository');
  rememberWorkspaceSecrets(cwd);
  const tip = await findWork(record, cwd);
  const target = await readTarget(repository);
  const { branch, head } = target;
  found.into = branch;
  if (branch === record.branch)
    throw new LandingRefusal(
      'own-branch',
      `${branch} is the task's own branch`,
      'Switch to the branch that should get the change, then land again.',
    );
  const finish = async (commit: string, reason: string) => {
    found.commit = commit;
    await bookkeep(`remove ${id}`, () => removeTask({ ...record, repository: cwd, commit: tip }));
    return reason;
  };
  // The user has merged it by hand, or an earlier landing was killed before it had tidied up.
  if ((await tryGit(['merge-base', '--is-ancestor', tip, head], { cwd })) !== undefined)
    return finish(
      head,
      `${branch} already held the change, so there was nothing to merge and no verifier ran`,
    );

  const allowRead = given.allowRead?.map((path) => path && resolve(context.cwd, expandHome(path)));
  const request = requestToLand(record, { ...given, allowRead });
  const { timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = request;
  if (!force) {
    await requireOnlyTask(target, record, tip);
    if (tip === record.commit) requireNoDoubts(id, found.doubts);
    requireInspected(record, tip);
  }
  const boundary = await openBoundary(request, repository, context.config);
  found.confinement = boundary.summary;
  const commit = await mergeAside(target, record, tip);
  await requireClearWay(target, commit);

  const checking = {
    ...context,
    id,
    repository,
    base: head,
    branch,
    request,
    timeoutSeconds,
    boundary,
  };
  const { advice, ...verification } = await verifyMerge(checking, commit, {
    seekDoubts: !force && (head !== record.base || !hasSameChecks(record, request)),
    usersCommit: commit === tip ? record.task.users_commit : undefined,
  });
  context.signal?.throwIfAborted();
  const earlier = found.doubts.filter(
    ({ kind }) => !verification.doubts.some((doubt) => doubt.kind === kind),
  );
  Object.assign(found, verification, { doubts: [...earlier, ...verification.doubts] });
  requirePassed(id, { ...verification, advice });
  if (!force) requireNoDoubts(id, verification.doubts);
  await advanceTarget(target, commit);
  return finish(commit, `the merged tree passed every verifier, and ${branch} now holds the change`);
}

/** The worktree that the user is in, if it belongs to the task's repository, and otherwise the one that the task came from. */
async function chooseWorktree(record: TaskRecord, cwd: string): Promise<Repository> {
  const here = await findRepository(cwd);
  // The task may have come from a linked worktree that has since been removed.
  if (
    here &&
    !existsSync(record.repository) &&
    (await resolveCommit(here.root, record.commit ?? record.base))
  )
    return here;
  const own = await repositoryOf(record);
  return here?.commonDir === own.commonDir ? here : own;
}

/** The commit to land. If the branch is gone, it is the one that the record names. */
async function findWork(record: TaskRecord, cwd: string): Promise<string> {
  const { delegation_id: id, branch, commit, task } = record;
  const advice =
    task.state.name === 'tampered'
      ? `The task cannot be continued, because its worker tampered with Git or with files that it may not touch. Remove it with \`agy-dispatch delegate discard ${id}\`.`
      : `Finish the task with \`agy-dispatch delegate continue ${id}${task.state.name === 'asking' ? ' "ANSWER"' : ''}\`, then land it.`;
  if (holdsEdits(record))
    throw new LandingRefusal(
      'newer-edits',
      `the worktree of ${id} may hold edits that were never committed`,
      advice,
    );
  if (commit === null) throw new UsageError(`${id} has committed nothing`, advice);
  const tip = (await resolveCommit(cwd, `refs/heads/${branch}`)) ?? (await resolveCommit(cwd, commit));
  if (tip) return tip;
  throw new UsageError(
    `the branch ${branch} and its commit are gone`,
    'Discard the task, and delegate it again.',
  );
}

function requirePassed(id: string, { checks, violations, advice }: Verification): void {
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
