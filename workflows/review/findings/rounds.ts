import { maskSecrets } from '../../../base/secrets/find.ts';
import type { Change } from '../change/change.ts';
import type { Receipt } from '../receipts.ts';
import { codeOf, readIntactReceipts } from '../receipts.ts';
import type { Finding, LegResult } from '../result.ts';
import { SEVERITIES } from '../result.ts';
import { likeness, saySame } from './alike.ts';
import type { Claim } from './claims.ts';
import { claimsOf, hasSameWords, keyOf, linesApart, NEAR_LINES } from './claims.ts';
import { Places } from './group.ts';

/** A match at the claim's own place costs less than this, and a match elsewhere in its file costs this or more. */
const FAR = 2;
/** Comparing words is slow, so a claim with no match at its own place is compared with only this many others. */
const MOST_FAR = 100;

/** What earlier reviews mean for this one. */
export interface History {
  /** The reviews of this very code, oldest first. */
  sameCode: Receipt[];
  /** The last round on this branch or file that came to a verdict. */
  last?: Receipt;
  /** The rounds that led up to `last`, with it, oldest first. */
  rounds: Receipt[];
  /** The latest reviews in this repository, of any branch. */
  recent: Receipt[];
  all: Receipt[];
}

export function readHistory({ repository, subject, tree }: Change, code: string): History {
  const wanted = { subject: maskSecrets(subject), [tree ? 'tree' : 'content']: code };
  const all = repository ? readIntactReceipts(repository, wanted) : [];
  const own = all.filter((receipt) => receipt.subject === wanted.subject);
  // An inconclusive round is passed over, so that its rerun gets the same packet and pays only for what failed.
  const last =
    own.findLast(({ review }) => review.verdict !== 'inconclusive') ??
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

/** An earlier claim, with the name under which a leg may match it once. */
interface Named {
  old: Claim;
  name: string;
}

/**
 * Gives each claim the id of the earlier claim that it repeats or rewords. Only a repeat takes over a waiver, since a
 * waiver answers the words that the user was shown. Each earlier finding is matched once for each leg, best match first.
 */
export function followClaims(claims: Claim[], earlier: Claim[]): Claim[] {
  const followed = new Map<Claim, Claim>();
  const used = new Map(claims.map(({ leg }) => [leg, new Set<string>()]));
  const named = earlier.map((old): Named => ({ old, name: `${old.id} ${old.summary}` }));
  function match(candidatesFor: (claim: Claim) => Named[], limit: number): void {
    const matches = claims
      .filter((claim) => !followed.has(claim))
      .flatMap((claim) =>
        candidatesFor(claim).flatMap(({ old, name }) => {
          const cost = used.get(claim.leg)?.has(name) ? Infinity : costOfMatch(claim, old);
          return cost < limit ? [{ claim, old, name, cost }] : [];
        }),
      )
      .sort((a, b) => a.cost - b.cost);
    for (const { claim, old, name } of matches) {
      if (followed.has(claim) || used.get(claim.leg)?.has(name)) continue;
      used.get(claim.leg)?.add(name);
      followed.set(claim, { ...claim, id: old.id, waived: old.waived });
    }
  }
  const places = new Places<Named>();
  for (const entry of named) places.add(entry.old, entry);
  match((claim) => places.near(claim), FAR);
  // Only what is left over is compared with claims elsewhere in its file.
  const unused = new Map(
    [...used].map(([leg, names]) => [leg, named.filter(({ name }) => !names.has(name))]),
  );
  match((claim) => nearestInFile(claim, unused.get(claim.leg) ?? []), Infinity);
  return claims.map((claim) => followed.get(claim) ?? claim);
}

function nearestInFile(claim: Claim, named: Named[]): Named[] {
  const inFile = named.filter(({ old }) => old.file === claim.file);
  if (inFile.length <= MOST_FAR) return inFile;
  return inFile.sort((a, b) => linesApart(claim, a.old) - linesApart(claim, b.old)).slice(0, MOST_FAR);
}

/** Lower is better, and Infinity is no match. */
function costOfMatch(claim: Claim, old: Claim): number {
  if (claim.file !== old.file || claim.unproven !== old.unproven) return Infinity;
  const apart = linesApart(claim, old);
  const isAtAnchor = claim.code !== old.code && claim.anchor !== undefined && claim.anchor === old.anchor;
  const isGraver =
    (claim.blocking && !old.blocking) ||
    SEVERITIES.indexOf(claim.severity) < SEVERITIES.indexOf(old.severity);
  if (hasSameWords(claim, old) && !isGraver && (isAtAnchor || apart <= NEAR_LINES))
    // Of two equal matches, the waived one is the later.
    return (isAtAnchor ? 0 : (apart + 1) / (NEAR_LINES + 2)) - (old.waived ? 0.01 : 0);
  if (old.waived || !saySame(claim.summary, old.summary)) return Infinity;
  return FAR + 1 - likeness(claim.summary, old.summary) - (isAtAnchor || apart <= NEAR_LINES ? 1 : 0);
}

/** Marks each finding as new or still there, and returns those of the round before that are gone. */
export function compareRounds(findings: Finding[], earlier: Finding[], legs: LegResult[]) {
  const idsBefore = new Set(earlier.map(({ id }) => id));
  const idsNow = new Set(findings.map(({ id }) => id));
  // A finding is gone only if a family that reported it has looked again.
  const looked = legs.filter(({ status }) => status === 'counted').map(({ family }) => family);
  return {
    findings: findings.map(
      (finding): Finding => ({ ...finding, round_status: idsBefore.has(finding.id) ? 'still-there' : 'new' }),
    ),
    gone: earlier
      .filter((old) => !idsNow.has(old.id) && old.families.some((family) => looked.includes(family)))
      .map((old): Finding => ({ ...old, round_status: 'gone' })),
  };
}
