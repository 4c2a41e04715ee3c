import { UsageError } from '../../base/errors.ts';
import { tryGit } from '../../base/git/git.ts';
import type { Repository } from '../../base/git/repository.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import { maskDeep } from '../../base/secrets/scrub.ts';
import { type Receipt, readReceipts, receiptFile } from './receipts.ts';
import type { Review } from './result.ts';

/** The newest receipt of a subject, or of all. An older one never stands in for a damaged one, which may have been a block. */
export function latestReceipt(repository: Repository, subject?: string): Receipt | undefined {
  const found = readReceipts(repository, { subject: subject && maskSecrets(subject) }, 1);
  if (found.includes(undefined))
    throw new UsageError(
      `the latest receipt in ${receiptFile(repository)} is damaged, or comes from a later release`,
      'Run `agy-dispatch review` again.',
    );
  return found[0] && maskDeep(found[0]);
}

/** The latest review of the current branch, or else of the repository. */
export async function latestReview(repository: Repository): Promise<Review> {
  const branch = await tryGit(['symbolic-ref', '--quiet', 'HEAD'], { cwd: repository.root });
  const receipt = latestReceipt(repository, branch ?? 'HEAD') ?? latestReceipt(repository);
  if (!receipt) throw new UsageError('this repository has no review yet', 'Run `agy-dispatch review` first.');
  return { ...receipt.review, receipt_file: receiptFile(repository) };
}
