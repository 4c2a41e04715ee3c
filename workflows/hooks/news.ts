import { plural } from '../../base/text.ts';
import { unreadDriftReport } from '../../wrapper/state/drift.ts';
import { activeJobsOf, claimUntoldJobsOf, type JobNews, unreadJobsOf } from '../jobs/store/marks.ts';

const MOST_NAMED = 10;
const HOW_TO_READ = 'Read one with `agy-dispatch job result ID`.';

/** Returns what a leader should know as its session starts. */
export function sessionNews(repository: string): string[] {
  const drift = unreadDriftReport();
  return [
    ...tell(unreadJobsOf(repository), 'unread result', HOW_TO_READ),
    ...tell(activeJobsOf(repository), 'active job', 'Wait for one with `agy-dispatch job wait ID`.'),
    ...(drift
      ? ['agy-dispatch: agy has changed, and the report is unread. `agy-dispatch drift --read` shows it.']
      : []),
  ];
}

/** Reports the ended jobs that no leader has been told about. Each is reported only once. */
export function takeEndedNews(repository: string): string[] {
  return tell(claimUntoldJobsOf(repository), 'newly ended job', HOW_TO_READ);
}

function tell(jobs: JobNews[], noun: string, advice: string): string[] {
  if (jobs.length === 0) return [];
  const names = jobs.slice(0, MOST_NAMED).map(({ id, state }) => `${id} (${state})`);
  if (jobs.length > MOST_NAMED) names.push('and more in `agy-dispatch job list`');
  return [`agy-dispatch: this repository has ${plural(jobs.length, noun)}: ${names.join(', ')}. ${advice}`];
}
