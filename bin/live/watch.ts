import { setTimeout as sleep } from 'node:timers/promises';
import { createLogUpdate } from 'log-update';
import stringWidth from 'string-width';
import { printable } from '../../base/text.ts';
import { formatDuration } from '../../classifier/verdict.ts';
import { expandIds, jobStatus, POLL_MS } from '../../workflows/jobs/follow/status.ts';
import { advance } from '../../workflows/jobs/queue/queue.ts';
import { groupRecords, isActive, JOB_STATES, type Job, readJob } from '../../workflows/jobs/store/jobs.ts';
import { readProgress } from '../../workflows/jobs/store/progress.ts';
import { joinPresent, paint, print, table } from '../cli/output.ts';
import { catchSignals } from '../cli/signals.ts';
import { fit, offer } from '../render/adaptive.ts';
import { endingBesideState, renderStanding, resultStep } from '../render/job.ts';

const NAME_WIDTH = 24;
/** If the terminal is too short for every job, it shows them in this order. */
const URGENCY: Job['state'][] = ['running', 'failed', 'lost', 'queued', 'cancelled', 'done'];

export const canDraw = (): boolean => Boolean(process.stdout.isTTY) && process.env.TERM !== 'dumb';

/** The lines at the foot of the terminal that each update replaces. A terminal that has been closed fails every write. */
const liveLines = () =>
  createLogUpdate(
    process.stdout.on('error', () => {}),
    { showCursor: true },
  );

/** Prints a line for each step of the jobs, until all have ended. Returns the exit code. */
export async function showSteps(ids: string[]): Promise<number> {
  const footer = canDraw() ? liveLines() : undefined;
  const shown = new Set<string>();
  for (let active = ids; active.length > 0; await sleep(POLL_MS)) {
    await advance();
    const jobs = active.map(readJob);
    for (const [key, line] of jobs.flatMap(linesOf)) {
      if (shown.has(key)) continue;
      shown.add(key);
      footer?.clear();
      if (!(await print(printable(line)))) return 0;
    }
    active = jobs.filter(isActive).map(({ job_id }) => job_id);
    const running = jobs.find(({ state }) => state === 'running');
    if (running) footer?.(paint('dim', fit(renderStanding(running))));
  }
  const next = offer(...ids.map(resultStep));
  if (next.length > 0) await print(next.join('\n'));
  return 0;
}

/** Returns each line that a job has to show, with a key that keeps it from being shown twice. */
function linesOf(job: Job): [key: string, line: string][] {
  const { job_id: id, turn, state, title } = job;
  const steps = readProgress(job).recent.map(({ step, text }): [string, string] => [
    `${id} ${turn} ${step}`,
    `${id}  ${text}`,
  ]);
  const key = `${id} ${turn} ${state}`;
  return isActive(job)
    ? [[key, `${id}  ${state}: ${title}`], ...steps]
    : [...steps, [key, renderStanding(job)]];
}

/** Shows jobs and groups as one table that updates in place, until all have ended. Returns the exit code. */
export async function showTable(ids: string[]): Promise<number> {
  const interruption = catchSignals();
  const update = liveLines();
  let jobs: Job[];
  do {
    await advance();
    // A group can gain jobs while it is watched.
    jobs = expandIds(ids).map(readJob);
    // The headings, the counts and the cursor take a row each.
    update(renderTable(jobs, Math.max(0, (process.stdout.rows || 24) - 3)));
    await sleep(POLL_MS + jobs.length);
  } while (jobs.some(isActive) && !interruption.signal.aborted);
  update.clear();
  await print(renderTable(jobs, Infinity));
  return interruption.exitCode ?? 0;
}

function renderTable(jobs: Job[], room: number): string {
  const byUrgency = (a: Job, b: Job) => URGENCY.indexOf(a.state) - URGENCY.indexOf(b.state);
  const shown = jobs.length > room ? jobs.toSorted(byUrgency).slice(0, room) : jobs;
  const names = new Map(
    groupRecords.list().flatMap(({ members }) => members.map((one) => [one.job_id, one.name])),
  );
  // `table` counts characters, so the names, which may hold wide ones, are aligned here.
  const labels = ['NAME', ...shown.map(({ job_id, title }) => fit(names.get(job_id) ?? title, NAME_WIDTH))];
  const width = Math.max(...labels.map((label) => stringWidth(label)));
  const rows = table([['JOB', 'STATE', 'TIME', 'STEPS', 'LATEST'], ...shown.map(cellsOf)]);
  const lines = labels.map((label, row) => `${label}${' '.repeat(width - stringWidth(label))}  ${rows[row]}`);
  const counts = JOB_STATES.map((state) => {
    const { length } = jobs.filter((job) => job.state === state);
    return length > 0 && `${length} ${state}`;
  });
  const hidden = jobs.length - shown.length;
  const summary = joinPresent([...counts, hidden > 0 && `${hidden} not shown`]);
  return [...lines, summary].map((line) => fit(line)).join('\n');
}

function cellsOf(job: Job): (string | number)[] {
  const { job_id, state, elapsed_s, steps } = jobStatus(job);
  const latest = job.ending ? endingBesideState(job) : (readProgress(job).recent.at(-1)?.text ?? '');
  return [job_id, state, formatDuration(elapsed_s), steps, latest];
}
