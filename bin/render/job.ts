import { basename } from '../../base/os/path.ts';
import { plural } from '../../base/text.ts';
import { TOKEN_NAMES } from '../../classifier/tokens.ts';
import { formatDuration } from '../../classifier/verdict.ts';
import type { GroupStatus, JobStatus, ListedJob, Waited } from '../../workflows/jobs/follow/status.ts';
import { jobStatus } from '../../workflows/jobs/follow/status.ts';
import type { Pruned } from '../../workflows/jobs/queue/prune.ts';
import type { Job } from '../../workflows/jobs/store/jobs.ts';
import { isActive, type JobView } from '../../workflows/jobs/store/jobs.ts';
import { failureWords } from '../cli/call-screen.ts';
import { clipToTerminal, fields, isPersonLooking, joinPresent, table } from '../cli/output.ts';
import {
  detail,
  dotted,
  duration,
  headline,
  type Mark,
  nextSteps,
  type Step,
  withNote,
} from '../cli/screen.ts';
import { markedTable, offer, outcome, remark } from './adaptive.ts';

/** A shorter silence is usual while a model thinks. */
const NOTABLE_IDLE_SECONDS = 30;
const isQuiet = ({ idle_s }: JobStatus) => (idle_s ?? 0) >= NOTABLE_IDLE_SECONDS;
const sayQuiet = ({ job_id, idle_s }: JobStatus) =>
  remark(`${job_id} is still running, but has been quiet for ${formatDuration(idle_s ?? 0)}.`);

const LOST = {
  running: 'the process that ran it is gone',
  queued: 'it never started, because the process that held its environment is gone',
};

const whyLost = ({ state, started_at }: JobView) =>
  state === 'lost' ? LOST[started_at ? 'running' : 'queued'] : null;

/** How a review or a task ended, as a person reads it. */
const ENDINGS: Partial<Record<string, [Mark, string]>> = {
  pass: ['good', 'passed'],
  blocked: ['failed', 'blocked'],
  inconclusive: ['look', 'no verdict'],
  verified: ['good', 'verified'],
  partially_verified: ['look', 'not verified'],
  rejected: ['failed', 'rejected'],
};
const MARKS: Partial<Record<Job['state'], Mark>> = {
  done: 'good',
  failed: 'failed',
  lost: 'failed',
  cancelled: 'look',
};

type Standing = Pick<JobView, 'state'> & { ending?: string | null };

const standingOf = (job: Standing): [Mark | undefined, string] =>
  (!isActive(job) && ENDINGS[job.ending ?? '']) || [MARKS[job.state], job.state];

/** A cancelled job's ending only repeats its state. */
export function endingBesideState({ state, ending }: JobView): string {
  if (!ending || ending === state) return '';
  if (!isPersonLooking()) return ending;
  if (ending === 'ok') return '';
  const classification = TOKEN_NAMES.find((name) => name === ending);
  return classification ? `the vendor ${failureWords(classification)}` : (ENDINGS[ending]?.[1] ?? ending);
}

const stateAndEnding = (job: JobView) =>
  endingBesideState(job) ? `${job.state} (${endingBesideState(job)})` : job.state;

const MOST_NAMED = 10;

export const resultStep = (id: string): Step => [`job result ${id}`, 'read its result'];

function nextStep({ state }: Standing, id: string): Step {
  if (isActive({ state })) return [`job watch ${id}`, 'follow it'];
  return state === 'lost' || state === 'cancelled' ? [`job retry ${id}`, 'run it again'] : resultStep(id);
}

/** A script takes the id of what was submitted, which stands alone. */
export const renderSubmitted = (id: string): string[] =>
  isPersonLooking()
    ? [...outcome('good', `Submitted ${id}`), ...offer(nextStep({ state: 'queued' }, id))]
    : [id];

