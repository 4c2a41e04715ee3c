import { withScratch } from '../../base/os/folders.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import { maskDeep } from '../../base/secrets/scrub.ts';
import { FORMAT } from '../../base/store/files.ts';
import { withLock } from '../../base/store/lock.ts';
import { bookkeep } from '../../base/warnings.ts';
import { refuseIfStopped } from '../../wrapper/call/preflight.ts';
import { sumUsage } from '../../wrapper/call/report.ts';
import { resolveDefaults } from '../../wrapper/call/resolve.ts';
import { vendorNamed } from '../../wrapper/vendors/index.ts';
import { fallBack, modelKey } from '../call/fallback.ts';
import type { Context } from '../context.ts';
import type { Collecting } from './change/change.ts';
import { committedKeyFindings } from './check/added-keys.ts';
import { type Claim, claimsOfLegs, keyOf } from './findings/claims.ts';
import { consolidate } from './findings/consolidate.ts';
import { groupClaims } from './findings/group.ts';
import {
  compareRounds,
  identifyClaims,
  latestClaims,
  readHistory,
  unansweredClaims,
  withUnanswered,
} from './findings/rounds.ts';
import { withSourceLines } from './findings/source.ts';
import { outsideBase, standingBlockers } from './findings/standing.ts';
import { keyFindings } from './keys/added-keys.ts';
import type { Leg } from './legs/choose.ts';
import { runLeg } from './legs/run.ts';
import { addSecondOpinions } from './opinion/opinion.ts';
import type { ReviewRequest } from './options.ts';
import type { Assignment } from './packet/assign.ts';
import { keepVersions } from './packet/versions.ts';
import { type Prepared, prepareReview } from './prepare.ts';
import { appendReceipt, type Receipt, receiptFile } from './receipts.ts';
import type { Estimate, LegRun, Review, ReviewPins } from './result.ts';

/** Has each leg review the change, works out the verdict, and stores a receipt. `onEstimate` is told the cost before the first call. */
export function review(
  request: ReviewRequest,
  context: Context & Pick<Collecting, 'task'> & { onEstimate?(estimate: Estimate): void },
  pins?: ReviewPins,
): Promise<Review> {
  return withScratch(async (makeScratch) => {
    refuseIfStopped();
    const prepared = await prepareReview(request, { ...context, scratch: makeScratch(), pins });
    context.onEstimate?.(prepared.estimate);

    const taken = new Set(prepared.assignments.map(({ leg }) => reviewerKey(leg)));
    const runs = await Promise.all(
      prepared.assignments.map((assignment) => runWithSpares(assignment, taken, prepared, context)),
    );

    const concluded = maskDeep(await conclude(prepared, maskDeep(runs.flat())));
    const findings = await withSourceLines(concluded.findings, prepared, context.config);
    const result = await addSecondOpinions({ ...concluded, findings }, prepared, context);
    return { ...result, receipt_file: await record(prepared, result) };
  });
}

/** Says what a review would send and cost. It spends nothing, and without `keep` it writes nothing. */
export function previewReview(
  request: ReviewRequest,
  context: Context,
  keep = false,
  pins?: ReviewPins,
): Promise<Pick<Prepared, 'estimate' | 'pins'>> {
  return withScratch((makeScratch) =>
    prepareReview(request, { ...context, scratch: makeScratch(), keep, pins }),
  );
}

const reviewerKey = ({ vendor, model }: Leg) => modelKey(vendorNamed(vendor), model);

/**
 * Runs one leg, and its spares if it is unavailable. `taken` holds every reviewer so far: a spare stands in for one leg
 * at most, and never if it is a leg already, so nobody counts twice.
 */
