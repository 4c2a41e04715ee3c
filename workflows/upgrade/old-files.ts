import { readFileSync, rmdirSync } from 'node:fs';
import { hasCode, tryOr } from '../../base/errors.ts';
import { type JsonObject, parseObject } from '../../base/json.ts';

/** The names under `_logs/` that format 1 had. */
export const OLD_LABELS = ['antigravity', 'claude', 'codex', 'gemini'];

/** Parses a record of format 1. Anything else is undefined, and must be left as it is. */
export function parseOld(text: string): JsonObject | undefined {
  const record = parseObject(text.trim());
  return record?.format === 1 ? record : undefined;
}

/** Like `parseOld`, for a file that may be missing. */
export function readOld(path: string): JsonObject | undefined {
  try {
    return parseOld(readFileSync(path, 'utf8'));
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EISDIR', 'EACCES')) return undefined;
    throw error;
  }
}

/** An old folder that is gone costs later commands nothing. One that still holds anything stays. */
export function removeIfEmpty(folder: string): void {
  tryOr(() => rmdirSync(folder), undefined);
}
