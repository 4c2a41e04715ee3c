import { sha256 } from '../../../base/text.ts';
import type { Leg } from '../legs/choose.ts';
import { type Line, type Part, renderPart } from './parts.ts';
import { declaredName } from './uses.ts';

const MAX_BYTES = 32_000;
/** This is kept for the closing line, and for longer addresses. */
const CLOSING_BYTES = 200;
const CLOSING = '(end of the outline';

export const OUTLINE_TASK = `## Under review: an outline of the whole change, to look across its parts
Other calls review each part line by line, and none of them sees two parts. Look only for defects between files: a name, signature, format, setting or schema that changed in one place and not in another, a step that each side leaves to the other, and edits that contradict each other. The outline holds only some of the changed lines, so read the files before you report that something is missing.`;

/** The closing line is always ours, so no change can make a part pass for the outline. */
export const isOutline = (part: Part): boolean => part.at(-1)?.text.startsWith(CLOSING) ?? false;

interface Assigned {
  leg: Leg;
  packet: { parts: Part[] };
  known: unknown[];
}

/** Gives one more call to the first leg that gets several parts, and to the spares that may stand in for that leg. */
export function addOutline<Assignment extends Assigned>(assignments: Assignment[]): Assignment[] {
  const split = assignments.filter(({ leg, packet }) => packet.parts.length > 1 && !leg.fell_back_from);
  const chosen = (split.find(({ known, packet }) => known[packet.parts.length]) ?? split[0])?.leg.name;
  return assignments.map((assignment) => {
    const { leg, packet, known } = assignment;
    const looksAcross = (leg.fell_back_from ?? leg.name) === chosen && packet.parts.length > 1;
    const parts = looksAcross ? [...packet.parts, outlineOf(packet.parts)] : packet.parts;
    return { ...assignment, packet: { ...packet, parts }, known: known.slice(0, parts.length) };
  });
}

/** The names of the files come first, then the changed declarations, then other changed lines. The files take turns. */
export function outlineOf(parts: Part[]): Part {
  const lines = parts.flatMap((part) => part.slice(0, -1));
  const isDiff = lines.some(({ label, text }) => !label && text.startsWith('@@'));
  let turns = [0, 0, 0];
  const ranked = lines.flatMap((line) => {
    const rank = isDiff ? rankInDiff(line) : line.text.startsWith('#') ? 1 : 2;
    if (rank === undefined) return [];
    if (rank === 0) turns = [0, 0, 0];
    const turn = turns[rank] ?? 0;
    turns[rank] = turn + 1;
    return [{ line, rank, turn }];
  });
  const sizeOf = (part: Part) => Buffer.byteLength(renderPart(part));
  // The outline is no larger than a part, so it fits wherever the parts do.
  let room = Math.min(MAX_BYTES, Math.max(...parts.map(sizeOf))) - CLOSING_BYTES;
  const kept = new Set<Line>();
  for (const { line } of ranked.sort((a, b) => a.rank - b.rank || a.turn - b.turn)) {
    room -= sizeOf([line]);
    if (room < 0) break;
    kept.add(line);
  }
  const shown = lines.filter((line) => kept.has(line));
  const seal = sha256(renderPart(shown)).slice(0, 12);
  const text = `${CLOSING}, with ${shown.length} of the ${lines.length} lines in ${parts.length} parts, seal ${seal})`;
  return [...shown, { address: `A${lines.length + parts.length + 1}`, text }];
}

function rankInDiff({ label, text }: Line): number | undefined {
  if (!label && /^(?:index |@@|\\|--- (?:"?a\/|\/dev\/null)|new file mode )/.test(text)) return undefined;
  if (!label && !/^[- ]/.test(text)) return 0;
  if (!/^[+-].*\w/.test(text)) return undefined;
  return declaredName(text.slice(1)) ? 1 : 2;
}