async function runWithSpares(
  assignment: Assignment,
  taken: Set<string>,
  prepared: Prepared,
  context: Context,
): Promise<LegRun[]> {
  const { name, vendor } = assignment.leg;
  const { timeoutSeconds } = prepared.request;
  let secondsLeft = resolveDefaults(vendorNamed(vendor), context.config, { timeoutSeconds }).timeoutSeconds;
  async function run(chosen: Assignment): Promise<LegRun> {
    taken.add(reviewerKey(chosen.leg));
    const { run, lostSeconds } = await runLeg(chosen, secondsLeft, prepared, context);
    secondsLeft -= lostSeconds;
    return run;
  }
  const { tried, best } = await fallBack(
    {
      first: { name, result: await run(assignment) },
      spares: prepared.spares
        .filter(({ leg }) => leg.fell_back_from === name)
        .map((spare) => ({ ...spare, name: spare.leg.name, vendor: vendorNamed(spare.leg.vendor) })),
      ask: async (spare) =>
        taken.has(reviewerKey(spare.leg)) ? 'it is a leg of this review already' : run(spare),
      endingOf: (ending) => ending,
      mayMoveOn: () => secondsLeft > 0,
    },
    context,
  );

  // The most useful run becomes the leg's result. Any other that gave a verdict or a finding is listed too, as a failed leg.
  const heard = tried.filter(
    (other) => other !== best && (other.verdicts.some(Boolean) || other.unproven.length > 0),
  );
  const merged = tried.filter((other) => !heard.includes(other));
  const sum = (key: 'calls' | 'elapsed_s') => merged.reduce((total, other) => total + other[key], 0);
  const usage = sumUsage(merged.map((other) => other.usage));
  return [{ ...best, calls: sum('calls'), elapsed_s: sum('elapsed_s'), usage }, ...heard];
}

/** Joins what the legs said with what earlier reviews left standing, and gives the verdict. */
async function conclude(prepared: Prepared, runs: LegRun[]): Promise<Review> {
  const { id, change, code, minLegs: min_legs, previous, blockingKeys } = prepared;
  const { dry_run, legs: _, calls, ...scope } = prepared.estimate;
  const legs = runs.map(({ unproven, ...leg }) => leg);
  // The receipts are read again, since another review or a waiver may have come while the legs ran.
  const history = readHistory(change, code);
  const earlier = latestClaims([...(previous ? [previous, ...history.rounds] : []), ...history.sameCode]);
  const claims = identifyClaims(await claimsOfLegs(runs, change, code), earlier);
  const standing = await standingBlockers(history, { ...scope, legs }, change, code);
  const keys = new Set(claims.map(keyOf));
  const blockingIds = new Set(claims.filter(({ blocking }) => blocking).map(({ id }) => id));
  const isRepeated = (old: Claim) => keys.has(keyOf(old)) || (old.code !== code && blockingIds.has(old.id));
  const unanswered = previous ? await outsideBase(unansweredClaims(previous, claims, legs), change) : [];
  const stands = [...claims, ...standing.filter((old) => !isRepeated(old))];
  const inFiles = (await keyFindings(blockingKeys, change, history.all)).filter(({ commit }) => !commit);
  const inCommits = await committedKeyFindings(prepared.committedKeys, history.all);
  const found = [
    ...inFiles,
    ...inCommits.filter(({ id }) => !inFiles.some((finding) => finding.id === id)),
    ...groupClaims(withUnanswered(stands, unanswered, { legs, min_legs })),
  ];
  const { findings, gone } = previous
    ? compareRounds(found, previous.review.findings, unanswered)
    : { findings: found, gone: [] };
  const facts = { ...scope, min_legs, tree_changed: await change.hasMoved(), legs, findings };
  return {
    ...consolidate(facts),
    review_id: id,
    round: (previous?.review.round ?? 0) + 1,
    ...facts,
    gone,
    receipt_file: null,
  };
}

/** Stores the receipt, and returns its file. When every leg was refused, nobody has looked, and there is nothing to record. */
async function record({ change, code, record: kept }: Prepared, review: Review): Promise<string | null> {
  const { repository, subject, base, tree, head, reportFiles } = change;
  const wasRefused = review.legs.every(
    ({ status, calls, verdicts }) => status === 'failed' && calls === 0 && !verdicts.some(Boolean),
  );
  if (!repository || (wasRefused && review.verdict !== 'blocked')) return null;
  const receipt: Receipt = {
    format: FORMAT,
    time: new Date().toISOString(),
    subject: maskSecrets(subject),
    base,
    tree,
    head,
    content: tree ? undefined : code,
    report_files: reportFiles,
    ...kept,
    review,
  };
  await bookkeep('keep the reviewed files', async () => keepVersions(change, kept.versions));
  return bookkeep('write the receipt', () =>
    withLock(receiptFile(repository), () => appendReceipt(repository, receipt)),
  );
}
