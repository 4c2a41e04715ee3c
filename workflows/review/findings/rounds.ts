import { maskSecrets } from '../../../base/secrets/find.ts';
import type { Change } from '../change/change.ts';
import type { Receipt } from '../receipts.ts';
import { codeOf, readIntactReceipts } from '../receipts.ts';
import type { Finding, LegResult, Review } from '../result.ts';
import { SEVERITIES } from '../result.ts';
import type { Claim } from './claims.ts';
import { claimsOf, hasSameWords, keyOf, linesApart, NEAR_LINES } from './claims.ts';
import { Places } from './group.ts';

/** What earlier reviews mean for this one. */
export interface History {
  /** The reviews of this very code, oldest first. */
  sameCode: Receipt[];
  /** The last round on this branch or file that came to a verdict, or in which enough legs counted. */
  last?: Receipt;
  /** The rounds that led up to `last`, with it, oldest first. */
  rounds: Receipt[];
  /** The latest reviews in this repository, of any branch. */
  recent: Receipt[];
  all: Receipt[];
}

const counts = ({ status }: LegResult) => status === 'counted';
const isComplete = ({ legs, min_legs, tree_changed }: Review) =>
  !tree_changed && legs.filter(counts).length >= min_legs;

export function readHistory({ repository, subject, tree }: Change, code: string): History {
  const wanted = { subject: maskSecrets(subject), [tree ? 'tree' : 'content']: code };
  const all = repository ? readIntactReceipts(repository, wanted) : [];
  const own = all.filter((receipt) => receipt.subject === wanted.subject);
  // A round that lacked a leg or whose files moved is passed over, so that its rerun gets the same packet and pays only for what failed.
  const last =
    own.findLast(({ review }) => review.verdict !== 'inconclusive' || isComplete(review)) ??
    own.findLast(({ review }) => review.round === 1);
  const upToLast = own.slice(0, last ? own.indexOf(last) + 1 : 0);
  const firstRound = upToLast.findLastIndex(({ review }) => review.round === 1);
  const rounds = upToLast.slice(Math.max(0, firstRound));
  const latest = repository && tree ? readIntactReceipts(repository) : [];
  const isOlder = (receipt: Receipt) =>
    !latest.some(
      ({ time, review }) => time === receipt.time && review.review_id === receipt.review.review_id,
    );
  return {
    recent: [...all.filter(isOlder), ...latest],
    sameCode: all.filter((receipt) => codeOf(receipt) === code),
    last,
    rounds,
    all,
  };
}

/** Each claim of these receipts once, as the latest of them has it. A waiver is kept, even if a review that ran at the same time lacks it. */
export function latestClaims(receipts: Receipt[]): Claim[] {
  const claims = new Map<string, Claim>();
  for (const claim of receipts.flatMap(claimsOf)) {
    const key = keyOf(claim);
    claims.set(key, { ...claim, waived: claim.waived ?? claims.get(key)?.waived ?? null });
  }
  return [...claims.values()];
}

/**
 * Settles which earlier finding each claim is. A claim keeps the id that its reviewer gave it, if that names an open
 * finding. A word-for-word repeat at the same place needs no id, and only such a repeat takes over a waiver, since a
 * waiver answers the words that the user was shown.
 */
export function identifyClaims(claims: Claim[], earlier: Claim[]): Claim[] {
  const open = new Set(earlier.filter(({ waived }) => !waived).map(({ id }) => id));
  const places = new Places<Claim>();
  for (const old of earlier) places.add(old, old);
  const repeats = claims
    .flatMap((claim) => places.near(claim).map((old) => ({ claim, old, distance: distanceOf(claim, old) })))
    .filter(({ distance }) => distance < Infinity)
    .sort((a, b) => a.distance - b.distance);
  const repeated = new Map<Claim, Claim>();
  const used = new Set<string>();
  for (const { claim, old } of repeats) {
    const use = JSON.stringify([claim.leg, old.id, old.summary]);
    if (repeated.has(claim) || used.has(use)) continue;
    used.add(use);
    repeated.set(claim, { ...claim, id: old.id, waived: old.waived });
  }
  return claims.map(
    (claim) =>
      repeated.get(claim) ?? { ...claim, id: open.has(claim.id) && !claim.unproven ? claim.id : undefined },
  );
}

/** How far a repeat is from the earlier claim. It is infinite if the claim is no repeat. */
function distanceOf(claim: Claim, old: Claim): number {
  const isGraver =
    (claim.blocking && !old.blocking) ||
    SEVERITIES.indexOf(claim.severity) < SEVERITIES.indexOf(old.severity);
  if (!hasSameWords(claim, old) || isGraver || claim.unproven !== old.unproven) return Infinity;
  const isAtAnchor = claim.code !== old.code && claim.anchor !== undefined && claim.anchor === old.anchor;
  const apart = linesApart(claim, old);
  if (!isAtAnchor && apart > NEAR_LINES) return Infinity;
  // Of two equal matches, the waived one is the later.
  return (isAtAnchor ? 0 : apart + 1) - (old.waived ? 0.5 : 0);
}

/** The family that made a claim decides whether it is fixed. The others do only if that family is not among the legs. */
function judgesOf({ family }: Claim, legs: LegResult[]): LegResult[] {
  const own = legs.filter((leg) => leg.family === family);
  return (own.length > 0 ? own : legs).filter(counts);
}

/** The open claims of the round before that this round neither declared fixed nor reported again. */
export function unansweredClaims(previous: Receipt, claims: Claim[], legs: LegResult[]): Claim[] {
  // A leg with no verdict at all was not asked, because no file of the change needs a review any more.
  const isFixed = (old: Claim) =>
    judgesOf(old, legs).some(
      ({ verdicts }) =>
        verdicts.length === 0 || verdicts.some((verdict) => verdict?.fixed?.some((id) => id === old.id)),
    );
  const isReported = (old: Claim) =>
    claims.some(({ id, blocking }) => id === old.id && (blocking || !old.blocking));
  const open = claimsOf(previous).filter((old) => !old.waived && !isFixed(old) && !isReported(old));
  return open.map((old) => ({ ...old, carried: true }));
}

/**
 * Adds the unanswered claims to the others. If too few legs counted and nothing else blocks, a claim that only waits for
 * its leg is left out: the round is then inconclusive, and its rerun asks about that claim again.
 */
export function withUnanswered(
  claims: Claim[],
  unanswered: Claim[],
  { legs, min_legs }: Pick<Review, 'legs' | 'min_legs'>,
): Claim[] {
  const keys = new Set(claims.map(keyOf));
  const rest = unanswered.filter((old) => !keys.has(keyOf(old)));
  const judged = [...claims, ...rest.filter((old) => judgesOf(old, legs).length > 0)];
  const isInconclusive =
    legs.filter(counts).length < min_legs && !judged.some(({ blocking, waived }) => blocking && !waived);
  return isInconclusive ? judged : [...claims, ...rest];
}

/** Marks each finding as new or still there, and returns those of the round before that were declared fixed. */
export function compareRounds(findings: Finding[], earlier: Finding[], unanswered: Claim[]) {
  const idsBefore = new Set(earlier.map(({ id }) => id));
  const idsNow = new Set([...findings, ...unanswered].map(({ id }) => id));
  return {
    findings: findings.map(
      (finding): Finding => ({ ...finding, round_status: idsBefore.has(finding.id) ? 'still-there' : 'new' }),
    ),
    gone: earlier
      .filter((old) => !idsNow.has(old.id) && !old.waived && old.families.length > 0)
      .map((old): Finding => ({ ...old, round_status: 'gone' })),
  };
}
