import { withScratch } from '../../base/os/folders.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import { maskDeep } from '../../base/secrets/scrub.ts';
import { FORMAT } from '../../base/store/files.ts';
import { withLock } from '../../base/store/lock.ts';
import { bookkeep } from '../../base/warnings.ts';
import { refuseIfStopped } from '../../wrapper/call/preflight.ts';
import type { Context } from '../context.ts';
import { runLegs } from './fall-back.ts';
import { type Claim, claimsOfLegs, keyOf } from './findings/claims.ts';
import { consolidate } from './findings/consolidate.ts';
import { groupClaims } from './findings/group.ts';
import { compareRounds, followClaims, latestClaims, readHistory } from './findings/rounds.ts';
import { standingBlockers } from './findings/standing.ts';
import { keyFindings } from './keys/added-keys.ts';
import type { ReviewRequest } from './options.ts';
import { type Prepared, prepareReview } from './prepare.ts';
import { appendReceipt, type Receipt, receiptFile } from './receipts.ts';
import type { Estimate, LegRun, Review, ReviewPins } from './result.ts';

/** Says what a review would send and cost. It spends nothing, and without `keep` it writes nothing. */
export function previewReview(
  request: ReviewRequest,
  { config }: Context,
  keep = false,
  pins?: ReviewPins,
): Promise<Pick<Prepared, 'estimate' | 'pins'>> {
  return withScratch((makeFolder) => prepareReview(request, { config, scratch: makeFolder(), keep, pins }));
}

/** `onEstimate` is told the cost before the first call. */
export function review(
  request: ReviewRequest,
  context: Context & { onEstimate?(estimate: Estimate): void },
  pins?: ReviewPins,
): Promise<Review> {
  return withScratch(async (makeFolder) => {
    refuseIfStopped();
    const prepared = await prepareReview(request, { config: context.config, scratch: makeFolder(), pins });
    context.onEstimate?.(prepared.estimate);
    const legs = await runLegs(prepared, context);
    const result = maskDeep(await conclude(prepared, maskDeep(legs)));

    const { repository, subject, base, tree, head, reportFiles } = prepared.change;
    // When every leg was refused, nobody has looked, and there is nothing to record.
    const refused = legs.every(
      ({ status, calls, verdicts }) => status === 'failed' && calls === 0 && !verdicts.some(Boolean),
    );
    if (!repository || (refused && result.verdict !== 'blocked')) return result;
    const receipt: Receipt = {
      format: FORMAT,
      time: new Date().toISOString(),
      subject: maskSecrets(subject),
      base,
      tree,
      head,
      content: tree ? undefined : prepared.code,
      report_files: reportFiles,
      ...prepared.record,
      review: result,
    };
    return {
      ...result,
      receipt_file: await bookkeep('write the receipt', () =>
        withLock(receiptFile(repository), () => appendReceipt(repository, receipt)),
      ),
    };
  });
}

async function conclude(prepared: Prepared, runs: LegRun[]): Promise<Review> {
  const { id, change, code, minLegs: min_legs, previous, blockingKeys } = prepared;
  const { dry_run, legs: _, calls, ...scope } = prepared.estimate;
  const legs = runs.map(({ unproven, ...leg }) => leg);
  // The receipts are read again, since another review or a waiver may have come while the legs ran.
  const history = readHistory(change, code);
  const earlier = latestClaims([...(previous ? history.rounds : []), ...history.sameCode]);
  const claims = followClaims(await claimsOfLegs(runs, change, code), earlier);
  const standing = await standingBlockers(history, { ...scope, legs }, change, code);
  const keys = new Set(claims.map(keyOf));
  const blockingIds = new Set(claims.filter(({ blocking }) => blocking).map(({ id }) => id));
  const isRepeated = (old: Claim) => keys.has(keyOf(old)) || (old.code !== code && blockingIds.has(old.id));
  const found = [
    ...(await keyFindings(blockingKeys, change.tree, history.all)),
    ...groupClaims([...claims, ...standing.filter((old) => !isRepeated(old))]),
  ];
  const { findings, gone } = previous
    ? compareRounds(found, previous.review.findings, legs)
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
