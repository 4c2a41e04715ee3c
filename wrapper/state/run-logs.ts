import { existsSync, readFileSync } from 'node:fs';
import { explain, messageOf, UsageError } from '../../base/errors.ts';
import { dirname } from '../../base/os/path.ts';
import { realPath } from '../../base/os/paths.ts';
import { listByAge } from '../../base/store/expiry.ts';
import { readStored } from '../../base/store/record.ts';
import { VENDORS } from '../vendors/index.ts';
import { logFolder } from './logs.ts';
import { type RunLog, runLogSchema } from './run-log-schema.ts';

export function readRunLog(path: string, bytes?: Buffer): RunLog {
  try {
    const runLog = readStored(path, runLogSchema, 'Give the run_log of a failed call.', bytes);
    if (runLog) return runLog;
  } catch (cause) {
    // The caller chose this file, so it is the caller's mistake if it is no run-log.
    throw new UsageError(messageOf(cause), explain(cause).advice, { cause });
  }
  throw new UsageError(
    `there is no run-log at ${path}`,
    'Give the run_log of a recent failed call; old ones are pruned.',
  );
}

export function latestRunLog(): string | undefined {
  const logs = VENDORS.flatMap((vendor) => listByAge(logFolder(vendor, 'runs')));
  return logs.filter(({ path }) => path.endsWith('.json')).sort((a, b) => b.mtimeMs - a.mtimeMs)[0]?.path;
}

export interface OwnRunLog {
  path: string;
  runLog: RunLog;
}

/** Only a run-log of our own writing may teach a rule, or be removed afterwards. */
export function readOwnRunLog(given: string): OwnRunLog {
  const path = realPath(given);
  if (isOwn(path, 'runs')) return { path, runLog: readRunLog(path) };
  throw new UsageError(
    `${given} is not among the run-logs in the state folder`,
    'Give the run_log of a failed call, unchanged.',
  );
}

/** Reads a saved answer for a caller that has no file access. Every other file is refused. */
export function readOwnAnswer(given: string): string {
  const path = realPath(given);
  if (isOwn(path, 'answers') && existsSync(path)) return readFileSync(path, 'utf8');
  throw new UsageError(
    `${given} is not among the answers in the state folder`,
    'Give the answer_file of a recent call, unchanged; old ones are pruned.',
  );
}

function isOwn(path: string, kind: 'runs' | 'answers'): boolean {
  return VENDORS.some((vendor) => realPath(logFolder(vendor, kind)) === dirname(path));
}
