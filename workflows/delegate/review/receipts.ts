import type { Repository } from '../../../base/git/repository.ts';
import { type Receipt, readIntactReceipts } from '../../review/receipts.ts';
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
