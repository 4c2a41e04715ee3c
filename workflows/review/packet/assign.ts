import type { Config } from '../../../base/config/schema.ts';
import { sha256 } from '../../../base/text.ts';
import { VENDORS } from '../../../wrapper/vendors/index.ts';
import type { History } from '../findings/rounds.ts';
import { isKeyFinding } from '../keys/added-keys.ts';
import { isSameLeg, type Leg } from '../legs/choose.ts';
import type { ReviewRequest } from '../options.ts';
import type { Receipt } from '../receipts.ts';
import type { LegResult, LegVerdict } from '../result.ts';
import { type Part, renderPart, splitIntoParts } from './parts.ts';
import { writeBrief, writeRole } from './prompt.ts';
import { type Reviewed, sinceRound } from './since.ts';
import { gatherSurroundings, passingBytes } from './surroundings.ts';

/** What one leg is sent. Each part is one call, and starts with the brief. */
interface Packet {
  brief: string;
  parts: Part[];
  digest: string;
  bytes: number;
  rules: string[];
  /** The brief lists open findings, so the reply says of each whether it is fixed. */
  asksForFixes: boolean;
}

export interface Assignment {
  leg: Leg;
  packet: Packet;
  /** The verdicts that the leg has already given on this very packet. */
  known: (LegVerdict | null)[];
  /** The round in which it saw whatever its packet lacks. */
  buildsOn?: string;
}

interface Material extends Reviewed {
  notes: { facts: string; decided: string } & Pick<ReviewRequest, 'focus' | 'maxParts'>;
  previous?: Receipt;
  history: History;
  config: Config;
}

/** This room is kept for a role's brief, the closing instructions, a corrective re-run and the wrapper's preamble. */
const RESERVED_BYTES = 10_000;
/** A role gets this share of that room. A longer one takes the rest from the parts. */
const ROLE_BYTES = 3500;

/** A leg that counted in the round before gets the diff from that round's tree. Any other leg gets the whole change. */
export async function assignLegs(legs: Leg[], material: Material): Promise<Assignment[]> {
  const { previous, versions, notes, history } = material;
  // With a new --focus, the legs must see every line again, since they read them with another question in mind.
  const canBuild = versions && previous?.versions && (!notes.focus || sha256(notes.focus) === previous.focus);
  const roleBytes = Math.max(ROLE_BYTES, ...legs.map(({ brief }) => Buffer.byteLength(writeRole(brief))));
  const packets = new Map<boolean, Packet>();
  const assignments: Assignment[] = [];
  for (const leg of legs) {
    const counted = previous?.review.legs.some(
      (other) => isSameLeg(leg, other) && other.status === 'counted',
    );
    const builds = Boolean(canBuild && counted);
    const packet = packets.get(builds) ?? (await makePacket(material, builds, roleBytes - ROLE_BYTES));
    packets.set(builds, packet);
    const earlier = history.sameCode.flatMap(({ review }) => (review.tree_changed ? [] : review.legs));
    const isOnPacket = ({ verdicts }: LegResult) =>
      verdicts.some((verdict) => verdict?.content_digest === packet.digest);
    const known = earlier.findLast((other) => isSameLeg(leg, other) && isOnPacket(other))?.verdicts ?? [];
    assignments.push({ leg, packet, known, buildsOn: builds ? previous?.review.review_id : undefined });
  }
  return assignments;
}

async function makePacket(material: Material, isFollowUp: boolean, takenBytes: number): Promise<Packet> {
  const { change, notes, previous, history, config } = material;
  const sections = isFollowUp && previous ? await sinceRound(previous, material) : material.sections;
  const surroundings = await gatherSurroundings(change, sections, config, history);
  const earlier = previous?.review.findings.filter((finding) => !isKeyFinding(finding)) ?? [];
  const files = material.sections.map(({ path }) => path);
  const told = { ...notes, change, files, earlier, isFollowUp };
  const brief = writeBrief({ ...told, surroundings });
  // A commit or a waiver must not cost a change its verdicts, so their texts move neither the parts nor the digest.
  const lasting = writeBrief({ ...told, surroundings: { ...surroundings, commits: [], waivers: [] } });
  // Every vendor gets the same parts, so that all legs judge one packet, whichever were asked.
  const room = Math.min(...VENDORS.map(({ maxPromptBytes }) => maxPromptBytes)) - RESERVED_BYTES;
  const parts = splitIntoParts(
    sections,
    room - Buffer.byteLength(lasting) - passingBytes(surroundings) - takenBytes,
    notes.maxParts,
    change.kind === 'plan',
  );
  const lines = parts.map(renderPart).join('');
  // The legs also read the tree, so a verdict holds for that tree alone.
  const digest = sha256(`${change.tree}\n${lines && lasting + lines}`);
  return {
    brief,
    parts,
    digest,
    asksForFixes: earlier.some(({ waived }) => !waived),
    bytes: Buffer.byteLength(lines && brief + lines),
    rules: surroundings.rules.map(({ path }) => path),
  };
}
