import { messageOf, UsageError } from '../../base/errors.ts';
import { withScratch } from '../../base/os/folders.ts';
import { identify } from '../../base/os/processes/identity.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import { maskDeep, safeLine, titleOf } from '../../base/secrets/scrub.ts';
import { takeCustody } from '../../base/store/custody.ts';
import { FORMAT } from '../../base/store/files.ts';
import { steadyNow } from '../../base/time.ts';
import { bookkeep, warn } from '../../base/warnings.ts';
import { refuseIfStopped } from '../../wrapper/call/preflight.ts';
import { attach } from '../call/attachments.ts';
import type { Context } from '../context.ts';
import { AGENT_FILES, readRules } from '../review/packet/rules.ts';
import { judgeChange, judgeKeptWork, judgeTurn } from './check/judge.ts';
import { commitTree } from './clone/clone.ts';
import { closeWorkplace, holdsEdits, openWorkplace } from './clone/workplace.ts';
import { messageOfTask } from './land/message.ts';
import type { DelegateRequest } from './options.ts';
import { type Pins, type Plan, planDelegation } from './plan/plan.ts';
import type { Delegation } from './result.ts';
import { judgeReview, recallBlockers, requireReviewers } from './review/judge.ts';
import { describeRun, type Ruling, type Run, rule } from './run.ts';
import { holdCommits, keepCommit } from './task/branch.ts';
import { saveFiles } from './task/files.ts';
import { listDelegations, removeTask } from './task/list.ts';
import { RunningTask, saveRecord, withTask } from './task/records.ts';
import { Ledger } from './work/ledger.ts';
import { takeTurn } from './work/worker.ts';

/** Has a worker edit its own worktree, and commits the edits if they pass the checks. With `resume`, it continues a task. */
export function delegate(request: DelegateRequest, context: Context, pins?: Pins): Promise<Delegation> {
  const startedAt = steadyNow();
  const run = () =>
    withScratch(async (scratch) => {
      // The plan already writes to the repository, which a host's sandbox forbids with a less helpful error.
      refuseIfStopped();
      const plan = await planDelegation(request, context, pins);
      const attached = await attach({ prompt: '', copies: plan.copies }, context, scratch);
      const result = await runPlan({ ...plan, attached }, context);
      return { ...result, elapsed_s: Math.round(steadyNow() - startedAt) / 1000 };
    });
  return request.resume === undefined ? run() : withTask(request.resume, run);
}

async function runPlan(plan: Plan, context: Context): Promise<Delegation> {
  await requireReviewers(plan, context.config);
  announce(plan);
  await context.onTask?.(plan.id);
  const run = await openRun(plan, context);
  const { stored, worktree, ledger } = run;
  const custody = await takeCustody(worktree.root);
  if (custody.found === 'busy')
    throw new UsageError(`another call is writing in ${worktree.root}`, 'Wait for it, or cancel its job.');

  // From here on the worktree may hold work, so an error is an outcome and the worktree stays.
  const ruling = await runRounds(run)
    .then((ruled) => commitWork(run, ruled))
    .catch((error) => rule('blocked', messageOf(error)))
    .finally(custody.release);

  const isNoted = await bookkeep('note the outcome', () => stored.end(ruling.outcome, ledger.tree));
  const result = await describeRun(run, ruling);
  if (ruling.commit && isNoted !== null)
    await bookkeep('remove the worktree', () => closeWorkplace(stored.record, ledger.tree, plan.repository));
  return maskDeep(result);
}

/** In a round, the worker takes a turn, its report is compared with Git, and the verifiers run on its change. */
async function runRounds(run: Run): Promise<Ruling> {
  const { plan, stored, account } = run;
  let ruling = plan.earlier && (await judgeKeptWork(run));
  // A check that fails again is only reported, since the caller did not ask for more work.
  if (ruling && !(ruling.outcome === 'rejected' && ruling.feedback)) return judgeReview(run, ruling);
  await recallBlockers(run);
  do {
    if (ruling?.feedback) stored.move({ name: 'sent-back', feedback: ruling.feedback });
    account.rounds++;
    const turn = await takeTurn(run);
    ruling = await judgeReview(run, (await judgeTurn(run, turn)) ?? (await judgeChange(run)));
  } while (ruling.feedback && account.rounds < plan.rounds);
  return ruling;
}

/** Each run that changes something adds one commit to the branch. */
async function commitWork({ plan, stored, ledger, account }: Run, ruling: Ruling): Promise<Ruling> {
  if (ruling.outcome === 'rejected' || ruling.outcome === 'blocked') return ruling;
  const { repository, base, tip } = plan;
  const summary = ledger.changes.size > 0 && account.envelope?.summary;
  if (summary) stored.note({ summaries: [...(stored.task.summaries ?? []), maskSecrets(summary)] });
  const message = messageOfTask(stored.task);
  const commit =
    tip && ledger.changes.size === 0
      ? tip
      : await commitTree(repository, ledger.tree, [tip ?? base], message);
  await keepCommit(stored, plan, commit, message);
  return { ...ruling, commit };
}

function announce({ id, dirty, base, origin, repository }: Plan): void {
  if (origin?.left_out.length)
    warn(
      'files-left-out',
      `the task starts without what is uncommitted in these secret, huge or unreadable files or inner repositories: ${safeLine(origin.left_out.join(', '), 300)}`,
    );
  if (dirty)
    warn(
      'uncommitted-changes',
      `the worker starts from commit ${base.slice(0, 10)}: your uncommitted changes are left behind`,
    );
  for (const { state, repository: root, delegation_id, worktree } of listDelegations()) {
    if (state === 'interrupted' && root === repository.root && worktree && delegation_id !== id)
      warn(
        'interrupted-task',
        `${delegation_id} was interrupted; its edits are kept in ${worktree}, and are not used. \`agy-dispatch delegate continue ${delegation_id}\` resumes it`,
      );
  }
}

/** Stores the task, and then opens its worktree. If that fails, the task is put back as it was, or removed if it is new. */
async function openRun(plan: Plan, context: Context): Promise<Run> {
  const { id, repository, base, branch, tip, task, earlier, boundary, timeoutSeconds } = plan;
  const { request } = task;
  const stored = new RunningTask({
    format: FORMAT,
    delegation_id: id,
    title: titleOf(request.prompt),
    created_at: new Date().toISOString(),
    repository: repository.root,
    base,
    head: plan.head,
    branch: null,
    commit: null,
    ...earlier,
    owner: identify(process.pid),
    outcome: null,
    task,
  });
  const checking = boundary && {
    ...context,
    id,
    repository,
    base,
    branch,
    request,
    timeoutSeconds,
    boundary,
  };
  const open = async () => {
    await holdCommits(stored.record, repository.root);
    saveFiles(id, plan.copies);
    return openWorkplace(plan, checking);
  };
  const { worktree, start, facts } = await open().catch(async (error) => {
    if (!earlier) await removeTask(stored.record);
    else {
      saveRecord(earlier);
      if (!holdsEdits(earlier)) await closeWorkplace(earlier);
    }
    throw error;
  });
  if (facts) stored.note(facts);
  const ledger = new Ledger(await worktree.from(tip ?? base), start, request, task.reported);
  const rules = await readRules(base, { cwd: repository.root }, context.config, { usual: AGENT_FILES });
  const account = { rounds: 0, calls: [], checks: [] };
  return { plan, context, stored, worktree, start, ledger, rules, checking, account };
}
