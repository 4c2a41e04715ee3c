import { refuseIfHardened, sendableFolder } from '../../../base/config/bounds.ts';
import { UsageError } from '../../../base/errors.ts';
import {
  currentBranch,
  type Repository,
  requireRepository,
  resolveCommit,
} from '../../../base/git/repository.ts';
import { completeId } from '../../../base/names.ts';
import { printable } from '../../../base/text.ts';
import { pathFrom } from '../../../wrapper/call/resolve.ts';
import type { Context } from '../../context.ts';
import { latestReceipt, readIntactReceipts } from '../../review/receipts.ts';
import type { Finding, Review } from '../../review/result.ts';
import type { DelegateRequest } from '../options.ts';
import { writeFixRequest } from './brief.ts';
import type { FixRequest } from './options.ts';
import { blockersOf, isOfTask } from './receipts.ts';

/** The delegation that a `fix` stands for. It names its review and its findings, so a job that waits fixes the same ones. */
export async function requestToFix(
  { findings: named = [], prompt, ...request }: FixRequest,
  { cwd, config }: Pick<Context, 'config' | 'cwd'>,
): Promise<DelegateRequest> {
  refuseIfHardened('fix');
  const folder = sendableFolder(pathFrom(cwd, request.cwd ?? '.'), '--cwd', config);
  const review = await reviewOfBranch(await requireRepository(folder));
  const chosen =
    named.length > 0 ? [...new Set(named.map((id) => findingOf(review, id)))] : blockersOf(review);
  if (chosen.length === 0)
    throw new UsageError(
      `the latest review has no open blocker, and its verdict is ${review.verdict}`,
      'Run `agy-dispatch review` if the files have changed. To fix a finding that does not block, give its id.',
    );
  const findings = chosen.filter(({ commit }) => !commit);
  if (findings.length === 0)
    throw new UsageError(
      'the finding is about a key in an earlier commit, which no edit can take out',
      'Rewrite that commit without the key. `agy-dispatch review show` names it.',
    );
  return {
    ...request,
    prompt: writeFixRequest(findings, prompt),
    review: true,
    answers: review.review_id,
    findings: findings.map(({ id }) => id),
  };
}

/** A review of another branch counts only if it was made at this very commit, as for a pull request that is checked out. */
async function reviewOfBranch(repository: Repository): Promise<Review> {
  const head = await resolveCommit(repository.root, 'HEAD');
  const receipt =
    latestReceipt(repository, await currentBranch(repository.root)) ??
    readIntactReceipts(repository, { head }).findLast(
      (other) => other.tree && other.head === head && !isOfTask(other),
    );
  if (receipt) return receipt.review;
  throw new UsageError('this branch has no review to fix', 'Run `agy-dispatch review` first.');
}

function findingOf({ findings }: Review, given: string): Finding {
  const id = completeId(
    given,
    findings.map((finding) => finding.id),
  );
  const finding = findings.find((known) => known.id === id);
  if (finding) return finding;
  throw new UsageError(
    `the latest review has no finding "${printable(given)}"`,
    'Give an id from `agy-dispatch review show`, or none for every open blocker. Words for the worker go after --prompt.',
  );
}
