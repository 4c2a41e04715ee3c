import { DIFF_TREE } from '../../base/git/diff.ts';
import { git, splitNul } from '../../base/git/git.ts';
import { sumUsage } from '../../wrapper/call/report.ts';
import type { Report } from '../../wrapper/call/report-schema.ts';
import type { Context } from '../context.ts';
import type { Rules } from '../review/packet/rules.ts';
import { type Envelope, isOutsideScope, type Violation } from './check/claims.ts';
import type { Checking } from './check/verify.ts';
import type { Start } from './clone/survey.ts';
import type { Worktree } from './clone/worktree.ts';
import type { Plan } from './plan/plan.ts';
import { type Check, DELEGATE_EXITS, type Delegation } from './result.ts';
import type { RunningTask } from './task/records.ts';
import type { Ledger } from './work/ledger.ts';

/** What the stages share during one `delegate` or `delegate continue`. */
export interface Run {
  plan: Plan;
  context: Context;
  stored: RunningTask;
  /** The worker's clone, with its changes measured from the task's base. */
  worktree: Worktree;
  start: Start;
  ledger: Ledger;
  rules: Rules[];
  /** It is absent if the task has no command. */
  checking?: Checking;
  account: Account;
}

/** What has happened in a run so far. Only its result reads this. */
interface Account extends Pick<Delegation, 'review' | 'review_usage' | 'findings'> {
  rounds: number;
  /** The reports of the worker's calls. */
  calls: Report[];
  handoff?: { call: Report; text?: string };
  envelope?: Envelope;
  checks: Check[];
  /** How many blockers the last review left for the worker. */
  blockers?: number;
}

export interface Ruling extends Pick<Delegation, 'outcome' | 'reason' | 'violations'> {
  /** This goes before the advice that the outcome always has. */
  advice?: string;
  /** What to tell the worker, if it may put this right in another round. */
  feedback?: string;
  /** The commit that holds the change, once there is one. */
  commit?: string;
}

export function rule(outcome: Ruling['outcome'], reason: string, violations: Violation[] = []): Ruling {
  return { outcome, reason, violations };
}

const NO_BRANCH = 'The task has no branch, because its change touches files that you have not committed.';

export async function describeRun(run: Run, ruling: Ruling): Promise<Delegation> {
  const { outcome, reason, advice, violations, commit } = ruling;
  const { plan, stored, worktree, ledger, account } = run;
  const { envelope, calls, handoff } = account;
  const last = calls.at(-1);
  // A vendor counts usage over a whole conversation, so only the latest figure of each one is added.
  const usages = new Map(
    [...calls, ...(handoff ? [handoff.call] : [])].flatMap(({ conversation_id, usage }, index) =>
      usage ? [[conversation_id ?? index, usage] as const] : [],
    ),
  );
  const shortstat = [
    'diff-tree',
    '-r',
    '-M',
    '--shortstat',
    '--no-ext-diff',
    '--no-textconv',
    plan.base,
    ledger.tree,
  ];
  const summary = await git(shortstat, worktree.options).catch(() => '');
  const changes = await worktree.changesTo(ledger.tree).catch(() => ledger.changes);
  const counts = await countLines(run);
  return {
    outcome,
    exit_code: DELEGATE_EXITS[outcome],
    reason,
    advice: [advice, commit && !stored.record.branch && NO_BRANCH, adviseNext(run, ruling)]
      .filter(Boolean)
      .join(' '),
    delegation_id: plan.id,
    branch: commit ? stored.record.branch : null,
    commit: commit ?? null,
    worktree: commit ? null : worktree.root,
    base: plan.base,
    uncommitted_left_behind: plan.dirty,
    vendor: last?.vendor ?? plan.workers[0].vendor,
    classification: last?.classification ?? null,
    retry_after_seconds: last?.retry_after_seconds ?? null,
    run_log: last?.run_log ?? null,
    rounds: account.rounds,
    usage: sumUsage([...usages.values()]),
    review_usage: account.review_usage,
    diff: {
      summary: summary.trim(),
      files: [...changes].map(([path, change]) => ({ path, change, ...counts.get(path) })),
    },
    checks: account.checks,
    violations,
    doubts: commit ? stored.task.doubts : [],
    proof: (commit && stored.task.proof) || null,
    not_tried: (commit && stored.task.not_tried) || [],
    review: account.review,
    findings:
      account.findings ?? stored.task.request.findings?.map((id) => ({ id, reproduced: false, tests: [] })),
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

/** How many lines each text file gains and loses. */
async function countLines({ plan, worktree, ledger }: Run) {
  const numstat = [...DIFF_TREE, '--numstat', '-z', '--no-renames', plan.base, ledger.tree];
  const rows = splitNul(await git(numstat, worktree.options).catch(() => ''));
  return new Map(
    rows.flatMap((row) => {
      const [, added, removed, path] = /^(\d+)\t(\d+)\t(.*)$/s.exec(row) ?? [];
      return path ? [[path, { added: Number(added), removed: Number(removed) }] as const] : [];
    }),
  );
}

/** Where the words of `adviseNext` begin in a result's advice. A screen shows only their commands. */
export const NEXT_ADVICE =
  /Nothing was merged\. Read|Nothing was committed, and the work|The branch \S+ is as it was before this run/;

function adviseNext({ plan, stored, account }: Run, { commit, violations }: Ruling): string {
  const command = (words: string) => `\`agy-dispatch delegate ${words.replace('ID', plan.id)}\``;
  // `land` runs the same commands, so it is not offered while one of them fails.
  if (commit && account.checks.some(({ passed }) => !passed))
    return `Nothing was merged. Read the change with ${command('diff ID')}, or give feedback with ${command('continue ID "TEXT"')}. If the command itself is wrong, give \`continue\` a new --verify or --setup. If a lockfile or a generated file is out of date, give it a --tidy command.`;
  if (commit && account.review && account.review.verdict !== 'pass')
    return `Nothing was merged. Read the change with ${command('diff ID')}.`;
  if (commit)
    return `Nothing was merged. Read the change with ${command('diff ID')}, give feedback with ${command('continue ID "TEXT"')}, or merge it with ${command('land ID')}.`;
  const work = plan.branchTip
    ? `The branch ${plan.branch} is as it was before this run, and the newer work`
    : 'Nothing was committed, and the work';
  const kept = `${work} is kept in the worktree until you run ${command('discard ID')}.`;
  const { state } = stored.task;
  if (state.name === 'tampered') return kept;
  if (state.name === 'asking') return `${kept} Answer the worker with ${command('continue ID "ANSWER"')}.`;
  if (violations.some(isOutsideScope))
    return `${kept} If the paths outside --only may change, add them with ${command('continue ID --only GLOB')}. If not, ${command('continue ID')} tells the worker to undo those changes.`;
  return `${kept} Continue the task with ${command('continue ID')}.`;
}
