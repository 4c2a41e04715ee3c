import { diffTrees } from '../../../base/git/diff.ts';
import { currentBranch, type Repository, resolveCommit, resolveTree } from '../../../base/git/repository.ts';
import { withNewIndex, withScratchObjects } from '../../../base/git/scratch.ts';
import { snapshot } from '../../../base/git/snapshot.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { withLock } from '../../../base/store/lock.ts';
import { plural } from '../../../base/text.ts';
import { replay } from '../../review/check/rebased.ts';
import { consolidate } from '../../review/findings/consolidate.ts';
import { isOutside, standingOf } from '../../review/findings/standing.ts';
import { appendReceipt, type Receipt, receiptFile } from '../../review/receipts.ts';
import { LandingRefusal } from '../land/result.ts';
import { readWorkingTree } from '../plan/start.ts';
import type { TaskRecord } from '../task/task.ts';
import { answeredReview, reviewsOfTask } from './receipts.ts';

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
export async function handOverReview(repository: Repository, record: TaskRecord): Promise<void> {
  const id = record.delegation_id;
  const reviewed = reviewsOfTask(repository, id).at(-1);
  if (!reviewed) return;
  const subject = maskSecrets(await currentBranch(repository.root));
  // Without this tree, the check only asks for another review.
  const whole = await treeWithLeftOut(repository, record, reviewed).catch(() => undefined);
  await withLock(receiptFile(repository), () => {
    const last = reviewsOfTask(repository, id).at(-1);
    if (last && whole) appendReceipt(repository, { ...last, subject, tree: whole });
    if (last) appendReceipt(repository, { ...last, subject });
  });
}

/**
 * A task leaves out some uncommitted files, such as `.env`, so its review says nothing about them. Its pass covers
 * the whole working tree, which this returns, if the review that a `fix` answered had no objection to those very files.
 */
async function treeWithLeftOut(repository: Repository, record: TaskRecord, last: Receipt) {
  const answered = answeredReview(repository, record.task.request);
  if (!answered || answered.review.narrowed || answered.base !== last.base) return undefined;
  const head = await resolveCommit(repository.root, 'HEAD');
  if (!head || last.review.verdict !== 'pass') return undefined;
  const taken = await readWorkingTree(repository, head);
  if (taken.left_out.length === 0 || taken.tree !== last.tree) return undefined;
  return withScratch(async (makeFolder) => {
    const scratch = makeFolder();
    const options = withScratchObjects(repository, scratch);
    const { tree } = await snapshot(repository, scratch, { without: answered.report_files });
    const leftOut = await diffTrees(taken.tree, tree, options);
    const isUnchanged =
      (await replay(leftOut, record.base, withNewIndex(options, scratch))) === answered.tree;
    const findings = answered.review.findings.filter(({ file }) => !isOutside(leftOut)(file));
    return isUnchanged && consolidate({ ...answered.review, findings }).verdict === 'pass' ? tree : undefined;
  });
}
