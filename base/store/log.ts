import { appendFileSync, closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { hasCode } from '../errors.ts';
import { asObject, type JsonObject, parseObject } from '../json.ts';
import { patiently } from '../os/files.ts';
import { dirname } from '../os/path.ts';
import { makeFolder } from './files.ts';
import { asCurrent } from './format.ts';

const BLOCK_BYTES = 1 << 20;
const LF = 0x0a;

/**
 * Adds records to a log, which has one on each line, and returns the log's size before and after. They go in one
 * write, so parallel processes need no lock. A line break comes first, so that a torn line cannot spoil the next.
 */
export function appendToLog(
  path: string,
  records: object[],
  { flush = false } = {},
): { before: number; after: number } {
  const text = `\n${records.map((record) => JSON.stringify(record)).join('\n')}\n`;
  makeFolder(dirname(path));
  const file = patiently(() => openSync(path, 'a', 0o600));
  try {
    const before = fstatSync(file).size;
    appendFileSync(file, text, { flush });
    return { before, after: before + Buffer.byteLength(text) };
  } finally {
    closeSync(file);
  }
}

/** The lines of a log that are not empty, oldest first. With `needle`, only those that hold this text. */
export function readLog(path: string, needle = ''): string[] {
  try {
    const bytes = patiently(() => readFileSync(path));
    if (!bytes.includes(needle)) return [];
    const lines = bytes.toString().split('\n');
    return lines.filter((line) => line.includes(needle) && line.trim() !== '');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw error;
  }
}

/** The lines in the last `maxBytes` of a log, last first, with only one block in memory at a time. */
export function* linesFromEnd(path: string, maxBytes: number): Generator<Buffer> {
  const file = openSync(path, 'r');
  try {
    const { size } = fstatSync(file);
    let rest: Buffer = Buffer.alloc(0);
    for (let end = size; end > 0; end -= BLOCK_BYTES) {
      if (size - end >= maxBytes) return;
      const block = Buffer.allocUnsafe(Math.min(BLOCK_BYTES, end) + rest.length);
      const length = block.length - rest.length;
      rest.copy(block, readSync(file, block, 0, length, end - length));
      rest = block;
      for (let at = rest.lastIndexOf(LF); at >= 0; at = rest.lastIndexOf(LF)) {
        yield rest.subarray(at + 1);
        rest = rest.subarray(0, at);
      }
    }
    yield rest;
  } finally {
    closeSync(file);
  }
}

/** The record on a line, in today's format, for a schema to check. A torn line has no keys. */
export const parseLine = (line: string): JsonObject => asObject(asCurrent(parseObject(line.trim())));
