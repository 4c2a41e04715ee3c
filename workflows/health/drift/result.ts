import * as z from 'zod/mini';
import type { UsageError } from '../../../wrapper/errors.ts';
import { safeLine } from '../../../wrapper/state/scrub.ts';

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

export type Change = z.infer<typeof changeSchema>;
export type DriftResult = z.infer<typeof driftResultSchema>;

/** A vendor's text as one short line without secrets. */
export const tidy = (text: string): string => safeLine(text, 400);

export function info(subject: Change['subject'], message: string, detail?: string): Change {
  return { subject, severity: 'info', message, detail: tidy(detail ?? '') || null, fix: null };
}

export function act(subject: Change['subject'], message: string, fix: string, detail?: string): Change {
  return { ...info(subject, message, detail), severity: 'act', fix };
}

export function exitCodeOf(changes: Change[]): number {
  if (changes.some(({ severity }) => severity === 'act')) return 1;
  return changes.length > 0 ? 2 : 0;
}

export function headline({ changes, first_run }: Pick<DriftResult, 'changes' | 'first_run'>): string {
  if (changes.length > 0) return exitCodeOf(changes) === 1 ? 'Action is needed.' : 'For information only.';
  return first_run ? 'First run: the snapshot was taken.' : 'No change.';
}

export function errorResult({ exitCode, message, advice }: UsageError): DriftResult {
  const nothing = { changes: [], report: null, first_run: false, version: null, unread_report: null };
  return { exit_code: exitCode, ...nothing, reason: message, advice };
}
