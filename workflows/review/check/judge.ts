import * as z from 'zod/mini';
import { diffTrees } from '../../../base/git/diff.ts';
import { tryGit } from '../../../base/git/git.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { withScratchObjects } from '../../../base/git/scratch.ts';
import { sizesOf } from '../../../base/git/tree.ts';
import { shellQuote } from '../../../base/os/shell.ts';
import { plural } from '../../../base/text.ts';
import type { ChangedFile } from '../change/compare.ts';
import { compare, countLines, isHuge, readSections } from '../change/compare.ts';
import { REVIEW_EXITS } from '../findings/consolidate.ts';
import { type Standing, standingOf } from '../findings/standing.ts';
import { keyFindings, warnOfKeys } from '../keys/added-keys.ts';
import { screen } from '../keys/screen.ts';
import { DEFAULT_PARTS } from '../options.ts';
import { type Receipt, readIntactReceipts, readReceipts, receiptFile } from '../receipts.ts';

export const checkSchema = z.object({
  verdict: z.enum(['pass', 'blocked', 'inconclusive', 'stale', 'none']),
  exit_code: z.int(),
  reason: z.string(),
  advice: z.string(),
  review_id: z.nullable(z.string()),
});

export type ReceiptCheck = z.infer<typeof checkSchema>;

export interface Checking {
  repository: Repository;
  scratch: string;
  /** The --cwd that was given, which an advised command needs too. */
  cwd?: string;
}

/** The files that are checked, and what a review of them must cover. */
export interface Target {
  tree: string;
  /** Whether the files are those of a base that needs no review. */
  isEmpty: boolean;
  /** Whether a review that began at this base saw the whole change. */
  isCoveredFrom(base: string): Promise<boolean>;
  /** The command line of a review that would cover it. */
  command(): Promise<string>;
}

/** These figures err towards more parts. A limit that is too high costs nothing, and one that is too low is a dead end. */
const PART_BYTES = 30_000;
const BYTES_PER_LINE = 30;
const BYTES_PER_FILE = 500;

export function outcome(
  verdict: ReceiptCheck['verdict'],
  reason: string,
  advice: string,
  receipt?: Receipt,
): ReceiptCheck {
  const exit_code = REVIEW_EXITS[verdict === 'stale' || verdict === 'none' ? 'inconclusive' : verdict];
  return { verdict, exit_code, reason, advice, review_id: receipt?.review.review_id ?? null };
}

export const needsNoReview = (reason: string) => outcome('pass', reason, 'No review is needed.');
export const isDecided = ({ verdict }: ReceiptCheck) => verdict === 'pass' || verdict === 'blocked';

/** A block on part of the change blocks all of it, but a pass counts only if it covers the whole change. */
export async function judge(target: Target, checking: Checking): Promise<ReceiptCheck> {
  const standing = standingOf(checking.repository, target.tree);
  if (standing.blockers > 0)
    return outcome(
      'blocked',
      plural(standing.blockers, 'blocking finding'),
      `Fix what the review found, then run \`${await target.command()}\`. Only a person may waive a false finding.`,
      standing.receipts.findLast(({ review }) => review.verdict === 'blocked'),
    );
  for (const pass of standing.passes) {
    if (!pass.base || !(await target.isCoveredFrom(pass.base))) continue;
    const keys = await countOpenKeys(pass.base, target.tree, standing, checking);
    if (keys === 0) return outcome('pass', pass.review.reason, pass.review.advice, pass);
    return outcome(
      'blocked',
      `the change adds ${plural(keys, 'key')} that nobody has waived`,
      `Take each key out, then run \`${await target.command()}\`. To keep a harmless key, run that review first, and then waive its finding.`,
      pass,
    );
  }
  if (target.isEmpty) return needsNoReview('nothing has changed since the base');
  return whyUnreviewed(standing, checking.repository, `Run \`${await target.command()}\`.`);
}

function whyUnreviewed({ receipts, passes, isDamaged }: Standing, repository: Repository, advice: string) {
  const last = receipts.at(-1);
  if (passes.length > 0)
    return outcome(
      'stale',
      'these files were reviewed from another base, so part of the change was not reviewed',
      `${advice} If that base was right, give the check the same --base.`,
    );
  if (isDamaged)
    return outcome(
      'inconclusive',
      `${receiptFile(repository)} has a receipt that is damaged, or comes from a later release`,
      advice,
    );
  if (last?.review.narrowed) return outcome('stale', 'the review was narrowed by --exclude', advice);
  if (last) return outcome('inconclusive', last.review.reason, advice, last);
  return readReceipts(repository, {}, 1).length > 0
    ? outcome('stale', 'no review covers the change as it is now', advice)
    : outcome('none', 'nothing has been reviewed here', advice);
}

/** The pass may come from a review that left a file out, so the change that it covered is searched again. */
async function countOpenKeys(base: string, tree: string, standing: Standing, checking: Checking) {
  const { repository, scratch } = checking;
  const options = withScratchObjects(repository, scratch);
  const comparison = await compare(repository, scratch, base, tree);
  const files: ChangedFile[] = [];
  for (const file of comparison.files) if (!(await isHuge(file, comparison))) files.push(file);
  const { keys } = await screen({
    kind: 'change',
    sections: await readSections(files, comparison),
    readFromTree: (path) => tryGit(['cat-file', 'blob', `${tree}:${path}`], options),
  });
  warnOfKeys(keys);
  const blocking = keys.filter(({ blocks }) => blocks);
  if (blocking.length === 0) return 0;
  const receipts = [...standing.receipts, ...readIntactReceipts(repository)];
  return (await keyFindings(blocking, tree, receipts)).filter(({ waived }) => !waived).length;
}

/** The command line that reviews `tree` from `base`. `scope` holds the flags that name those two. */
export async function spellReview(scope: string[], base: string, tree: string, checking: Checking) {
  const parts = Math.ceil((await estimateBytes(base, tree, checking)) / PART_BYTES);
  const flags = [
    ...scope,
    ...(checking.cwd === undefined ? [] : ['--cwd', checking.repository.root]),
    ...(parts > DEFAULT_PARTS ? ['--max-parts', String(parts)] : []),
  ];
  return ['agy-dispatch', 'review', ...flags].map(shellQuote).join(' ');
}

/** Counts both versions of each changed file in full. */
async function estimateBytes(base: string, tree: string, { repository, scratch }: Checking) {
  const options = withScratchObjects(repository, scratch);
  const files = await diffTrees(base, tree, options);
  const sides = files.flatMap(({ before, after }) => [before, after]).filter((side) => side !== undefined);
  const sizeOf = await sizesOf(sides, options);
  // A file that was only hashed has no size, and no review reads it.
  const bytes = sides
    .map((side) => sizeOf(side))
    .filter(Number.isFinite)
    .reduce((sum, size) => sum + size, 0);
  return bytes + (await countLines([base, tree], options)) * BYTES_PER_LINE + files.length * BYTES_PER_FILE;
}
