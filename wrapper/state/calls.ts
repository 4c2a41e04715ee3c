import { statSync } from 'node:fs';
import { tryOr } from '../../base/errors.ts';
import { asObject, asText, type JsonObject } from '../../base/json.ts';
import { renameSync, rmSync } from '../../base/os/files.ts';
import { basename } from '../../base/os/path.ts';
import { type Cap, overCap } from '../../base/store/expiry.ts';
import { DAY_MS, FORMAT, listFolder, randomHex, recordsPath, writePrivate } from '../../base/store/files.ts';
import { isNewer } from '../../base/store/format.ts';
import { appendToLog, parseLine, readLog } from '../../base/store/log.ts';
import type { CallRecord } from './call-schema.ts';

/** For this long, a question's texts are kept and its conversation can be resumed. */
export const RECENT_DAYS = 30;

const TEXTS_CAP: Cap = { files: Infinity, bytes: 20 << 20, days: RECENT_DAYS };
const CALLS_CAP: Cap = { files: 2000, bytes: 50 << 20, days: 365 };
const MAX_FILE_BYTES = 2 << 20;
/** About 25 calls with short answers. */
const TIDY_EVERY_BYTES = 1 << 15;
const FILE_NAME = /^\d{4}-\d\d-\d\d(\.[\da-f]{8})?\.jsonl$/;

/** Each day has a file. A full one is set aside under a longer name. */
export const callsFile = (ts: string): string => recordsPath('calls', `${ts.slice(0, 10)}.jsonl`);

/** Adds a call to the log. Listing folders is too slow for every call, so the result says when to expire old files. */
export function appendCall(record: CallRecord): { startsFile: boolean; isTidyDue: boolean } {
  const path = callsFile(record.ts);
  const { before, after } = appendToLog(path, [record]);
  // A parallel call may have just set it aside.
  if (after >= MAX_FILE_BYTES)
    tryOr(() => renameSync(path, path.replace(/jsonl$/, `${randomHex()}.jsonl`)), undefined);
  const startsFile = before === 0;
  const stretchOf = (bytes: number) => Math.floor(bytes / TIDY_EVERY_BYTES);
  return { startsFile, isTidyDue: startsFile || stretchOf(before) < stretchOf(after) };
}

/**
 * The calls of the last `days`, or of one `day`, whose lines hold `needle`, newest first. Torn and newer lines are
 * passed over.
 */
export function readCalls({ days = Infinity, day = '', needle = '' } = {}): JsonObject[] {
  const oldest = Date.now() - days * DAY_MS;
  return listFiles()
    .filter(({ path, mtimeMs }) => mtimeMs >= oldest && basename(path).startsWith(day))
    .flatMap(({ path }) => readLog(path, needle).reverse().map(parseLine))
    .filter((call) => call.format === FORMAT && timeOf(call) >= oldest)
    .sort((a, b) => timeOf(b) - timeOf(a));
}

/** A conversation keeps the tools of its first agent. No agent is named `closed`, so such a one is never resumed. */
export function agentOfConversation(id: string): string | undefined {
  const calls = tryOr(() => readCalls({ days: RECENT_DAYS, needle: JSON.stringify(id) }), []);
  if (calls.some(({ closed }) => closed === id)) return 'closed';
  return (
    asText(calls.find(({ conversation_id, agent }) => conversation_id === id && agent)?.agent) || undefined
  );
}

/** Takes the prompts and answers out of older calls, and removes the oldest calls altogether. */
export function expireCalls(): void {
  // Other calls may be appending to today's file.
  const today = callsFile(new Date().toISOString());
  const over = (cap: Cap) => overCap(listFiles(), cap, (file) => file).filter(({ path }) => path !== today);
  for (const { path } of over(TEXTS_CAP)) dropTexts(path);
  for (const { path } of over(CALLS_CAP)) rmSync(path, { force: true });
}

/** A torn line may hold a text too, so it goes. */
function dropTexts(path: string): void {
  if (readLog(path, '"prompt":').length === 0) return;
  const lines = readLog(path).flatMap((line) => {
    const call = parseLine(line);
    if (call.format !== FORMAT) return isNewer(call) ? line : [];
    const { prompt, answer, clipped, ...question } = asObject(call.question);
    return JSON.stringify(call.question ? { ...call, question } : call);
  });
  writePrivate(path, `${lines.join('\n')}\n`, { flush: true });
}

/** Newest first. A file is as old as the end of its day, however lately it was rewritten. */
function listFiles(): { path: string; size: number; mtimeMs: number }[] {
  const files = listFolder(recordsPath('calls')).flatMap((name) => {
    const path = recordsPath('calls', name);
    const stats = FILE_NAME.test(name) ? statSync(path, { throwIfNoEntry: false }) : undefined;
    if (!stats?.isFile()) return [];
    return {
      path,
      size: stats.size,
      mtimeMs: Date.parse(name.slice(0, 10)) + DAY_MS,
      written: stats.mtimeMs,
    };
  });
  return files.sort((a, b) => b.mtimeMs - a.mtimeMs || b.written - a.written);
}

const timeOf = ({ ts }: JsonObject) => Date.parse(String(ts));
