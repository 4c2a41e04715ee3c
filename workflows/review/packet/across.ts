import type { Assignment } from './assign.ts';
import { outlineOf } from './outline.ts';

/** Gives one more call to the first leg that gets several parts, and to the spares that may stand in for that leg. */
export function addOutline(assignments: Assignment[]): Assignment[] {
  const split = assignments.filter(({ leg, packet }) => packet.parts.length > 1 && !leg.fell_back_from);
  const chosen = (split.find(({ known, packet }) => known[packet.parts.length]) ?? split[0])?.leg.name;
  return assignments.map((assignment) => {
    const { leg, packet, known } = assignment;
    const looksAcross = (leg.fell_back_from ?? leg.name) === chosen && packet.parts.length > 1;
    const parts = looksAcross ? [...packet.parts, outlineOf(packet.parts)] : packet.parts;
    return { ...assignment, packet: { ...packet, parts }, known: known.slice(0, parts.length) };
  });
}
