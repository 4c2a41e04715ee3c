import { messageOf, UsageError } from '../../../base/errors.ts';
import { diffTrees } from '../../../base/git/diff.ts';
import { sumUsage } from '../../../wrapper/call/report.ts';
import type { Context } from '../../context.ts';
import type { Receipt } from '../../review/receipts.ts';
import type { Finding, Review } from '../../review/result.ts';
import { review } from '../../review/review.ts';
import type { Plan } from '../plan/plan.ts';
import type { Ruling, Run } from '../run.ts';
import { BLOCKERS_HEADING, writeBlockers } from './brief.ts';
import { answeredReview, blockersOf, reviewsOfTask, subjectOf } from './receipts.ts';
import { findReproduced } from './reproduce.ts';
import { apartFromWorker, findReviewBase, namesWithJudges, usualLegs } from './reviewers.ts';

/** Refuses, before the worker is paid, a task whose reviewers could not be called. It returns their vendors. */
export async function requireReviewers(
  plan: Pick<Plan, 'repository' | 'base' | 'task' | 'workers'>,
  config: Context['config'],
) {
  const { repository, base, task } = plan;
  if (!task.request.review) return [];
  const start = await findReviewBase(repository, base, answeredReview(repository, task.request));
  const { legs } = apartFromWorker(await usualLegs(repository, start, config), plan.workers[0], config);
  return legs.map(({ vendor }) => vendor);
}

/** A worker that is given more to do also hears of the blockers that its last run ended with. */
export async function recallBlockers(run: Run): Promise<void> {
  const { plan, stored } = run;
  const { state, request } = stored.task;
  if (!request.review || state.name !== 'working' || state.message.includes(BLOCKERS_HEADING)) return;
  const last = reviewsOfTask(plan.repository, plan.id).at(-1);
  const blockers = last ? await workersBlockers(run, last.review) : [];
  if (blockers.length > 0) stored.move({ name: 'told', message: writeBlockers(blockers) });
}

/** Has the reviewers rule on a change that passed the verifiers. Blockers go back together with any doubts. */
export async function judgeReview(run: Run, ruling: Ruling): Promise<Ruling> {
  const { plan, stored, account, context } = run;
  const hasPassed =
    ['verified', 'partially_verified'].includes(ruling.outcome) &&
    account.checks.every(({ passed }) => passed);
  Object.assign(account, { review: undefined, findings: undefined });
  if (!stored.task.request.review || !hasPassed) return ruling;

  // Work that passed the verifiers is committed even if no review of it can be had.
  const reviewed = await reviewTree(run).then(
    (result) => ruleOnReview(run, ruling, result),
    (error) => ruleWithoutReview(run, ruling, error),
  );
  const goesBack = reviewed.feedback && account.rounds > 0 && account.rounds < plan.rounds;
  if (!goesBack && !context.signal?.aborted) account.findings = await findReproduced(run);
  if (!context.signal?.aborted) return reviewed;
  return { outcome: 'blocked', reason: 'the task was interrupted', violations: [] };
}

/** Reviews the whole change since the branch's base. The reviewers are asked about each finding that was open before. */
async function reviewTree({ plan, stored, ledger, context, account }: Run): Promise<Review> {
  const { repository, id } = plan;
  const { record, task } = stored;
  const { tree } = ledger;
  const cwd = repository.root;
  const head = record.head ?? record.base;
  const answered = answeredReview(repository, task.request);
  const base = await findReviewBase(repository, head, answered);
  const earlier = reviewsOfTask(repository, id);
  const isDecided = (receipt: Receipt) => receipt.review.verdict !== 'inconclusive';
  const previous = earlier.findLast(isDecided) ?? answered;
  if (previous && previous !== answered && previous.tree === tree && previous.base === base)
    return previous.review;

  const { legs, fallback } = apartFromWorker(
    await usualLegs(repository, base, context.config),
    task.request,
    context.config,
  );
  // The tree of a review of uncommitted work was never stored, but the task started from it.
  const since = (previous !== answered && previous?.tree) || record.base;
  const edited = new Set((await diffTrees(since, tree, { cwd })).map(({ path }) => path));
  const names = namesWithJudges(legs, previous, edited);
  context.onProgress?.(`the change goes to review by ${names.join(', ')}`);
  const located = {
    range: `${base.slice(0, 10)} to the result of ${id}`,
    subject: subjectOf(id),
    base,
    tree,
    head,
  };
  const result = await review(
    { cwd, commit: head, legs: names, fallback, timeoutSeconds: task.request.timeoutSeconds },
    // Without the versions of the round before, each leg is sent the whole change.
    { ...context, task: { located, previous: previous && { ...previous, versions: undefined } } },
  );
  account.review_usage = sumUsage([account.review_usage, ...result.legs.map(({ usage }) => usage)]);
  return result;
}

