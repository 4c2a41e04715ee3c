import { appendFileSync, closeSync, fstatSync, openSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { hasCode } from '../errors.ts';
import { asObject, type JsonObject, parseObject } from '../json.ts';
import { makeFolder } from './files.ts';
import { asCurrent } from './format.ts';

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
  const file = openSync(path, 'a', 0o600);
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
    const bytes = readFileSync(path);
    if (!bytes.includes(needle)) return [];
    const lines = bytes.toString().split('\n');
    return lines.filter((line) => line.includes(needle) && line.trim() !== '');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw error;
  }
}

/** The record on a line, in today's format, for a schema to check. A torn line has no keys. */
export const parseLine = (line: string): JsonObject => asObject(asCurrent(parseObject(line.trim())));
