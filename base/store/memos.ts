import { existsSync, readFileSync } from 'node:fs';
import { tryOr } from '../errors.ts';
import { asCount, asText, type JsonObject, parseObject } from '../json.ts';
import { rmSync } from '../os/files.ts';
import { prune } from './expiry.ts';
import { FORMAT, listFolder, recordsPath, writePrivate } from './files.ts';
import { isNewer } from './format.ts';

/** Small facts that expire, such as a vendor's version or a quota wall. A damaged one is just forgotten. */
export type MemoKind = 'versions' | 'walls' | 'config' | 'blocks' | 'upgrade' | 'turn-errors' | 'good-runs';

const CAP = { files: 1000, bytes: 4 << 20, days: 7 };

/** A memo with more than `longestMs` left to live was written before the clock was set back, and is not believed. */
export function recall(kind: MemoKind, key: string, longestMs = Infinity): string | undefined {
  const memo = read(memoPath(kind, key));
  const leftMs = asCount(memo?.expires) - Date.now();
  return memo?.format === FORMAT && leftMs > 0 && leftMs <= longestMs ? asText(memo.value) : undefined;
}

/** No memo is kept for more than a week. */
export function remember(kind: MemoKind, key: string, value: string, forMs: number): void {
  const path = memoPath(kind, key);
  const earlier = read(path);
  if (isNewer(earlier)) return;
  writePrivate(path, JSON.stringify({ format: FORMAT, value, expires: Math.round(Date.now() + forMs) }));
  // Only a new key makes the folder grow.
  if (!earlier) prune(recordsPath('memos'), CAP);
}

export function forget(kind: MemoKind, key: string): void {
  if (recall(kind, key) !== undefined) rmSync(memoPath(kind, key), { force: true });
}

/** The keys of one kind, including those whose memos have expired. */
export function memoKeys(kind: MemoKind): string[] {
  return listFolder(recordsPath('memos'))
    .filter((name) => name.startsWith(`${kind}.`) && name.endsWith('.json'))
    .flatMap((name) => tryOr(() => [decodeURIComponent(name.slice(kind.length + 1, -'.json'.length))], []));
}

function memoPath(kind: MemoKind, key: string): string {
  return recordsPath('memos', `${kind}.${encodeURIComponent(key).replaceAll('*', '%2A')}.json`);
}

function read(path: string): JsonObject | undefined {
  return existsSync(path) ? tryOr(() => parseObject(readFileSync(path, 'utf8')), undefined) : undefined;
}