async function ruleOnReview(run: Run, ruling: Ruling, result: Review): Promise<Ruling> {
  const { plan, stored, account } = run;
  const { verdict, reason, review_id, legs } = result;
  account.review = {
    verdict,
    reason,
    review_id,
    reviewers: legs.map(({ name }) => name),
    blockers: blockersOf(result).map(({ id, file, line, severity, summary, trigger, source_line }) => ({
      id,
      file,
      line,
      severity,
      summary,
      trigger,
      source_line,
    })),
  };
  if (verdict === 'pass') return { ...ruling, reason: `${ruling.reason}; the review passed` };
  const again = `\`agy-dispatch delegate continue ${plan.id}\` reviews it again.`;
  if (verdict === 'inconclusive') {
    const advice = legs
      .filter(({ status }) => status !== 'counted')
      .map((leg) => `${leg.name}: ${leg.advice}`);
    return withheld(ruling, `is inconclusive: ${reason}`, `${advice.join(' ') || result.advice} ${again}`);
  }

  const blockers = await workersBlockers(run, result);
  const before =
    account.blockers ?? (plan.earlier ? undefined : stored.task.request.findings?.length) ?? Infinity;
  account.blockers = blockers.length;
  const isStuck = blockers.length > 0 && blockers.length >= before;
  const messages = [ruling.feedback, blockers.length > 0 && writeBlockers(blockers)].filter(Boolean);
  const advice = `Check each blocker against the code. \`agy-dispatch delegate continue ${plan.id} "TEXT"\` sends the worker back to its own. Only a person may overrule a false one, with \`agy-dispatch waive\`.`;
  return {
    ...withheld(ruling, `has ${reason}${isStuck ? ', and the blockers are not getting fewer' : ''}`, advice),
    feedback: (!isStuck && messages.join('\n\n')) || undefined,
  };
}

function ruleWithoutReview({ plan, account }: Run, ruling: Ruling, error: unknown): Ruling {
  const reason = messageOf(error);
  account.review = { verdict: 'inconclusive', reason, review_id: null, reviewers: [], blockers: [] };
  const advice = `${error instanceof UsageError ? `${error.advice} ` : ''}\`agy-dispatch delegate continue ${plan.id}\` tries the review again.`;
  return withheld(ruling, `could not be made: ${reason}`, advice);
}

const withheld = (ruling: Ruling, what: string, advice: string): Ruling => ({
  ...ruling,
  outcome: 'partially_verified',
  reason: `${ruling.reason}; ${ruling.outcome === 'verified' ? 'but' : 'and'} the review ${what}`,
  advice: [ruling.advice, advice].filter(Boolean).join(' '),
});

/**
 * The blockers that are the worker's to fix. Those that a `fix` was not given stay with the user, and so, in any other
 * task, do those in a file that only the user changed.
 */
async function workersBlockers({ plan, stored, worktree, ledger }: Run, result: Review): Promise<Finding[]> {
  const { request } = stored.task;
  const known = answeredReview(plan.repository, request)?.review.findings ?? [];
  const changes = await worktree.changesTo(ledger.tree);
  const isUsers = ({ id, file }: Finding) =>
    request.findings
      ? known.some((old) => old.id === id && old.blocking) && !request.findings.includes(id)
      : result.files.includes(file) && !changes.has(file);
  return blockersOf(result).filter((finding) => !isUsers(finding));
}
