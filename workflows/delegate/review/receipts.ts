import type { Repository } from '../../../base/git/repository.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { withLock } from '../../../base/store/lock.ts';
import { appendReceipt, type Receipt, readIntactReceipts, receiptFile } from '../../review/receipts.ts';
import type { Finding, Review } from '../../review/result.ts';
import type { DelegateRequest } from '../options.ts';

/** A task's reviews are rounds of their own, so that a task which never lands leaves the branch's rounds alone. */
export const subjectOf = (id: string): string => `task/${id}`;
export const isOfTask = ({ subject }: Receipt): boolean => subject.startsWith(subjectOf(''));

export const blockersOf = ({ findings }: Review): Finding[] =>
  findings.filter(({ blocking, waived }) => blocking && !waived);

/** A task's reviews, oldest first. A waiver repeats the review that it amends. */
export const reviewsOfTask = (repository: Repository, id: string): Receipt[] =>
  readIntactReceipts(repository, { subject: subjectOf(id) });

/** The review that a `fix` answers, with its waivers as they are now. */
export const answeredReview = (repository: Repository, { answers }: DelegateRequest): Receipt | undefined =>
  answers === undefined
    ? undefined
    : readIntactReceipts(repository, { review_id: answers }).findLast(
        ({ review }) => review.review_id === answers,
      );

/** Once a task has landed, its last review is the branch's latest, which `review show`, `--continue` and `fix` start from. */
export async function handOverReview(repository: Repository, id: string, branch: string): Promise<void> {
  if (reviewsOfTask(repository, id).length === 0) return;
  await withLock(receiptFile(repository), () => {
    const last = reviewsOfTask(repository, id).at(-1);
    if (last) appendReceipt(repository, { ...last, subject: maskSecrets(branch) });
  });
}
