import * as z from 'zod/mini';
import { diffTrees } from '../../../base/git/diff.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { withScratchObjects } from '../../../base/git/scratch.ts';
import { sizesOf } from '../../../base/git/tree.ts';
import { shellQuote } from '../../../base/os/shell.ts';
import { plural } from '../../../base/text.ts';
import { countLines } from '../change/compare.ts';
import { REVIEW_EXITS } from '../findings/consolidate.ts';
import { isOutside, type Standing, standingOf } from '../findings/standing.ts';
import { isKeyFinding, keyFindings, warnOfKeys } from '../keys/added-keys.ts';
import { DEFAULT_PARTS } from '../options.ts';
import { type Receipt, readIntactReceipts, readReceipts, receiptFile } from '../receipts.ts';
import { keysBetween } from './added-keys.ts';
import { standingsElsewhere } from './rebased.ts';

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
  /** Where the change begins. It is missing if the code there may never have been reviewed. */
  base?: string;
  /** Whether the files are those of a base that needs no review. */
  isEmpty: boolean;
  /** Whether a review that began at this base saw the whole change. */
  isCoveredFrom(base: string): Promise<boolean>;
  /** The command line of a review that would cover it. */
  command(): Promise<string>;
  /** What to do once a blocker is fixed, if `command` would not see the fix by itself. */
  afterFix?(): Promise<string>;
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
  const { base, tree } = target;
  const standing = await standingOfChange(target, checking);
  if (standing.blockers > 0) return blockedBy(standing, target);
  for (const pass of standing.passes)
    if (pass.base && (await target.isCoveredFrom(pass.base)))
      return passUnlessKeys(pass, pass.base, target, checking);
  if (target.isEmpty) return needsNoReview('nothing has changed since the base');

  if (base !== undefined && !standing.isDamaged) {
    const elsewhere = await standingsElsewhere({ base, tree }, checking);
    const [latest] = elsewhere;
    if (latest && latest.blockers > 0) return blockedBy(latest, target);
    const [pass] = elsewhere.flatMap(({ passes }) => passes);
    if (pass && elsewhere.every(({ blockers }) => blockers === 0))
      return passUnlessKeys(pass, base, target, checking);
  }
  return whyUnreviewed(standing, checking.repository, `Run \`${await target.command()}\`.`);
}

async function standingOfChange({ base, tree }: Target, checking: Checking) {
  const { repository, scratch } = checking;
  const standing = standingOf(repository, tree);
  if (standing.blockers === 0 || base === undefined) return standing;
  const changed = await diffTrees(base, tree, withScratchObjects(repository, scratch));
  if (changed.length === 0) return { ...standing, blockers: 0, passes: [] };
  // A review from another base may have found a key that this base has.
  const found = (receipts: Receipt[]) =>
    receipts.flatMap(({ review }) => review.findings.filter(isKeyFinding));
  const here = found(standing.receipts.filter((receipt) => receipt.base === base));
  const keys = found(standing.receipts).length > here.length ? await keysBetween(base, tree, checking) : [];
  const added = new Set([...here, ...(await keyFindings(keys, null, []))].map(({ id }) => id));
  return standingOf(repository, tree, isOutside(changed), (id) => !added.has(id));
}

const afterFix = async (target: Target) => target.afterFix?.() ?? `run \`${await target.command()}\``;

async function blockedBy({ blockers, receipts }: Standing, target: Target) {
  return outcome(
    'blocked',
    plural(blockers, 'blocking finding'),
    `Fix what the review found, then ${await afterFix(target)}. Or have an agent fix it, with \`agy-dispatch fix\`. Only a person may waive a false finding.`,
    receipts.findLast(({ review }) => review.verdict === 'blocked'),
  );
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
  if (last) {
    const { reason, unseen = [], legs, min_legs, tree_changed } = last.review;
    const isComplete = !tree_changed && legs.filter(({ status }) => status === 'counted').length >= min_legs;
    // The same review again would leave the same files unseen.
    const needsWaiver = isComplete && unseen.some(({ waived }) => !waived);
    return outcome('inconclusive', reason, needsWaiver ? last.review.advice : advice, last);
  }
  return readReceipts(repository, {}, 1).length > 0
    ? outcome('stale', 'no review covers the change as it is now', advice)
    : outcome('none', 'nothing has been reviewed here', advice);
}

/** The pass may come from a review that left a file out, so the change that it covered is searched again. */
async function passUnlessKeys(pass: Receipt, base: string, target: Target, checking: Checking) {
  const keys = await keysBetween(base, target.tree, checking);
  warnOfKeys(keys);
  const blocking = keys.filter(({ blocks }) => blocks);
  const findings =
    blocking.length > 0 ? await keyFindings(blocking, null, receiptsWithWaivers(pass.tree, checking)) : [];
  const open = findings.filter(({ waived }) => !waived).length;
  if (open === 0) return outcome('pass', pass.review.reason, pass.review.advice, pass);
  return outcome(
    'blocked',
    `the change adds ${plural(open, 'key')} that nobody has waived`,
    `Take each key out, then ${await afterFix(target)}. To keep a harmless key, have it reviewed first, and then waive its finding.`,
    pass,
  );
}

export const receiptsWithWaivers = (tree: string | null, { repository }: Checking): Receipt[] => [
  ...readIntactReceipts(repository, { tree }),
  ...readIntactReceipts(repository),
];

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
