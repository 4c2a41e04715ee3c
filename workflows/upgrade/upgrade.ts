import { statSync } from 'node:fs';
import { tryOr } from '../../base/errors.ts';
import { DAY_MS, listFolder, recordsPath, statePath } from '../../base/store/files.ts';
import { recall, remember } from '../../base/store/memos.ts';
import { bookkeep } from '../../base/warnings.ts';
import { inCodexSandbox } from '../../wrapper/vendors/codex/host.ts';
import { OLD_LABELS } from './old-files.ts';

/** Format 1 kept its records here, and format 2 keeps nothing here. */
const OLD_PLACES = [
  'jobs',
  'jobs/active',
  'delegations',
  'history',
  'conversations',
  ...OLD_LABELS.flatMap((label) => [`_logs/${label}/audit.jsonl`, `_logs/${label}/audit-archive`]),
];

/**
 * Brings what a 1.x release stored into today's format. Every command starts with this, because an older program may
 * store more at any time. It costs a few `stat` calls when there is nothing to do, and it never fails a command.
 */
export async function upgradeIfNeeded(): Promise<void> {
  const found = surveyOldPlaces();
  // From inside Codex's sandbox, an older program's running processes would look dead.
  if (found === '' || inCodexSandbox() || recall('upgrade', 'left', DAY_MS) === found) return;
  await bookkeep('upgrade what an earlier release stored', async () => {
    const { withLock } = await import('../../base/store/lock.ts');
    await withLock(recordsPath('upgrade'), migrate);
  });
}

/** Each step writes a record in its new place before it removes the old one, so a kill only means another run. */
async function migrate(): Promise<void> {
  const found = surveyOldPlaces();
  if (found === '') return;
  const { upgradeCalls } = await import('./calls.ts');
  const { upgradeTasks } = await import('./tasks.ts');
  const { upgradeJobs } = await import('./jobs.ts');
  const finished = [
    await bookkeep('upgrade the history', upgradeCalls),
    await bookkeep('upgrade the jobs', upgradeJobs),
    await bookkeep('upgrade the tasks', upgradeTasks),
  ];
  // What a whole run could not move is damaged or not ours. It is looked at again tomorrow, or when it changes.
  if (finished.every(Boolean) && surveyOldPlaces() === found) remember('upgrade', 'left', found, DAY_MS);
}

/** Describes what is in the old places. The text is empty if none of them exists. */
function surveyOldPlaces(): string {
  const describe = (place: string) => {
    const path = statePath(place);
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? [`${place}: ${stats.isDirectory() ? listFolder(path).join(' ') : stats.size}`] : [];
  };
  return OLD_PLACES.flatMap((place) => tryOr(() => describe(place), [])).join('\n');
}
