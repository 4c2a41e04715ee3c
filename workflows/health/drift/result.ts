import { readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { type AdvisedError, ERROR_KINDS } from '../../../base/errors.ts';
import { rmSync } from '../../../base/os/files.ts';
import { safeLine } from '../../../base/secrets/scrub.ts';
import { newId, writePrivate } from '../../../base/store/files.ts';
import { codeSpan } from '../../../base/text.ts';
import { driftPath, listReports, markRead, markUnread, unreadReports } from '../../../wrapper/state/drift.ts';

const changeSchema = z.object({
  subject: z.enum([
    'version',
    'flags',
    'models',
    'plugins',
    'changelog',
    'agents',
    'probes',
    'update',
    'snapshot',
    'live',
    'rehearsal',
  ]),
  severity: z.enum(['act', 'info']),
  /** Our words. Whatever agy printed is in `detail`. */
  message: z.string(),
  detail: z.nullable(z.string()),
  fix: z.nullable(z.string()),
});

export const driftResultSchema = z.object({
  exit_code: z.int(),
  changes: z.array(changeSchema),
  report: z.nullable(z.string()),
  first_run: z.boolean(),
  version: z.nullable(z.string()),
  unread_report: z.nullable(z.string()),
  reason: z.nullable(z.string()),
  advice: z.nullable(z.string()),
});

export type DriftChange = z.infer<typeof changeSchema>;
export type DriftResult = z.infer<typeof driftResultSchema>;

/** A vendor's text as one short line without secrets. */
export const tidy = (text: string): string => safeLine(text, 400);

type Subject = DriftChange['subject'];

export function info(subject: Subject, message: string, detail?: string): DriftChange {
  return { subject, severity: 'info', message, detail: tidy(detail ?? '') || null, fix: null };
}

export function act(subject: Subject, message: string, fix: string, detail?: string): DriftChange {
  return { ...info(subject, message, detail), severity: 'act', fix };
}

export function exitCodeOf(changes: DriftChange[]): number {
  if (changes.some(({ severity }) => severity === 'act')) return 1;
  return changes.length > 0 ? 2 : 0;
}

export function headline({ changes, first_run }: Pick<DriftResult, 'changes' | 'first_run'>): string {
  if (changes.length > 0)
    return exitCodeOf(changes) === 1 ? 'Action is needed.' : 'Something changed, but no action is needed.';
  return first_run ? 'This was the first run, so a snapshot was saved.' : 'Nothing has changed.';
}

export function errorResult({ kind, message, advice }: AdvisedError): DriftResult {
  const nothing = { changes: [], report: null, first_run: false, version: null, unread_report: null };
  return { exit_code: ERROR_KINDS[kind].exitCode, ...nothing, reason: message, advice };
}

const KEPT = 60;

type Content = Pick<DriftResult, 'changes' | 'first_run' | 'version'>;

export function writeReport(content: Content): string {
  const name = `${newId()}.md`;
  const path = writePrivate(driftPath(name), render(content));
  if (exitCodeOf(content.changes) === 1) markUnread(name);
  return path;
}

/** Unread reports are capped separately, so that clean runs never push one out. */
export function pruneReports(): void {
  const unread = unreadReports();
  const read = listReports().filter((name) => !unread.includes(name));
  for (const name of [...read.slice(0, -KEPT), ...unread.slice(0, -KEPT)]) {
    rmSync(driftPath(name), { force: true });
    markRead(name);
  }
}

/** Returns every unread report, oldest first, or the latest report if none is unread. */
export function reportsToRead(): { path: string; text: string }[] {
  const unread = unreadReports();
  const paths = (unread.length > 0 ? unread : listReports().slice(-1)).map((name) => driftPath(name));
  return paths.map((path) => ({ path, text: readFileSync(path, 'utf8') }));
}

function render(content: Content): string {
  const section = (title: string, severity: DriftChange['severity']) => {
    const items = content.changes.filter((change) => change.severity === severity).map(bullet);
    return items.length > 0 ? ['', `## ${title}`, '', ...items] : [];
  };
  return [
    `# agy drift, ${new Date().toISOString().slice(0, 16).replace('T', ' ')} UTC`,
    '',
    `agy ${content.version ?? 'of unknown version'}. ${headline(content)}`,
    ...section('Act', 'act'),
    ...section('For information', 'info'),
    '',
  ].join('\n');
}

function bullet({ message, detail, fix }: DriftChange): string {
  return `- ${message}${detail ? `: ${codeSpan(detail)}` : ''}.${fix ? ` ${fix}` : ''}`;
}
