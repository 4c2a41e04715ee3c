import { maskSecrets } from '../../../base/secrets/find.ts';
import type { Context } from '../../context.ts';
import type { Rules } from '../../review/packet/rules.ts';
import type { Worktree } from '../clone/worktree.ts';
import { describeDoubts, findDoubts } from '../doubts/doubts.ts';
import type { Plan } from '../plan/plan.ts';
import type { Check, Delegation, TaskState } from '../result.ts';
import { writeFeedback } from '../work/brief.ts';
import type { Ledger, Start } from '../work/ledger.ts';
import type { Violation } from './claims.ts';
import { describeCheck } from './commands.ts';
import { type Checking, verifyBase, verifyTree } from './verify.ts';

export interface Ruling extends Pick<Delegation, 'outcome' | 'reason' | 'violations'> {
  /** This goes before the advice that the outcome always has. */
  advice?: string;
  /** What to tell the worker, if it may put this right in another round. */
  feedback?: string;
}

export function rule(outcome: Ruling['outcome'], reason: string, violations: Violation[] = []): Ruling {
  return { outcome, reason, violations };
}

/** What the rounds of one run work with. `save` stores `task` as it now is. */
export interface Work {
  plan: Plan;
  task: TaskState;
  worktree: Worktree;
  start: Start;
  ledger: Ledger;
  rules: Rules[];
  context: Context;
  save(): void;
}

/** There is nothing to check with if the task has no command. */
export function checkingOf(plan: Plan, context: Context): Checking | undefined {
  const { id, repository, base, branch, request, boundary, timeoutSeconds } = plan;
  return boundary && { ...context, id, repository, base, branch, request, timeoutSeconds, boundary };
}

/** Rules on a change whose scope holds, by the verifiers and by what doubts there are of them. */
export async function judgeWork({
  plan,
  task,
  worktree,
  start,
  ledger,
  context,
}: Work): Promise<Ruling & { checks: Check[] }> {
  const { request, base } = plan;
  task.doubts = [];
  const checking = checkingOf(plan, context);
  if (!checking || !request.verify?.length)
    return {
      ...rule('partially_verified', 'the change is within its scope, but no verifier was given'),
      checks: [],
    };
  task.baseline ??= await verifyBase(checking);
  // A file that the set-up or the verifiers left before the worker came is their usual output.
  const mayCreate = (path: string) => start.files.has(path);
  const changes = await worktree.changes(base, ledger.tree);
  const suspect = {
    worktree,
    tree: ledger.tree,
    changes,
    request,
    baseline: task.baseline,
    usersCommit: task.users_commit,
  };
  const { checks, violations, doubts, advice } = await verifyTree(
    { ...checking, mayCreate },
    ledger.tree,
    'the change',
    (trial) => findDoubts(suspect, trial),
  );
  if (context.signal?.aborted) return { ...rule('blocked', 'the task was interrupted'), checks };
  if (violations.length > 0)
    return {
      ...rule(
        'rejected',
        'the verifiers changed files that are not ignored, so what they checked is not what would be committed',
        violations,
      ),
      checks,
    };

  const failed = checks.find(({ passed }) => !passed);
  if (failed) {
    const isSetup = failed.command === maskSecrets(request.setup ?? '');
    const what = isSetup ? 'the set-up fails in a fresh clone' : 'a verifier still fails';
    const reason = `the change is within its scope, but ${what}: \`${failed.command}\` ${describeCheck(failed)}`;
    return { ...rule('partially_verified', reason), checks, advice, feedback: writeFeedback(checks) };
  }
  task.doubts = doubts;
  if (doubts.length > 0) {
    return { ...rule('partially_verified', `every verifier passed, but ${describeDoubts(doubts)}`), checks };
  }
  return { ...rule('verified', 'the change is within its scope, and every verifier passed'), checks };
}
