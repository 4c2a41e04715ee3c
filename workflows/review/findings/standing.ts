import { isDeepStrictEqual } from 'node:util';
import type { Repository } from '../../../base/git/repository.ts';
import type { Change } from '../change/change.ts';
import { isKeyFinding } from '../keys/added-keys.ts';
import type { Receipt } from '../receipts.ts';
import { codeOf, readReceipts } from '../receipts.ts';
import type { Review } from '../result.ts';
import type { Claim } from './claims.ts';
import { claimsOf, keyOf, readBlobs } from './claims.ts';
import { consolidate } from './consolidate.ts';
import type { History } from './rounds.ts';
import { latestClaims } from './rounds.ts';

type Round = Pick<Review, 'legs' | 'narrowed' | 'files' | 'left_out'>;

const isOpen = ({ blocking, waived }: Pick<Claim, 'blocking' | 'waived'>) => blocking && !waived;

/** Whether the change that a review was given held this file, or this submodule. */
export const covers = ({ files, left_out }: Round, path: string): boolean =>
  [...files, ...left_out.map((file) => file.path)].some(
    (name) => name === path || name.startsWith(`${path}/`),
  );

/** Tells whether a file is neither among the changed ones nor in a changed submodule. */
export const isOutside = (changed: { path: string }[]) => (file: string) =>
  !changed.some(({ path }) => file === path || file.startsWith(`${path}/`));

/**
 * The blockers of earlier reviews that this one must keep. A blocker stands until it is waived, or the code changes and
 * is reviewed again: either its own file changes, or something else does and its own family reviews that file again.
 */
export async function standingBlockers(
  { sameCode, last, recent }: History,
  round: Round,
  change: Change,
  code: string,
): Promise<Claim[]> {
  const onThisCode = latestClaims(sameCode).filter((claim) => claim.blocking && claim.code === code);
  const open = latestClaims(recent).filter((claim) => isOpen(claim) && claim.code !== code);
  const blobs = await readBlobs(change, filesOf(open));
  const lastKeys = new Set((last ? claimsOf(last) : []).map(keyOf));
  const holders = new Map(
    recent.flatMap((receipt) => claimsOf(receipt).map((claim) => [keyOf(claim), receipt] as const)),
  );
  const isUnseen = (claim: Claim) =>
    lastKeys.has(keyOf(claim)) &&
    (round.narrowed || round.left_out.some(({ path, why }) => path === claim.file && why !== 'binary'));
  const isUntouched = (claim: Claim) =>
    claim.blob !== undefined &&
    claim.blob === blobs.get(claim.file) &&
    !looksAgain(round, claim) &&
    !wasLookedAtAgain(claim, holders.get(keyOf(claim)), recent);
  const standing = [...onThisCode, ...open.filter((claim) => isUnseen(claim) || isUntouched(claim))];
  return (await outsideBase(standing, change)).map((claim) => ({ ...claim, carried: true }));
}

const filesOf = (claims: Claim[]) => claims.flatMap(({ blob, file }) => (blob ? [file] : []));

/** A claim about a file that was changed then, and is now the same as in the base, is no longer about this change. */
export async function outsideBase(claims: Claim[], change: Change): Promise<Claim[]> {
  const [after, before] = await Promise.all([
    readBlobs(change, filesOf(claims)),
    readBlobs({ ...change, tree: change.base }, filesOf(claims)),
  ]);
  // A file inside a submodule is in neither listing, so the change itself is asked too.
  const isChanged = (file: string) =>
    after.get(file) !== before.get(file) || change.sections.some(({ path }) => path === file);
  return claims.filter(({ blob, file }) => blob === undefined || isChanged(file));
}

function looksAgain({ narrowed, files, legs }: Round, claim: Claim): boolean {
  return (
    !narrowed &&
    files.includes(claim.file) &&
    legs.some(({ status, family }) => status === 'counted' && family === claim.family)
  );
}

/** `holder` is the last review that has the claim. A later one counts if it is of the same branch, or of the same edit to that file. */
function wasLookedAtAgain(claim: Claim, holder: Receipt | undefined, recent: Receipt[]): boolean {
  const fileIn = ({ versions }: Receipt) => versions?.find(({ path }) => path === claim.file);
  const isRelated = (later: Receipt) =>
    later.subject === holder?.subject ||
    (fileIn(later) !== undefined && isDeepStrictEqual(fileIn(later), holder && fileIn(holder)));
  return recent
    .slice(holder ? recent.indexOf(holder) + 1 : 0)
    .some((later) => codeOf(later) !== claim.code && isRelated(later) && looksAgain(later.review, claim));
}

export interface Standing {
  /** Every review of the tree, oldest first. */
  receipts: Receipt[];
  /** How many findings block the tree, whichever review made them. */
  blockers: number;
  /** Reviews that are a pass if nothing blocks, newest first. One that a damaged receipt follows is not among them. */
  passes: Receipt[];
  isDamaged: boolean;
}

/**
 * What all the reviews of one tree come to. A review that failed takes nothing away from one that passed.
 * A blocker in a file that `isInBase` does not count, nor a key that `isKeyInBase`, nor a review that either blocked.
 */
export function standingOf(
  repository: Repository,
  tree: string,
  isInBase = (_path: string) => false,
  isKeyInBase = (_id: string) => false,
): Standing {
  const found = readReceipts(repository, { tree }).filter((receipt) => !receipt || receipt.tree === tree);
  const receipts = found.flatMap((receipt) => receipt ?? []);
  const decided = receipts
    .filter(({ review }) => review.verdict !== 'inconclusive')
    .map((receipt) => ({ review: receipt.review, held: new Set(claimsOf(receipt).map(keyOf)) }));
  // A review from a later base may not have had the file, and then says nothing of a blocker that was carried.
  const isStillCarried = (claim: Claim) =>
    decided
      .findLast(({ review, held }) => held.has(keyOf(claim)) || covers(review, claim.file))
      ?.held.has(keyOf(claim));
  const open = latestClaims(receipts).filter(
    (claim) => isOpen(claim) && (claim.code === tree || isStillCarried(claim)),
  );
  const claims = open.filter(({ blob, file }) => blob === undefined || !isInBase(file));
  const keys = receipts.flatMap(({ review }) => review.findings.filter(isKeyFinding));
  const openKeys = keys.filter(
    ({ id, commit }) => !commit && !keys.some((other) => other.id === id && other.waived),
  );
  const passes = found
    .slice(found.lastIndexOf(undefined) + 1)
    .flatMap((receipt) => receipt ?? [])
    .filter(
      ({ review }) =>
        !review.narrowed &&
        !review.findings.some(({ id }) => [...open, ...openKeys].some((other) => other.id === id)),
    )
    .map((receipt) => {
      const findings = receipt.review.findings.filter((finding) => !isOpen(finding));
      return { ...receipt, review: { ...receipt.review, ...consolidate({ ...receipt.review, findings }) } };
    })
    .filter(({ review }) => review.verdict === 'pass');
  const blockers = new Set([...claims, ...openKeys.filter(({ id }) => !isKeyInBase(id))].map(({ id }) => id))
    .size;
  return { receipts, blockers, passes: passes.reverse(), isDamaged: found.includes(undefined) };
}
