import { UsageError } from '../../base/errors.ts';
import { tryGit } from '../../base/git/git.ts';
import type { Repository } from '../../base/git/repository.ts';
import { completeId } from '../../base/names.ts';
import { normalize, relative, resolve } from '../../base/os/path.ts';
import { maskDeep } from '../../base/secrets/scrub.ts';
import { withLock } from '../../base/store/lock.ts';
import { consolidate } from './findings/consolidate.ts';
import { appendReceipt, type Receipt, readIntactReceipts, readReceipts, receiptFile } from './receipts.ts';
import type { Review } from './result.ts';

/** Overrules one finding, or accepts one unseen file as it is. The old verdict stays on the record, and a new receipt follows it with the verdict worked out again. */
export async function waive(
  repository: Repository,
  given: string,
  reason: string,
  cwd: string,
): Promise<Review> {
  if (reason.trim() === '')
    throw new UsageError(
      '--reason is empty',
      'Say why the finding is false, or why the file is safe. The reason is stored with the review.',
    );
  const by =
    (await tryGit(['config', 'user.name'], { cwd: repository.root })) ?? process.env.USER ?? 'unknown';
  return withLock(receiptFile(repository), () => {
    const time = new Date().toISOString();
    const waived = { reason, by, time };
    function amend(receipt: Receipt, changes: Partial<Review>): Review {
      const facts = { ...receipt.review, ...changes };
      const review = maskDeep({ ...facts, ...consolidate(facts) });
      return { ...review, receipt_file: appendReceipt(repository, { ...receipt, time, review }) };
    }
    const newest = readIntactReceipts(repository).reverse();
    for (const path of [relative(repository.root, resolve(cwd, given)), normalize(given)]) {
      const holder = newest.find(({ review }) => review.unseen?.some((file) => file.path === path));
      if (!holder || holder !== newest.find(({ subject }) => subject === holder.subject)) continue;
      const unseen = holder.review.unseen?.map((file) => (file.path === path ? { ...file, waived } : file));
      return amend(holder, { unseen });
    }

    const id = completeId(given, latestFindingIds(repository));
    const receipt = readReceipts(repository, { id }).findLast((candidate) =>
      candidate?.review.findings.some((finding) => finding.id === id),
    );
    if (!receipt || !isLatest(repository, receipt)) {
      throw new UsageError(
        `the latest review has no finding "${id}"`,
        'Give an id from its report, such as f-1a2b3c4d, or the path of a file that it lists as unseen. `agy-dispatch review show` prints it again.',
      );
    }
    const findings = receipt.review.findings.map((finding) =>
      finding.id === id ? { ...finding, waived } : finding,
    );
    return amend(receipt, { findings });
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
