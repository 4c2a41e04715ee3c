import { readFileSync, statSync } from 'node:fs';
import type { Section } from '../../../base/git/patch.ts';
import { listTree } from '../../../base/git/tree.ts';
import { decodeLeniently } from '../../../base/input.ts';
import { posix, standardPath } from '../../../base/os/path.ts';
import { isInside, realPath } from '../../../base/os/paths.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { sha256 } from '../../../base/text.ts';
import type { Change } from '../change/change.ts';
import { isKeyFinding } from '../keys/added-keys.ts';
import { codeOf, type Receipt } from '../receipts.ts';
import { type Finding, isGrave, type LegFinding, type LegRun, type LegVerdict } from '../result.ts';

/** One thing that one leg said, with what is known of it. */
export interface Claim
  extends LegFinding,
    Pick<Finding, 'blocking' | 'place_exists' | 'waived' | 'unproven' | 'carried'> {
  leg: string;
  family?: Finding['families'][number];
  code: string;
  anchor?: string;
  blob?: string;
  /** The finding that it was part of in an earlier review. */
  id?: string;
}

/** What the legs of this review said. Every proven part counts, even of a leg that failed on another part. */
export async function claimsOfLegs(legs: LegRun[], change: Change, code: string): Promise<Claim[]> {
  const said = legs.flatMap(({ name: leg, family, verdicts, unproven }) =>
    [
      ...verdicts.flatMap((verdict) => (verdict ? objections(verdict) : [])),
      ...unproven.map((finding) => ({ ...finding, blocking: false, unproven: true })),
    ].map((finding) => ({
      ...finding,
      file: tidyPath(finding.file, change),
      leg,
      family,
      code,
      waived: null,
    })),
  );
  const claims: Claim[] = [];
  const blobs = await readBlobs(
    change,
    said.map(({ file }) => file).filter((file) => change.sections.some(({ path }) => path === file)),
  );
  const texts: Texts = new Map();
  for (const claim of said)
    claims.push({ ...claim, blob: blobs.get(claim.file), ...(await locate(claim, change, texts)) });
  return claims;
}

/** The ids of these files' contents in the reviewed tree. */
export async function readBlobs({ tree, git }: Change, paths: string[]): Promise<Map<string, string>> {
  const entries = tree && git && paths.length > 0 ? await listTree(tree, git, [...new Set(paths)]) : [];
  return new Map(entries.map(({ path, id }) => [path, id]));
}

/**
 * The claims that a receipt holds. The keys that we found ourselves are not among them. Where a report lacks an optional
 * key, its finding or its receipt supplies the value.
 */
export function claimsOf(receipt: Receipt): Claim[] {
  return receipt.review.findings
    .filter((finding) => !isKeyFinding(finding))
    .flatMap(({ id, reports, families, blocking, place_exists, waived, unproven }) =>
      reports.map((report) => ({
        family: families[0],
        blocking: blocking && (isGrave(report) || !reports.some(isGrave)),
        code: codeOf(receipt),
        ...report,
        id,
        place_exists,
        waived,
        unproven,
      })),
    );
}

/** Two claims with the same key are one claim, made or carried twice. */
export function keyOf({ leg, file, line, summary, trigger, severity, blocking, code }: Claim): string {
  return JSON.stringify([leg, file, line, summary, trigger, severity, blocking, code]);
}

export const hasSameWords = (a: LegFinding, b: LegFinding): boolean =>
  a.file === b.file && a.summary === b.summary && a.trigger === b.trigger;

export function linesApart(a: LegFinding, b: LegFinding): number {
  if (a.line === b.line) return 0;
  return a.line === null || b.line === null ? Infinity : Math.abs(a.line - b.line);
}

/** Reviewers rarely agree on a line exactly. */
export const NEAR_LINES = 3;

/** A digest of a line's text, by which a claim's place is found again after the lines above it have changed. */
export const anchorOf = (line: string): string => sha256(maskSecrets(line).trim()).slice(0, 8);

/** DO NOT MERGE blocks by itself, so its findings are marked as blocking and a person can waive each one. */
function objections({
  verdict,
  findings,
  content_digest,
}: LegVerdict): (LegFinding & Pick<Claim, 'blocking' | 'id'>)[] {
  const vetoed = verdict === 'DO NOT MERGE' && !findings.some(isGrave);
  const unexplained = {
    id: null,
    file: '',
    line: null,
    severity: 'must-fix',
    summary: 'The reviewer said not to merge, and gave no finding.',
    // The digest keeps a waiver of this finding from applying to another packet.
    trigger: `Packet ${content_digest.slice(0, 12)}.`,
    context_known: false,
  } as const;
  return (vetoed && findings.length === 0 ? [unexplained] : findings).map((finding) => ({
    ...finding,
    id: finding.id ?? undefined,
    blocking: vetoed || isGrave(finding),
  }));
}

function tidyPath(given: string, { root, sections }: Change): string {
  const file = standardPath(given);
  const path =
    file === '' ? '' : posix.normalize(file.startsWith(`${root}/`) ? file.slice(root.length + 1) : file);
  const changed = (name: string) => sections.some((section) => section.path === name);
  return !changed(path) && /^[ab]\//.test(path) && changed(path.slice(2)) ? path.slice(2) : path;
}

/** The lines of the files that have been read so far, since many findings may name the same one. */
type Texts = Map<string, string[] | undefined>;

async function locate(
  { file, line }: LegFinding,
  change: Change,
  texts: Texts,
): Promise<Pick<Claim, 'place_exists' | 'anchor'>> {
  const section = change.sections.find(({ path, formerPath }) => path === file || formerPath === file);
  if (!texts.has(file) && !file.includes('\0'))
    texts.set(file, (await readPlace(file, section, change))?.replace(/\n$/, '').split('\n'));
  const lines = texts.get(file);
  // A deleted file, or one in a diff that is not applied, has no lines to count.
  if (lines === undefined) return { place_exists: section !== undefined };
  const named = lines[(line ?? 1) - 1];
  return {
    place_exists: named !== undefined,
    anchor: line !== null && named?.trim() ? anchorOf(named) : undefined,
  };
}

async function readPlace(
  file: string,
  section: Section | undefined,
  change: Change,
): Promise<string | undefined> {
  if (section && change.kind === 'plan') return section.text;
  // A name that Git cannot be asked about must not make the review fail.
  if (change.readFromTree) return change.readFromTree(file).catch(() => undefined);
  return section ? undefined : readInside(change.root, file);
}

function readInside(root: string, file: string): string | undefined {
  try {
    const path = realPath(file, root);
    return isInside(path, root) && statSync(path).isFile() ? decodeLeniently(readFileSync(path)) : undefined;
  } catch {
    return undefined;
  }
}
