import { lstatSync, readFileSync, realpathSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { tryOr } from '../../base/errors.ts';
import { searchGlob } from '../../base/glob.ts';
import { decodeLeniently } from '../../base/input.ts';
import { findSecrets, MASK, maskSecrets } from '../../base/secrets/find.ts';
import { printable } from '../../base/text.ts';
import { steadyNow } from '../../base/time.ts';
import type { Query } from './request.ts';

export interface SearchedFile {
  path: string;
  /** Relative to the workspace if it lies there, and otherwise absolute. */
  name: string;
}

export interface Page {
  hits: string[];
  /** Whether further hits follow this page. */
  hasMore: boolean;
  /** Whether a limit of time or size kept some file from being searched. */
  isPartial: boolean;
}

const MAX_HITS = 60;
const MAX_PAGE_BYTES = 12_000;
const MAX_FILE_BYTES = 32 << 20;
const CONTEXT_CHARS = 120;
const FILES_PER_BREATH = 200;

/** One page of a query's hits. */
export async function findPage(
  query: Query,
  files: SearchedFile[],
  deadline: number,
  signal?: AbortSignal,
): Promise<Page> {
  const page: Page = { hits: [], hasMore: false, isPartial: false };
  const isWithin = pathTest(query.within);
  const isNamed = pathTest(/[*{]/.test(query.text) ? query.text : looseGlob(query.text));
  let { skip } = query;
  let room = MAX_PAGE_BYTES;
  for (const [index, file] of files.entries()) {
    if (index % FILES_PER_BREATH === 0) await setImmediate();
    if (signal?.aborted || steadyNow() >= deadline) return { ...page, isPartial: true };
    if (!isWithin(file)) continue;
    const byName = query.kind === 'files';
    const bytes = sizeOf(file.path);
    if (bytes === undefined) continue;
    if (!byName && bytes > MAX_FILE_BYTES) {
      page.isPartial = true;
      continue;
    }
    const found = byName ? (isNamed(file) ? [() => ''] : []) : findLines(file.path, query.text.toLowerCase());
    if (found.length === 0 || findSecrets(file.name).length > 0) continue;
    for (const quote of found.slice(skip)) {
      const hit = printable(file.name) + quote();
      room -= Buffer.byteLength(hit);
      if (page.hits.length === MAX_HITS || room < 0) return { ...page, hasMore: true };
      page.hits.push(hit);
    }
    skip = Math.max(0, skip - found.length);
  }
  return page;
}

/** Gives nothing if the file has gone since it was listed, or if a link now stands in its path. */
function sizeOf(path: string): number | undefined {
  const stats = tryOr(() => (realpathSync.native(path) === path ? lstatSync(path) : undefined), undefined);
  return stats?.isFile() ? stats.size : undefined;
}

const looseGlob = (part: string) => (part.startsWith('/') ? `${part}*` : `*${part.replace(/^\.\//, '')}*`);

function pathTest(glob: string): (file: SearchedFile) => boolean {
  const test = searchGlob(glob);
  return ({ path, name }) => test(glob.startsWith('/') ? path : name);
}

/** Each matching line, as a function that quotes it, because most matches of a common word are never shown. */
function findLines(path: string, needle: string): (() => string)[] {
  const raw = tryOr(() => decodeLeniently(readFileSync(path)), '');
  if (raw.slice(0, 8000).includes('\0')) return [];
  // Colour codes go first, because they would hide a key from the masking and a phrase from the search.
  const text = raw.includes('\x1b') ? stripVTControlCharacters(raw) : raw;
  if (!text.toLowerCase().includes(needle)) return [];
  // The whole file is masked before any line is matched, so that a hit or a miss says nothing of a key.
  const matches = (line: string) => line.split(MASK).some((part) => part.toLowerCase().includes(needle));
  return maskSecrets(text, findSecrets(text, path))
    .split('\n')
    .flatMap((line, index) => (matches(line) ? [() => `:${index + 1}: ${excerpt(line, needle)}`] : []));
}

function excerpt(line: string, needle: string): string {
  // Taking out control characters may join the parts of a key.
  const text = maskSecrets(printable(line)).trim();
  const at = Math.max(0, text.toLowerCase().indexOf(needle));
  const start = Math.max(0, at - CONTEXT_CHARS);
  const end = at + needle.length + CONTEXT_CHARS;
  return (start > 0 ? '…' : '') + text.slice(start, end) + (end < text.length ? '…' : '');
}
