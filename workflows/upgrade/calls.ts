import { appendFileSync } from 'node:fs';
import { tryOr } from '../../base/errors.ts';
import { asCount, asText, type JsonObject } from '../../base/json.ts';
import { renameSync, rmSync } from '../../base/os/files.ts';
import { basename, join } from '../../base/os/path.ts';
import { listByAge } from '../../base/store/expiry.ts';
import { DAY_MS, FORMAT, makeFolder, newId, statePath } from '../../base/store/files.ts';
import { appendToLog, readLog } from '../../base/store/log.ts';
import { remember } from '../../base/store/memos.ts';
import { callsFile, readCalls } from '../../wrapper/state/calls.ts';
import { type AgentKind, agentName } from '../../wrapper/vendors/agy/agents.ts';
import { OLD_LABELS, parseOld, readOld, removeIfEmpty } from './old-files.ts';

/** A line for the log of calls. */
type Line = JsonObject & { id: string; ts: string };

const CONVERSATION_MS = 30 * DAY_MS;

/** Agents of earlier releases that had the same tools as today's, so that their conversations can go on. */
const FORMER_AGENTS = new Map<string, AgentKind>([
  ['agy-dispatch-research-1b51ba40', 'research'],
  ['agy-dispatch-research-231872d6', 'research'],
  ['agy-dispatch-review-92dcf9aa', 'review'],
  ['agy-dispatch-edit-810fb294', 'edit'],
]);

/**
 * Format 1 spread a call over an audit row, a history entry and a memo, which share no id. So each of them becomes a
 * line of its own in the log of calls, with only the keys that its reader needs.
 */
export function upgradeCalls(): boolean {
  moveMemos();
  for (const label of OLD_LABELS) {
    const archive = statePath('_logs', label, 'audit-archive');
    for (const path of [...filesIn(archive), statePath('_logs', label, 'audit.jsonl')])
      moveLog(path, archive, (row) => row);
    removeIfEmpty(archive);
  }
  const history = statePath('history');
  for (const path of filesIn(history)) moveLog(path, history, fromHistoryEntry);
  removeIfEmpty(history);
  moveConversations();
  return true;
}

/** Adds the lines that the log lacks. A run that was killed may have added some of them already. */
function addOnce(lines: Line[]): void {
  const dayOf = ({ ts }: Line) => ts.slice(0, 10);
  for (const day of new Set(lines.map(dayOf))) {
    const known = new Set(readCalls({ day }).map(({ id }) => id));
    const lacking = lines.filter((line) => dayOf(line) === day && !known.has(line.id));
    if (lacking.length > 0) appendToLog(callsFile(day), lacking, { flush: true });
  }
}

/** Moves a log's records, and with them its torn lines. A file that holds no record at all stays where it is. */
function moveLog(path: string, aside: string, convert: (old: JsonObject) => JsonObject): void {
  const lineOf = (text: string) => {
    const old = parseOld(text);
    return old && asLine(convert(old));
  };
  if (!path.endsWith('.jsonl') || !tryOr(() => readLog(path), []).some(lineOf)) return;
  // An older program that is still at work then appends to a new file, and not to the one that we remove.
  const taken = join(makeFolder(aside), `${newId()}.jsonl`);
  renameSync(path, taken);
  const texts = readLog(taken);
  const lines = texts.flatMap((text) => lineOf(text) ?? []);
  addOnce(lines);
  const torn = texts.filter((text) => !lineOf(text));
  const last = lines.at(-1);
  if (last && torn.length > 0)
    appendFileSync(callsFile(last.ts), `\n${torn.join('\n')}\n`, { mode: 0o600, flush: true });
  rmSync(taken);
}

function asLine(record: JsonObject): Line | undefined {
  const id = asText(record.id);
  const ts = new Date(String(record.ts)).toJSON();
  return id && ts ? { ...record, format: FORMAT, id, ts } : undefined;
}

function fromHistoryEntry(entry: JsonObject): JsonObject {
  const { format, time, vendor, model, classification, conversation_id, ...question } = entry;
  return { format, id: entry.id, ts: time, vendor, model, classification, conversation_id, question };
}

/** A memo of the last day is only copied, because an older program may be about to resume its conversation. */
function moveConversations(): void {
  const memos = readMemos('conversations').map((memo) => ({ ...memo, time: memo.expires - CONVERSATION_MS }));
  const lines = memos.flatMap(({ key, value, time }) => {
    const fact = value === 'closed' ? { closed: key } : { agent: currentAgent(value) };
    const ts = new Date(time).toJSON();
    return asLine({ format: FORMAT, id: `${key}-${time}`, ts, conversation_id: key, ...fact }) ?? [];
  });
  addOnce(lines);
  for (const { path, time } of memos) if (Math.abs(Date.now() - time) > DAY_MS) rmSync(path, { force: true });
  removeIfEmpty(statePath('conversations'));
}

function currentAgent(name: string): string {
  const kind = FORMER_AGENTS.get(name);
  return kind ? agentName(kind) : name;
}

/** A spent quota and a session's blocks still count. The two caches are filled again when they are needed. */
function moveMemos(): void {
  for (const kind of ['walls', 'blocks', 'versions', 'config'] as const) {
    for (const { path, key, value, expires } of readMemos(kind)) {
      const leftMs = expires - Date.now();
      if (leftMs > 0 && (kind === 'walls' || kind === 'blocks')) remember(kind, key, value, leftMs);
      rmSync(path, { force: true });
    }
    removeIfEmpty(statePath(kind));
  }
}

function readMemos(folder: string) {
  return filesIn(statePath(folder)).flatMap((path) => {
    const memo = path.endsWith('.json') ? readOld(path) : undefined;
    const key = tryOr(() => decodeURIComponent(basename(path, '.json')), '');
    if (!key || typeof memo?.value !== 'string') return [];
    return { path, key, value: memo.value, expires: asCount(memo.expires) };
  });
}

const filesIn = (folder: string) => listByAge(folder).map(({ path }) => path);
