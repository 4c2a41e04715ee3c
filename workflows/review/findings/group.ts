import { sha256 } from '../../../base/text.ts';
import { type Finding, SEVERITIES } from '../result.ts';
import { saySame } from './alike.ts';
import { type Claim, hasSameWords, linesApart, NEAR_LINES } from './claims.ts';

type Group = [Claim, ...Claim[]];

/** Groups the claims that are near each other and say the same thing, gravest first. In doubt they stay apart. */
export function groupClaims(claims: Claim[]): Finding[] {
  const groups: Group[] = [];
  const places = new Places<Group>();
  const byWeight = (a: Claim, b: Claim) =>
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || a.leg.localeCompare(b.leg);
  for (const claim of claims.toSorted(byWeight)) {
    const group = places
      .near(claim)
      .find((members) => members.every((member) => belongTogether(claim, member)));
    if (group) {
      group.push(claim);
      continue;
    }
    const fresh: Group = [claim];
    groups.push(fresh);
    places.add(claim, fresh);
  }
  const taken = new Set<string>();
  return groups.map((group) => findingOf(group, taken));
}

function belongTogether(a: Claim, b: Claim): boolean {
  // One waiver must not answer two things that a leg chose to say apart, nor a claim that the user has not seen.
  const saidApart =
    a.leg === b.leg && a.carried === b.carried && !(a.carried && a.id === b.id) && !isRepeat(a, b);
  if (saidApart || a.waived?.time !== b.waived?.time || a.unproven !== b.unproven) return false;
  if (a.id && b.id) return a.id === b.id;
  return a.file === b.file && linesApart(a, b) <= NEAR_LINES && saySame(a.summary, b.summary);
}

const isRepeat = (a: Claim, b: Claim): boolean => hasSameWords(a, b) && a.line === b.line;

/** A finding keeps the id that one of its claims had before, unless a graver finding has taken it. */
function findingOf(group: Group, taken: Set<string>): Finding {
  const [{ file, line, severity, summary, trigger, context_known, place_exists, waived, unproven }] = group;
  const reports = group.map(({ id, place_exists, waived, unproven, carried, ...report }) => report);
  const id =
    group.find((claim) => claim.id && !taken.has(claim.id))?.id ??
    `f-${sha256(JSON.stringify(reports)).slice(0, 8)}`;
  taken.add(id);
  return {
    id,
    file,
    line,
    severity,
    summary,
    trigger,
    context_known,
    families: [...new Set(group.flatMap(({ family }) => family ?? []))],
    blocking: group.some(({ blocking }) => blocking),
    place_exists,
    waived,
    round_status: null,
    reports,
    unproven,
    carried: group.every(({ carried }) => carried) || undefined,
  };
}

const OFFSETS = Array.from({ length: 2 * NEAR_LINES + 1 }, (_, index) => index - NEAR_LINES);

/** Keeps items by the place of a claim, so that a claim need not be compared with every other in its file. */
export class Places<Item> {
  #items: Item[] = [];
  #positions = new Map<string, number[]>();

  add(claim: Claim, item: Item): void {
    for (const key of keysOf(claim, [0])) {
      const positions = this.#positions.get(key) ?? [];
      positions.push(this.#items.length);
      this.#positions.set(key, positions);
    }
    this.#items.push(item);
  }

  /** The items on the lines near this claim's, on a line with the same text or with its id, in the order in which they were added. */
  near(claim: Claim): Item[] {
    const positions = new Set(keysOf(claim, OFFSETS).flatMap((key) => this.#positions.get(key) ?? []));
    return [...positions]
      .sort((a, b) => a - b)
      .flatMap((position) => this.#items.slice(position, position + 1));
  }
}

function keysOf({ id, file, line, anchor }: Claim, offsets: number[]): string[] {
  const lines = line === null ? ['none'] : offsets.map((offset) => line + offset);
  const places = [...lines, ...(anchor === undefined ? [] : [`#${anchor}`])];
  return [...places.map((place) => `${place} ${file}`), ...(id ? [id] : [])];
}
