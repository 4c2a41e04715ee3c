import { crc32 } from 'node:zlib';
import {
  isBinary,
  isInNewFile,
  isInOldFile,
  type Row,
  readRows,
  type Section,
  spellRow,
} from '../../../base/git/patch.ts';
import { sha256 } from '../../../base/text.ts';
import { anchorOf, type Claim, NEAR_LINES } from '../findings/claims.ts';

/** A few rows of one file's diff. Its digest stays the same when lines far from it change. */
interface Stretch {
  digest: string;
  rows: Row[];
}

export interface StretchedFile {
  path: string;
  stretches: Stretch[];
}

const USUAL_LINES = 12;
const MOST_LINES = 40;

/** Cuts a Git diff at lines that are chosen by a checksum of their text, so that an inserted line moves only the nearest cut. */
export function cutIntoStretches({ path, text }: Section): StretchedFile {
  const pieces: Row[][] = [];
  let isCut = true;
  for (const row of readRows(text.replace(/\n$/, ''))) {
    const isHeading = row.kind === 'heading';
    if (isHeading || (row.text.startsWith('diff ') && row.kind === 'header')) isCut = true;
    // These two lines change with every edit of the file, and say nothing that its other lines do not.
    if (isHeading || (row.line === null && row.text.startsWith('index ') && !isBinary({ path, text })))
      continue;
    if (isCut) pieces.push([]);
    const count = pieces.at(-1)?.push(row) ?? 0;
    isCut = row.line !== null && (count >= MOST_LINES || crc32(spellRow(row)) % USUAL_LINES === 0);
  }
  // A digest takes in its neighbours, so lines that were dropped or moved make the stretches around them new.
  const own = pieces.map((rows) => sha256(rows.map(spellRow).join('\n')));
  const times = new Map<string, number>();
  const stretches = pieces.map((rows, index) => {
    const key = [path, own[index - 1], own[index], own[index + 1]].join('\n');
    times.set(key, (times.get(key) ?? 0) + 1);
    return { rows, digest: sha256(`${key}\n${times.get(key)}`).slice(0, 16) };
  });
  return { path, stretches };
}

/** The line of the new file at which these rows start. The file's header has none. */
const startOf = (rows: Row[]) => rows[0]?.line ?? null;

/** The part of a file's diff that a leg has not seen, or that an open claim concerns. It is undefined if there is none. */
export function whatIsNew(
  { path, stretches }: StretchedFile,
  seen: Set<string>,
  open: Claim[],
): Section | undefined {
  const claims = open.filter(({ file }) => file === path || file === '');
  const isConcerned = concernOf(claims);
  const wanted = new Set(stretches.filter((stretch) => !seen.has(stretch.digest) || isConcerned(stretch)));
  if (wanted.size === 0) return undefined;
  const hunks: Row[][] = [];
  let end: number | null = null;
  for (const { rows } of stretches.filter(
    (stretch) => startOf(stretch.rows) === null || wanted.has(stretch),
  )) {
    const start = startOf(rows);
    if (start !== null && start === end) hunks.at(-1)?.push(...rows);
    else hunks.push([...rows]);
    end = start === null ? null : start + rows.filter(isInNewFile).length;
  }
  return {
    path,
    text: `${hunks.flatMap((rows) => [...headingOf(rows), ...rows.map(spellRow)]).join('\n')}\n`,
  };
}

function headingOf(rows: Row[]): string[] {
  if (startOf(rows) === null) return [];
  const old = `${rows[0]?.oldLine},${rows.filter(isInOldFile).length}`;
  return [`@@ -${old} +${startOf(rows)},${rows.filter(isInNewFile).length} @@`];
}

/** Returns a test of whether any of these claims concerns a stretch. */
function concernOf(claims: Claim[]): (stretch: Stretch) => boolean {
  // A blocker that names no line could be anywhere in its file.
  if (claims.some(({ line, blocking }) => line === null && blocking)) return () => true;
  const numbers = new Set(claims.map(({ line }) => line));
  const anchors = new Set(claims.flatMap(({ anchor }) => anchor ?? []));
  return ({ rows }) => {
    const start = startOf(rows);
    if (start === null) return false;
    const now = rows.filter(isInNewFile);
    for (let line = start - NEAR_LINES; line < start + now.length + NEAR_LINES; line++)
      if (numbers.has(line)) return true;
    return anchors.size > 0 && now.some(({ text }) => /\w/.test(text) && anchors.has(anchorOf(text)));
  };
}
