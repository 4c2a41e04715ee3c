import { asObject } from '../json.ts';
import { FORMAT } from './files.ts';

/**
 * Gives an earlier release's record today's format. Every reader passes what it has parsed through this, because no
 * migration reaches the files that users keep, such as receipts and run-logs. Their keys have only ever been added to.
 */
export function asCurrent(value: unknown): unknown {
  const record = asObject(value);
  const { format } = record;
  return typeof format === 'number' && format >= 1 && format < FORMAT ? { ...record, format: FORMAT } : value;
}

/** Whether a later release wrote this record. Such a record is never read, changed or removed. */
export function isNewer(value: unknown): boolean {
  const { format } = asObject(value);
  return typeof format === 'number' && format > FORMAT;
}