/** `more` gives the columns that stand before the title. */
function renderJobs<J extends JobView>(jobs: J[], more: Record<string, (job: J) => string> = {}): string[] {
  if (jobs.length === 0) return ['There are no jobs.'];
  const headings = ['AGE', ...Object.keys(more), 'TITLE'];
  const rest = (job: J) => [
    ageOf(job.created_at),
    ...Object.values(more).map((cell) => cell(job)),
    job.title,
  ];
  if (isPersonLooking())
    return markedTable(
      ['JOB', 'STATE', ...headings],
      jobs.map((job) => [standingOf(job)[0], job.job_id, standingOf(job)[1], ...rest(job)]),
    );
  const rows = jobs.map((job) => [job.job_id, job.state, endingBesideState(job), ...rest(job)]);
  return clipToTerminal(table([['JOB', 'STATE', 'ENDING', ...headings], ...rows]));
}

/** A terminal has no room for whole paths, so it gets the name of each repository's folder. */
export function renderJobList(jobs: ListedJob[]): string[] {
  const shorten = process.stdout.isTTY ? basename : String;
  const hasGroups = !isPersonLooking() || jobs.some(({ group_id }) => group_id);
  return renderJobs(jobs, {
    REPOSITORY: ({ repository }) => shorten(repository ?? ''),
    ...(hasGroups && { GROUP: ({ group_id }) => group_id ?? '' }),
  });
}

export function ageOf(time: string): string {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  return seconds < 172_800 ? formatDuration(seconds) : `${Math.round(seconds / 86_400)} days`;
}

export function renderWaited({ jobs, stalled = [] }: Waited): string[] {
  const quiet = jobs.filter((job) => stalled.includes(job.job_id) || isQuiet(job));
  const steps = jobs.slice(0, MOST_NAMED).map((job) => nextStep(job, job.job_id));
  return [...renderJobs(jobs), ...quiet.flatMap(sayQuiet), ...offer(...steps)];
}

export function renderPruned({ removed, unread }: Pruned): string[] {
  const summary = outcome('good', `Removed ${plural(removed.length, 'job')}.`);
  if (unread.length === 0) return summary;
  const commands = unread.map(({ job_id, turn }) => `  agy-dispatch job result ${job_id} --turn ${turn}`);
  return [
    ...summary,
    ...remark(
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
      ...status.jobs.filter(isQuiet).flatMap(sayQuiet),
      ...offer(nextStep(status, status.group_id)),
    ];
  if (isPersonLooking()) return [...showStanding(status), ...nextSteps([nextStep(status, status.job_id)])];
  return fields({
    job: status.job_id,
    state: stateAndEnding(status),
    cause: whyLost(status),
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

/** How a job stands, for a person. */
export function showStanding(status: JobStatus): string[] {
  const { job_id, state, title, turn, turns, undelivered = [], elapsed_s, steps, files_read } = status;
  const [kind, word] = standingOf(status);
  const standing = word === state ? `${job_id} is ${state}` : `${job_id} has ended: ${word}`;
  const text = word === 'failed' ? `${job_id}: ${endingBesideState(status) || 'it failed'}` : standing;
  const note = dotted(
    turns > 1 && `turn ${turn} of ${turns}`,
    duration(elapsed_s),
    steps > 0 && plural(steps, 'step'),
    files_read > 0 && `${plural(files_read, 'file')} read`,
  );
  return [
    ...(kind
      ? headline(kind, joinPresent([text, whyLost(status)], ': '), note)
      : withNote(`· ${text}`, note)),
    ...detail(title),
    ...(isQuiet(status) ? detail(`It has been quiet for ${duration(status.idle_s ?? 0)}.`) : []),
    ...undelivered.flatMap((turn) => detail(`Turn ${turn} was not delivered.`)),
  ];
}

/** Says in one line how a job stands. */
export function renderStanding(job: Job): string {
  const { job_id, elapsed_s, steps, files_read } = jobStatus(job);
  const counts = `${plural(steps, 'step')}, ${plural(files_read, 'file')} read`;
  return `${job_id}  ${stateAndEnding(job)}, ${formatDuration(elapsed_s)}, ${counts}`;
}
