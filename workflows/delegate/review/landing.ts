import { currentBranch, type Repository, resolveTree } from '../../../base/git/repository.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { withLock } from '../../../base/store/lock.ts';
import { plural } from '../../../base/text.ts';
import { standingOf } from '../../review/findings/standing.ts';
import { appendReceipt, receiptFile } from '../../review/receipts.ts';
import { LandingRefusal } from '../land/result.ts';
import type { TaskRecord } from '../task/task.ts';
import { reviewsOfTask } from './receipts.ts';

/** A task that was to be reviewed lands only if the receipts hold a pass for its very files. A waiver counts at once. */
export async function requireReviewed(
  repository: Repository,
  record: TaskRecord,
  tip: string,
): Promise<void> {
  const { delegation_id: id, task } = record;
  if (!task.request.review) return;
  const { blockers, passes } = standingOf(repository, (await resolveTree(repository.root, tip)) ?? tip);
  if (blockers === 0 && passes.length > 0) return;
  const forced = 'To land it all the same, use --force.';
  throw blockers > 0
    ? new LandingRefusal(
        'review',
        `the review of ${id} has ${plural(blockers, 'blocking finding')}`,
        `Send the worker back with \`agy-dispatch delegate continue ${id} "TEXT"\`, or overrule a false finding with \`agy-dispatch waive\`. ${forced}`,
      )
    : new LandingRefusal(
        'review',
        `no review has passed ${id} as it is now`,
        `Run \`agy-dispatch delegate continue ${id}\` to have it reviewed. ${forced}`,
      );
}

/** Once a task has landed, its last review is the branch's latest, which `review show`, `--continue` and `fix` start from. */
export async function handOverReview(repository: Repository, id: string): Promise<void> {
  if (reviewsOfTask(repository, id).length === 0) return;
  const subject = maskSecrets(await currentBranch(repository.root));
  await withLock(receiptFile(repository), () => {
    const last = reviewsOfTask(repository, id).at(-1);
    if (last) appendReceipt(repository, { ...last, subject });
  });
}
