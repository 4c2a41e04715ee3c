import { sumUsage } from '../../wrapper/call/report.ts';
import { isOutsideScope } from './check/claims.ts';
import type { Ruling, Work } from './check/judge.ts';
import { DELEGATE_EXITS, type Delegation } from './result.ts';
import type { Rounds } from './rounds.ts';

export type Ending = Ruling & { commit?: string };

export async function describeDelegation(ending: Ending, work: Work, rounds: Rounds): Promise<Delegation> {
  const { outcome, reason, advice, violations, commit } = ending;
  const { plan, task, worktree, ledger } = work;
  const { envelope, reports, handoff } = rounds;
  const last = reports.at(-1);
  // A vendor counts usage over a whole conversation, so only the latest figure of each one is added.
  const usages = new Map(
    [...reports, ...(handoff ? [handoff.report] : [])].flatMap(({ conversation_id, usage }, index) =>
      usage ? [[conversation_id ?? index, usage] as const] : [],
    ),
  );
  const next = adviseNext(ending, work, rounds);
  const summary = await worktree
    .run(['diff-tree', '-r', '--shortstat', '--no-ext-diff', '--no-textconv', plan.base, ledger.tree])
    .catch(() => '');
  const changes = await worktree.changes(plan.base, ledger.tree).catch(() => ledger.changes);
  return {
    outcome,
    exit_code: DELEGATE_EXITS[outcome],
    reason,
    advice: advice ? `${advice} ${next}` : next,
    delegation_id: plan.id,
    branch: commit ? plan.branch : null,
    commit: commit ?? null,
    worktree: commit ? null : worktree.root,
    base: plan.base,
    uncommitted_left_behind: plan.dirty,
    vendor: last?.vendor ?? plan.workers[0].vendor,
    classification: last?.classification ?? null,
    retry_after_seconds: last?.retry_after_seconds ?? null,
    run_log: last?.run_log ?? null,
    rounds: rounds.round,
    usage: sumUsage([...usages.values()]),
    diff: { summary: summary.trim(), files: [...changes].map(([path, change]) => ({ path, change })) },
    checks: rounds.checks,
    violations,
    doubts: commit ? task.doubts : [],
    confinement: plan.boundary?.summary,
    handoff: handoff?.text,
    worker_report: envelope
      ? {
          status: envelope.status,
          summary: envelope.summary,
          risks: envelope.risks,
          open_questions: envelope.open_questions,
        }
      : null,
  };
}

function adviseNext(
  { commit, violations }: Ending,
  { plan: { id, tip, branch }, task }: Work,
  { checks }: Rounds,
): string {
  const command = (words: string) => `\`agy-dispatch delegate ${words.replace('ID', id)}\``;
  // `land` runs the same commands, so it is not offered while one of them fails.
  if (commit && checks.some(({ passed }) => !passed))
    return `Nothing was merged. Read the change with ${command('diff ID')}, or give feedback with ${command('continue ID "TEXT"')}. If the command itself is wrong, give \`continue\` a new --verify or --setup.`;
  if (commit)
    return `Nothing was merged. Read the change with ${command('diff ID')}, give feedback with ${command('continue ID "TEXT"')}, or merge it with ${command('land ID')}.`;
  const state = tip
    ? `The branch ${branch} is as it was before this run, and the newer work`
    : 'Nothing was committed, and the work';
  const kept = `${state} is kept in the worktree until you run ${command('discard ID')}.`;
  if (task.tampered) return kept;
  if (task.questions) return `${kept} Answer the worker with ${command('continue ID "ANSWER"')}.`;
  if (violations.some(isOutsideScope))
    return `${kept} If the paths outside --only may change, add them with ${command('continue ID --only GLOB')}. If not, ${command('continue ID')} tells the worker to undo those changes.`;
  return `${kept} Continue the task with ${command('continue ID')}.`;
}
