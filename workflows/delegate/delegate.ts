import { messageOf, UsageError } from '../../base/errors.ts';
import { git } from '../../base/git/git.ts';
import { identify } from '../../base/os/identity.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import { maskDeep, titleOf } from '../../base/secrets/scrub.ts';
import { takeCustody } from '../../base/store/custody.ts';
import { FORMAT } from '../../base/store/files.ts';
import { bookkeep, warn } from '../../base/warnings.ts';
import { refuseIfStopped } from '../../wrapper/call/preflight.ts';
import type { Context } from '../context.ts';
import { AGENT_FILES, readRules } from '../review/packet/rules.ts';
import { checkingOf, type Ruling, rule, type Work } from './check/judge.ts';
import { closeWorkplace, holdsEdits, openWorkplace } from './clone/workplace.ts';
import { commitTree } from './clone/worktree.ts';
import { describeDelegation, type Ending } from './describe.ts';
import type { DelegateRequest } from './options.ts';
import { type Plan, planDelegation } from './plan/plan.ts';
import { maskCommands } from './plan/resume.ts';
import type { Delegation, DelegationRecord } from './result.ts';
import { Rounds } from './rounds.ts';
import { listDelegations, removeTask, saveRecord, withTask } from './task/records.ts';
import { Ledger } from './work/ledger.ts';

/** Has a worker edit its own worktree, and commits the edits if they pass the checks. With `resume`, it continues a task. */
export function delegate(
  request: DelegateRequest,
  context: Context,
  pins?: Pick<Plan, 'dirty'>,
): Promise<Delegation> {
  const run = async () => runPlan({ ...(await planDelegation(request, context.config)), ...pins }, context);
  return request.resume === undefined ? run() : withTask(request.resume, run);
}

async function runPlan(plan: Plan, context: Context): Promise<Delegation> {
  refuseIfStopped();
  announce(plan);
  await context.onTask?.(plan.id);
  const { id, repository, base, task, earlier } = plan;
  const record: DelegationRecord = {
    format: FORMAT,
    delegation_id: id,
    title: titleOf(plan.request.prompt),
    created_at: new Date().toISOString(),
    repository: repository.root,
    base,
    branch: null,
    commit: null,
    ...earlier,
    owner: identify(process.pid),
    outcome: null,
  };
  const save = () => saveRecord({ ...record, task: { ...task, request: maskCommands(task.request) } });
  // A tip that we neither made nor saw before is a commit of the user's. After a kill, it may be the one that the last run saw.
  if (plan.tip && plan.tip !== earlier?.commit && plan.tip !== task.tip) task.users_commit = plan.tip;
  task.tip = plan.tip;
  task.opted_out = task.request.confine === false;
  // The caller's text is stored before the set-up, which may take long.
  // A task of version 1.0.0 waits until its worktree has a start file, or `holdsEdits` would overlook its edits.
  if (!earlier || earlier.task) save();
  const { worktree, start, baseline } = await openWorkplace(plan, checkingOf(plan, context)).catch(
    async (error) => {
      if (!earlier) await removeTask({ ...record, task });
      else {
        saveRecord(earlier);
        if (!holdsEdits(earlier)) await closeWorkplace(earlier);
      }
      throw error;
    },
  );
  task.baseline = baseline ?? task.baseline;

  // From here on the worktree may hold work, so an error is an outcome and the worktree stays.
  const custody = await takeCustody(worktree.root);
  if (custody.found === 'busy')
    throw new UsageError(`another call is writing in ${worktree.root}`, 'Wait for it, or cancel its job.');
  save();
  const ledger = new Ledger(worktree.from(plan.tip ?? base), start, plan.request, task.reported);
  const work = {
    plan,
    task,
    worktree,
    start,
    ledger,
    rules: await readRules(base, { cwd: repository.root }, context.config, { usual: AGENT_FILES }),
    context,
    save,
  };
  const rounds = new Rounds(work);
  const ending = await rounds
    .run()
    .then((ruling) => commitWork(ruling, work, record))
    .catch((error): Ending => rule('blocked', messageOf(error)))
    .finally(custody.release);
  record.outcome = ending.outcome;
  task.left = ledger.tree;
  const isNoted = await bookkeep('note the outcome', save);
  const result = await describeDelegation(ending, work, rounds);
  if (ending.commit && isNoted !== null)
    await bookkeep('remove the worktree', () => closeWorkplace({ ...record, task }, ledger.tree));
  return maskDeep(result);
}

function announce({ id, dirty, base, repository }: Plan): void {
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

/** Each run that changes something adds one commit to the branch. */
async function commitWork(
  ruling: Ruling,
  { plan, task, ledger, save }: Work,
  record: DelegationRecord,
): Promise<Ending> {
  if (ruling.outcome === 'rejected' || ruling.outcome === 'blocked') return ruling;
  const { repository, base, branch, tip } = plan;
  const cwd = repository.root;
  const isCommitted =
    tip !== undefined && (await git(['rev-parse', `${tip}^{tree}`], { cwd })) === ledger.tree;
  const title = titleOf(
    (tip && task.notes.at(-1)?.replace(/^(You asked: .*\n)+/, '')) || plan.request.prompt,
  );
  const message = `${title}\n\nDelegated through agy-dispatch, and ${ruling.outcome}: ${maskSecrets(ruling.reason)}.\n`;
  const commit = isCommitted ? tip : await commitTree(repository, ledger.tree, [tip ?? base], message);
  // The record goes first, so that a kill never leaves a branch that no task knows.
  const before = { branch: record.branch, commit: record.commit };
  Object.assign(record, { branch, commit });
  save();
  // The empty old value means that the branch must not exist.
  await git(['update-ref', `refs/heads/${branch}`, commit, tip ?? ''], { cwd }).catch((error) => {
    Object.assign(record, before);
    throw error;
  });
  return { ...ruling, commit };
}
