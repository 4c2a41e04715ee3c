import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { boundedPath, refuseIfHardened } from '../../../base/config/bounds.ts';
import { UsageError } from '../../../base/errors.ts';
import { findRepository, type Repository, resolveCommit, resolveTree } from '../../../base/git/repository.ts';
import { join } from '../../../base/os/path.ts';
import { maskDeep } from '../../../base/secrets/scrub.ts';
import { rememberWorkspaceSecrets } from '../../../base/secrets/workspace.ts';
import { takeCustody } from '../../../base/store/custody.ts';
import { steadyNow } from '../../../base/time.ts';
import { bookkeep } from '../../../base/warnings.ts';
import type { Context } from '../../context.ts';
import { holdsEdits } from '../clone/workplace.ts';
import { findKeys, KEY_ADVICE, KEY_REASON } from '../doubts/keys.ts';
import type { LandRequest } from '../options.ts';
import { handOverReview, requireReviewed } from '../review/landing.ts';
import { findBranchTip, findWork } from '../task/branch.ts';
import { removeTask } from '../task/list.ts';
import { repositoryOf, withTask } from '../task/records.ts';
import type { TaskRecord } from '../task/task.ts';
import { isAncestor } from '../task/trees.ts';
import { readTarget } from './checkout.ts';
import { doubtSettler, requireInspected } from './doubts.ts';
import { clearDrafts } from './edits.ts';
import { findChange, requireRightBranch } from './merge.ts';
import { requestToLand } from './prove.ts';
import { type Found, LAND_EXITS, type Landing, LandingRefusal, REFUSAL_CAUSES } from './result.ts';
import { alreadyHeld, type Landed, landChange } from './ways.ts';

const POLL_MS = 100;
const GIT_WAIT_MS = 10_000;

/** Brings a task's change to the user's branch or files, if the result passes its verifiers. */
export function land(id: string, given: LandRequest, context: Context): Promise<Landing> {
  refuseIfHardened('delegate land');
  if (given.message?.trim() === '')
    throw new UsageError('--message is blank', "Give the commit's message, or leave the flag out.");
  return withTask(id, async (record) => {
    const doubts = record.task.doubts;
    const found: Found = { delegation_id: id, into: null, commit: null, checks: [], violations: [], doubts };
    const repository = await chooseWorktree(record, context.cwd);
    const cwd = boundedPath(repository.root, 'the repository');
    rememberWorkspaceSecrets(cwd);
    const release = await waitForTurn(repository, record, context);
    try {
      const tip = await requireWork(record, repository);
      const landed = await landWork(record, repository, tip, given, context, found);
      // The commit that landed does not keep the messages of those that the user made on the task's branch.
      const hasOwn = record.task.users_commit !== undefined || tip !== record.commit;
      const isKept =
        hasOwn &&
        (await findBranchTip(record, cwd)) &&
        !(await isAncestor(cwd, `refs/heads/${record.branch}`, 'HEAD'));
      const branch = isKept ? null : record.branch;
      if (isKept) landed.advice += ` ${record.branch} holds commits of yours, so it is kept.`;
      await bookkeep('note the review', () => handOverReview(repository, record));
      await bookkeep(`remove ${id}`, () => removeTask({ ...record, repository: cwd, branch, commit: tip }));
      return maskDeep({ outcome: 'landed', exit_code: 0, cause: null, ...found, ...landed });
    } catch (error) {
      if (!(error instanceof LandingRefusal)) throw error;
      const { cause, message: reason, advice, paths } = error;
      const outcome = REFUSAL_CAUSES[cause];
      return maskDeep({
        outcome,
        exit_code: LAND_EXITS[outcome],
        cause,
        reason,
        advice,
        paths,
        landed_as: null,
        ...found,
      });
    } finally {
      release();
    }
  });
}

/** The landings of one repository take turns, for however long their verifiers run. One that is killed holds up none. */
async function waitForTurn({ root, gitDir, commonDir }: Repository, { task }: TaskRecord, context: Context) {
  // The Git command of a killed landing runs on to its end.
  const deadline = steadyNow() + (task.landing?.commit ? GIT_WAIT_MS : 0);
  while (steadyNow() < deadline && existsSync(join(gitDir, 'index.lock'))) await sleep(POLL_MS);
  for (let tries = 0; ; tries++) {
    context.signal?.throwIfAborted();
    const { found, release } = await takeCustody(root, join(commonDir, 'landing'));
    if (found !== 'busy') return release;
    if (tries === 0) context.onProgress?.('waiting for another landing in this repository');
    await sleep(POLL_MS);
  }
}

async function landWork(
  record: TaskRecord,
  repository: Repository,
  tip: string,
  given: LandRequest,
  context: Context,
  found: Found,
): Promise<Landed> {
  const { delegation_id: id, task } = record;
  const target = await readTarget(repository);
  const { branch, head } = target;
  found.into = branch;
  if (branch === record.branch)
    throw new LandingRefusal(
      'own-branch',
      `${branch} is the task's own branch`,
      'Switch to the branch that should get the change, then land again.',
    );
  clearDrafts(repository);
  const cwd = repository.root;
  const { landing, published } = task;
  const isBegun = landing && (await resolveTree(cwd, landing.tip)) === (await resolveTree(cwd, tip));
  const begun = isBegun ? landing : undefined;
  const onBranch =
    tip === record.commit && published?.onto === (record.head ?? record.base) && published.commit;
  // The user has merged it by hand, or an earlier landing was killed before it had tidied up.
  for (const commit of [tip, onBranch, begun?.commit])
    if (commit && (await isAncestor(cwd, commit, head))) return alreadyHeld(target);

  const request = requestToLand(record, given, context.cwd);
  const settle = doubtSettler(id, given, cwd, context.cwd);
  const change = await findChange(target, record, tip);
  // The commit that a run verified has been searched already.
  found.violations =
    tip === record.commit && task.proven ? [] : await findKeys(repository, [change.base, head], tip);
  if (found.violations.length > 0)
    throw new LandingRefusal(
      'adds-key',
      KEY_REASON,
      `Have it removed with \`agy-dispatch delegate continue ${id} "TEXT"\`, then land again. ${KEY_ADVICE}`,
      [...new Set(found.violations.map(({ path }) => path))],
    );
  if (!given.force) {
    await requireRightBranch(target, record, change);
    await requireInspected(record, tip, cwd);
    await requireReviewed(repository, record, tip);
    settle(task.doubts);
  }
  return landChange({ record, target, given, request, context, found, begun, settle }, change);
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
async function requireWork(record: TaskRecord, repository: Repository): Promise<string> {
  const { delegation_id: id, commit, task } = record;
  const advice =
    task.state.name === 'tampered'
      ? `The task cannot be continued, because its worker tampered with Git or with files that it may not touch. Remove it with \`agy-dispatch delegate discard ${id}\`.`
      : `Finish the task with \`agy-dispatch delegate continue ${id}${task.state.name === 'asking' ? ' "ANSWER"' : ''}\`, then land it.`;
  if (holdsEdits(record) || task.carried)
    throw new LandingRefusal(
      'newer-edits',
      `the worktree of ${id} may hold edits that were never committed`,
      advice,
    );
  if (commit === null) throw new UsageError(`${id} has committed nothing`, advice);
  const tip = await findWork(record, repository);
  if (tip) return tip;
  throw new UsageError(`the commit of ${id} is gone`, 'Discard the task, and delegate it again.');
}
