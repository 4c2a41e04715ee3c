import { UsageError } from '../../base/errors.ts';
import { tryGit } from '../../base/git/git.ts';
import type { Repository } from '../../base/git/repository.ts';
import { completeId } from '../../base/names.ts';
import { maskDeep } from '../../base/secrets/scrub.ts';
import { withLock } from '../../base/store/lock.ts';
import { consolidate } from './findings/consolidate.ts';
import { appendReceipt, type Receipt, readIntactReceipts, readReceipts, receiptFile } from './receipts.ts';
import type { Review } from './result.ts';

/** Overrules one finding. The block stays on the record, and a new receipt follows it with the verdict worked out again. */
export async function waive(repository: Repository, given: string, reason: string): Promise<Review> {
  if (reason.trim() === '')
    throw new UsageError(
      '--reason is empty',
      'Say why the finding is false. The reason is stored with the review.',
    );
  const by =
    (await tryGit(['config', 'user.name'], { cwd: repository.root })) ?? process.env.USER ?? 'unknown';
  return withLock(receiptFile(repository), () => {
    const id = completeId(given, latestFindingIds(repository));
    const receipt = readReceipts(repository, { id }).findLast((candidate) =>
      candidate?.review.findings.some((finding) => finding.id === id),
    );
    if (!receipt || !isLatest(repository, receipt)) {
      throw new UsageError(
        `the latest review has no finding "${id}"`,
        'Give an id from its report, such as f-1a2b3c4d. `agy-dispatch review show` prints it again.',
      );
    }
    const time = new Date().toISOString();
    const findings = receipt.review.findings.map((finding) =>
      finding.id === id ? { ...finding, waived: { reason, by, time } } : finding,
    );
    const review = maskDeep({ ...receipt.review, findings, ...consolidate({ ...receipt.review, findings }) });
    return { ...review, receipt_file: appendReceipt(repository, { ...receipt, time, review }) };
  });
}

/** The findings in the last round of each subject. An inconclusive round does not replace the one before it. */
function latestFindingIds(repository: Repository): string[] {
  const latest = new Map<string, Review>();
  for (const { subject, review } of readIntactReceipts(repository))
    latest.set(`${review.verdict === 'inconclusive'} ${subject}`, review);
  return [...latest.values()].flatMap(({ findings }) => findings.map(({ id }) => id));
}

/** Amending an older round would make it the one that the next round starts from. A damaged receipt may be a later one. */
function isLatest(repository: Repository, { subject, tree, review }: Receipt): boolean {
  const later = readReceipts(repository, { subject, tree }).findLast(
    (other) => other?.review.verdict !== 'inconclusive' || other.review.review_id === review.review_id,
  );
  return later?.review.review_id === review.review_id;
}
