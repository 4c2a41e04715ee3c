import { UsageError } from '../errors.ts';
import { VENDORS } from '../vendors/index.ts';
import { listByAge } from './files.ts';
import { logFolder } from './logs.ts';
import { type RunLog, runLogSchema } from './run-log-schema.ts';
import { readStored } from './stored.ts';

export function readRunLog(path: string): RunLog {
  const runLog = readStored(path, runLogSchema, 'Give the run_log of a failed call.');
  if (runLog) return runLog;
  throw new UsageError(
    `there is no run-log at ${path}`,
    'Give the run_log of a recent failed call; old ones are pruned.',
  );
}

export function latestRunLog(): string | undefined {
  const logs = VENDORS.flatMap((vendor) => listByAge(logFolder(vendor, 'runs')));
  return logs.filter(({ path }) => path.endsWith('.json')).sort((a, b) => b.mtimeMs - a.mtimeMs)[0]?.path;
}
