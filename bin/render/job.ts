import stringWidth from 'string-width';
import { basename } from '../../base/os/path.ts';
import { plural, printable } from '../../base/text.ts';
import { formatDuration } from '../../classifier/verdict.ts';
import type { GroupStatus, JobStatus, ListedJob, Waited } from '../../workflows/jobs/follow/status.ts';
import { jobStatus } from '../../workflows/jobs/follow/status.ts';
import type { Pruned } from '../../workflows/jobs/queue/prune.ts';
import type { Job } from '../../workflows/jobs/store/jobs.ts';
import { isActive, type JobView } from '../../workflows/jobs/store/jobs.ts';
import { clipToTerminal, fields, paragraph, table } from '../cli/output.ts';

/** A shorter silence is usual while a model thinks. */
const NOTABLE_IDLE_SECONDS = 30;
const isQuiet = ({ idle_s }: JobStatus) => (idle_s ?? 0) >= NOTABLE_IDLE_SECONDS;
const sayQuiet = ({ job_id, idle_s }: JobStatus) =>
  `${job_id} is still running, but has been quiet for ${formatDuration(idle_s ?? 0)}.`;

const LOST = {
  running: 'the process that ran it is gone',
  queued: 'it never started, because the process that held its environment is gone',
};

/** A cancelled job's ending only repeats its state. */
export const endingBesideState = ({ state, ending }: JobView): string =>
  ending === state ? '' : (ending ?? '');
const stateAndEnding = (job: JobView) =>
  endingBesideState(job) ? `${job.state} (${job.ending})` : job.state;

const MOST_NAMED = 10;
const HEADINGS = ['JOB', 'STATE', 'ENDING', 'AGE'];
const cellsOf = (job: JobView) => [job.job_id, job.state, endingBesideState(job), ageOf(job.created_at)];

const renderJobs = (jobs: JobView[]): string[] =>
  layOut(
    [...HEADINGS, 'TITLE'],
    jobs.map((job) => [...cellsOf(job), job.title]),
  );

/** A terminal has no room for whole paths, so it gets the name of each repository's folder. */
export function renderJobList(jobs: ListedJob[]): string[] {
  const shorten = process.stdout.isTTY ? basename : String;
  return layOut(
    [...HEADINGS, 'REPOSITORY', 'GROUP', 'TITLE'],
    jobs.map((job) => [...cellsOf(job), shorten(job.repository ?? ''), job.group_id ?? '', job.title]),
  );
}

function layOut(headings: string[], rows: string[][]): string[] {
  if (rows.length === 0) return ['There are no jobs.'];
  return clipToTerminal(table([headings, ...rows]));
}

export function ageOf(time: string): string {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  return seconds < 172_800 ? formatDuration(seconds) : `${Math.round(seconds / 86_400)} days`;
}

export function renderWaited({ jobs, stalled = [] }: Waited): string[] {
  const quiet = jobs.filter((job) => stalled.includes(job.job_id) || isQuiet(job));
  return [...renderJobs(jobs), ...quiet.map(sayQuiet)];
}

export function renderPruned({ removed, unread }: Pruned): string[] {
  const summary = `Removed ${plural(removed.length, 'job')}.`;
  if (unread.length === 0) return [summary];
  const commands = unread.map(({ job_id, turn }) => `  agy-dispatch job result ${job_id} --turn ${turn}`);
  return [
    summary,
    paragraph(
      `Kept ${plural(unread.length, 'unread result')}. To remove them unread, add --unread. To read them:`,
    ),
    ...commands.slice(0, MOST_NAMED),
    ...(commands.length > MOST_NAMED ? ['  --json lists the rest.'] : []),
  ];
}

export function renderStatus(status: JobStatus | GroupStatus): string[] {
  if ('group_id' in status)
    return [
      `${status.group_id} is ${status.state}`,
      ...renderJobs(status.jobs),
      ...status.jobs.filter(isQuiet).map(sayQuiet),
    ];
  return fields({
    job: status.job_id,
    state: stateAndEnding(status),
    cause: status.state === 'lost' ? LOST[status.started_at ? 'running' : 'queued'] : null,
    title: status.title,
    turn: status.turns > 1 ? `${status.turn} of ${status.turns}` : null,
    undelivered: status.undelivered?.map((turn) => `turn ${turn}`).join(', ') ?? null,
    cursor: status.cursor,
    elapsed: formatDuration(status.elapsed_s),
    quiet: isQuiet(status) ? formatDuration(status.idle_s ?? 0) : null,
    steps: status.steps,
    'files read': status.files_read,
    next: `agy-dispatch job ${isActive(status) ? 'wait' : status.state === 'lost' ? 'retry' : 'result'} ${status.job_id}`,
  });
}

/** Says in one line how a job stands. */
export function renderStanding(job: Job): string {
  const { job_id, elapsed_s, steps, files_read } = jobStatus(job);
  const counts = `${plural(steps, 'step')}, ${plural(files_read, 'file')} read`;
  return `${job_id}  ${stateAndEnding(job)}, ${formatDuration(elapsed_s)}, ${counts}`;
}

/** Makes anybody's text one harmless line that leaves the last column free, so that it never wraps. */
export function fit(text: string, columns = process.stdout.columns || 80): string {
  const line = printable(text);
  if (stringWidth(line) < columns) return line;
  let kept = '';
  for (const { segment } of new Intl.Segmenter().segment(line)) {
    if (stringWidth(kept + segment) > columns - 2) break;
    kept += segment;
  }
  return `${kept}…`;
}
