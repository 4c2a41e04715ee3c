import { lstatSync, readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { tryOr } from '../../base/errors.ts';
import { searchGlob } from '../../base/glob.ts';
import { decodeLeniently } from '../../base/input.ts';
import { isAbsolute, standardPath } from '../../base/os/path.ts';
import { existingPath } from '../../base/os/paths.ts';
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
  /** The hits again, with as many lines around each as the page has room for. */
  withContext: string[];
  /** Whether further hits follow this page. */
  hasMore: boolean;
  /** Whether a limit of time or size kept some file from being searched. */
  isPartial: boolean;
}

/** Quotes a hit, with this many lines on each side. Most matches of a common word are never shown, so it waits to be asked. */
type Quote = (around: number) => string[];

const MAX_HITS = 60;
const MAX_PAGE_BYTES = 12_000;
const MAX_FILE_BYTES = 32 << 20;
const CONTEXT_CHARS = 120;
const CONTEXT_LINES = [2, 1];
const FILES_PER_BREATH = 200;

/** One page of a query's hits. */
export async function findPage(
  query: Query,
  files: SearchedFile[],
  deadline: number,
  signal?: AbortSignal,
): Promise<Page> {
  const quotes: Quote[] = [];
  let isPartial = false;
  function pageOf(hasMore: boolean): Page {
    const linesOf = (around: number) => [...new Set(quotes.flatMap((quote) => quote(around)))];
    const hits = linesOf(0);
    const roomy = CONTEXT_LINES.map(linesOf).find(
      (lines) => Buffer.byteLength(lines.join('')) <= MAX_PAGE_BYTES,
    );
    return { hits, withContext: roomy ?? hits, hasMore, isPartial };
  }
  const isWithin = pathTest(query.within);
  const isNamed = pathTest(/[*{]/.test(query.text) ? query.text : looseGlob(query.text));
  let { skip } = query;
  let room = MAX_PAGE_BYTES;
  for (const [index, file] of files.entries()) {
    if (index % FILES_PER_BREATH === 0) await setImmediate();
    if (signal?.aborted || steadyNow() >= deadline) return { ...pageOf(false), isPartial: true };
    if (!isWithin(file)) continue;
    const byName = query.kind === 'files';
    const bytes = sizeOf(file.path);
    if (bytes === undefined) continue;
    if (!byName && bytes > MAX_FILE_BYTES) {
      isPartial = true;
      continue;
    }
    if (byName && !isNamed(file)) continue;
    const found = byName ? [() => [printable(file.name)]] : findLines(file, query.text.toLowerCase());
    if (found.length === 0 || findSecrets(file.name).length > 0) continue;
    for (const quote of found.slice(skip)) {
      room -= Buffer.byteLength(quote(0).join(''));
      if (quotes.length === MAX_HITS || room < 0) return pageOf(true);
      quotes.push(quote);
    }
    skip = Math.max(0, skip - found.length);
  }
  return pageOf(false);
}

/** Gives nothing if the file has gone since it was listed, or if a link now stands in its path. */
export function sizeOf(path: string): number | undefined {
  const stats = tryOr(() => (existingPath(path) === path ? lstatSync(path) : undefined), undefined);
  return stats?.isFile() ? stats.size : undefined;
}

const looseGlob = (part: string) => (isAbsolute(part) ? `${part}*` : `*${part.replace(/^\.\//, '')}*`);

function pathTest(given: string): (file: SearchedFile) => boolean {
  const glob = standardPath(given);
  const test = searchGlob(glob);
  return ({ path, name }) => test(isAbsolute(glob) ? path : name);
}

/** Gives nothing for a binary file. Colour codes go, because they would hide a key from the masking and a phrase from a search. */
export function textOf(bytes: Buffer): string | undefined {
  const raw = decodeLeniently(bytes);
  if (raw.slice(0, 8000).includes('\0')) return undefined;
  return raw.includes('\x1b') ? stripVTControlCharacters(raw) : raw;
}

export const maskedText = (text: string, path: string): string => maskSecrets(text, findSecrets(text, path));

function findLines({ path, name }: SearchedFile, needle: string): Quote[] {
  const text = tryOr(() => textOf(readFileSync(path)), undefined);
  if (!text?.toLowerCase().includes(needle)) return [];
  // The whole file is masked before any line is matched, so that a hit or a miss says nothing of a key.
  const lines = maskedText(text, path).replace(/\n$/, '').split('\n');
  const matches = (line: string) => line.split(MASK).some((part) => part.toLowerCase().includes(needle));
  const quote = (index: number, around: number) => {
    const first = Math.max(0, index - around);
    return lines.slice(first, index + around + 1).map((line, offset) => {
      const mark = matches(line) ? ':' : '-';
      return `${printable(name)}${mark}${first + offset + 1}${mark} ${excerpt(line, needle)}`.trimEnd();
    });
  };
  return lines.flatMap((line, index) => (matches(line) ? [(around: number) => quote(index, around)] : []));
}

function excerpt(line: string, needle: string): string {
  // Taking out control characters may join the parts of a key.
  const text = maskSecrets(printable(line)).trim();
  const at = Math.max(0, text.toLowerCase().indexOf(needle));
  const start = Math.max(0, at - CONTEXT_CHARS);
  const end = at + needle.length + CONTEXT_CHARS;
  return (start > 0 ? '…' : '') + text.slice(start, end) + (end < text.length ? '…' : '');
}
