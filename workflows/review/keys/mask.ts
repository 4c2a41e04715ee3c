import type { Row, Section } from '../../../base/git/patch.ts';
import { isChanged, readProse, readRows } from '../../../base/git/patch.ts';
import { findSecrets, MASK, maskSecrets, merge } from '../../../base/secrets/find.ts';
import type { Secret } from '../../../base/secrets/rule.ts';
import { isRandom, isWordy } from '../../../base/secrets/values.ts';
import { findKeyBodies, HEADLESS } from './armour.ts';

/** A key that a change adds. `value` is never stored or shown. */
export interface AddedKey {
  file: string;
  line: number | null;
  kind: string;
  value: string;
  /** A name alone is too weak a reason to block: only a key's own shape, or a secret file, is. */
  blocks: boolean;
}

/** Rows that follow each other in a file. */
interface Hunk {
  rows: Row[];
  startsMidFile: boolean;
}

interface Sighting extends Pick<AddedKey, 'kind' | 'value' | 'blocks'> {
  /** Its first line that the change adds or removes. */
  changed?: Row;
  /** Where each of its lines stands in the diff. */
  pieces: Secret[];
}

/** Git copies an earlier line into a hunk's heading, and cuts it at 80 bytes. No rule would know a key from that piece. */
const HEADING_TEXT = /(?<=^@@+ [-+\d, ]+ @@+ ).+/gm;
const CUT_BYTES = 78;
const MAX_REPEATED = 500;

/** Masks one file's share of a change, with every line and sign left in place, and names the keys that it adds. */
export function maskSection(
  { path, text }: Section,
  isProse = false,
): { section: Section; keys: AddedKey[]; values: string[] } {
  const hunks = hunksOf(isProse ? readProse(text) : readRows(text));
  // Each side is searched as the file reads, since signs and the other side's lines would break up a key.
  const after = hunks.flatMap((hunk) => search(hunk, 'removed', path));
  const before = hunks
    .filter(({ rows }) => rows.some(isChanged))
    .flatMap((hunk) => search(hunk, 'added', path));

  const file = maskSecrets(path);
  const removed = before.filter(({ changed }) => changed).map(({ value }) => value);
  const keys = after.flatMap(({ kind, value, blocks, changed }) => {
    if (!changed) return [];
    const isMoved = removed.includes(value);
    if (isMoved) removed.splice(removed.indexOf(value), 1);
    return isMoved ? [] : [{ file, line: changed.line, kind, value, blocks }];
  });
  const masked = maskSecrets(text, merge([...before, ...after].flatMap(({ pieces }) => pieces)));
  return {
    section: { path: file, text: masked.replace(HEADING_TEXT, maskHeading) },
    keys,
    values: [...before, ...after].map(({ value }) => value),
  };
}

/** Masks every other place where one of these secrets stands, since a password is known only beside its name. */
export function maskRepeats(sections: Section[], values: string[]): Section[] {
  const telling = [...new Set(values)]
    .filter((value) => value.length >= 8 && !isWordy(value))
    .slice(0, MAX_REPEATED);
  return sections.map(({ text, ...section }) => ({
    ...section,
    text: telling.reduce((rest, value) => rest.replaceAll(value, MASK), text),
  }));
}

/** A row that is no line of the file stands alone, so that it is searched too and breaks up no key. */
function hunksOf(all: Row[]): Hunk[] {
  let current: Hunk = { rows: [], startsMidFile: false };
  const hunks = [current];
  for (const row of all) {
    if (isChanged(row) || row.kind === 'kept') current.rows.push(row);
    else hunks.push({ rows: [row], startsMidFile: false });
    if (row.kind === 'header' || row.kind === 'heading') {
      current = { rows: [], startsMidFile: Number(row.line) > 1 };
      hunks.push(current);
    }
  }
  return hunks;
}

/** A hunk may start with a lone random value, whose name is on the line above it. */
function findUnnamed(text: string): Secret[] {
  const [start = 0, end = 0] =
    /^[ \t]*(?:"?(?:value|default)"? ?[:=] ?["'`]?|["'`])([^\s"'`]{12,200})["'`]?[,;]?\r?(?:\n|$)/d.exec(text)
      ?.indices?.[1] ?? [];
  return end > 0 && isRandom(text.slice(start, end)) ? [{ kind: HEADLESS, start, end }] : [];
}

function search({ rows: all, startsMidFile }: Hunk, without: Row['kind'], path: string): Sighting[] {
  const rows = all.filter(({ kind }) => kind !== without);
  const text = rows.map((row) => row.text).join('\n');
  let index = 0;
  let rowStart = 0;
  return merge([
    ...findSecrets(text, path),
    ...findKeyBodies(text, startsMidFile),
    ...(startsMidFile ? findUnnamed(text) : []),
  ]).map(({ kind, start, end, hasKeyShape = false }) => {
    const sighting: Sighting = {
      kind,
      value: text.slice(start, end).replace(/\s/g, ''),
      blocks: hasKeyShape,
      pieces: [],
    };
    for (let row = rows[index]; row; row = rows[++index]) {
      const rowEnd = rowStart + row.text.length;
      if (start < rowEnd) {
        const shift = row.offset - rowStart;
        sighting.pieces.push({
          kind,
          start: Math.max(start, rowStart) + shift,
          end: Math.min(end, rowEnd) + shift,
        });
        if (isChanged(row)) sighting.changed ??= row;
      }
      if (end <= rowEnd) break;
      rowStart = rowEnd + 1;
    }
    return sighting;
  });
}

function maskHeading(heading: string): string {
  const isEncoded = /^(?=.*[\d+/=])[A-Za-z\d+/=]{8,}(?![A-Za-z\d+/=])(?:\\n)?\W*$/.test(heading);
  const isCut = Buffer.byteLength(heading) >= CUT_BYTES;
  const start = isEncoded ? 0 : isCut ? heading.search(/(?<![^\s"'`(])[^\s"'`(]{8,}$/) : -1;
  return start < 0 ? heading : maskSecrets(heading, [{ kind: 'part of a line', start, end: heading.length }]);
}
