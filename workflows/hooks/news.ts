import { readFileSync } from 'node:fs';
import { tryOr } from '../../base/errors.ts';
import { asText, parseObject } from '../../base/json.ts';
import { listFolder, statePath } from '../../base/store/files.ts';
import { plural } from '../../base/text.ts';
import { unreadDriftReport } from '../../wrapper/state/drift.ts';
import { claimUntold, listMarked } from '../jobs/marks.ts';

const MOST_NAMED = 10;
const ACTIVE = ['queued', 'running'];
const ENDED = ['done', 'failed', 'lost'];
const HOW_TO_READ = 'Read one with `agy-dispatch job result ID`.';

/** Returns what a leader should know as its session starts. */
export function sessionNews(repository: string): string[] {
  const unread = peekJobs(listMarked('unread', repository), ENDED, repository);
  const active = peekJobs(listFolder(statePath('jobs', 'active')), ACTIVE, repository);
  const drift = unreadDriftReport();
  return [
    ...tell(unread, 'unread result', HOW_TO_READ),
    ...tell(active, 'active job', 'Wait for one with `agy-dispatch job wait ID`.'),
    ...(drift
      ? ['agy-dispatch: agy has changed, and the report is unread. `agy-dispatch drift --read` shows it.']
      : []),
  ];
}

/** Reports the ended jobs that no leader has been told about. Each is reported only once. */
export function takeEndedNews(repository: string): string[] {
  const ended = peekJobs(listMarked('untold', repository), ENDED, repository).filter(({ id }) =>
    claimUntold(id, repository),
  );
  return tell(ended, 'newly ended job', HOW_TO_READ);
}

/** Reads records without their schema, which is slow to load. It returns only ids and states, never a vendor's text. */
function peekJobs(ids: string[], states: string[], repository: string) {
  return ids.flatMap((id) => {
    const job = parseObject(tryOr(() => readFileSync(statePath('jobs', id, 'job.json'), 'utf8'), ''));
    const state = asText(job?.state);
    return job?.repository === repository && states.includes(state) ? [{ id, state }] : [];
  });
}

function tell(jobs: { id: string; state: string }[], noun: string, advice: string): string[] {
  if (jobs.length === 0) return [];
  const names = jobs.slice(0, MOST_NAMED).map(({ id, state }) => `${id} (${state})`);
  if (jobs.length > MOST_NAMED) names.push('and more in `agy-dispatch job list`');
  return [`agy-dispatch: this repository has ${plural(jobs.length, noun)}: ${names.join(', ')}. ${advice}`];
}
