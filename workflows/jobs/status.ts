import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { ERROR_KINDS, UsageError } from '../../base/errors.ts';
import type { RequestOf } from '../../base/options.ts';
import { steadyNow } from '../../base/time.ts';
import { type Group, groupSchema, isActive, JOB_STATES, type Job, jobViewSchema, viewOf } from './formats.ts';
import type { waitOptions } from './options.ts';
import { readProgress } from './progress.ts';
import { advance } from './queue.ts';
import { isGroupId, readGroup, readJob, readJobs, wholeId } from './store.ts';

export const jobStatusSchema = z.object({
  ...jobViewSchema.shape,
  elapsed_s: z.number(),
  /** Seconds since the vendor last wrote anything, or the job made other progress. Null unless it is running. */
  idle_s: z.nullable(z.number()),
  steps: z.int(),
  files_read: z.int(),
});

export const groupStatusSchema = z.object({
  group_id: z.string(),
  /** A group is active while any of its jobs is, and `done` only if all of them are. */
  state: z.enum(JOB_STATES),
  jobs: z.array(z.object({ name: z.string(), ...jobStatusSchema.shape })),
  /** Members whose record cannot be read. */
  damaged: groupSchema.shape.members,
});

export const waitSchema = z.object({
  exit_code: z.int(),
  timed_out: z.boolean(),
  /** With `--stalled`, the ids of the running jobs that have been quiet for that long. */
  stalled: z.optional(z.array(z.string())),
  jobs: z.array(jobStatusSchema),
});

export type JobStatus = z.infer<typeof jobStatusSchema>;
export type GroupStatus = z.infer<typeof groupStatusSchema>;
export type Waited = z.infer<typeof waitSchema>;

export const POLL_MS = 150;
export const PENDING_EXIT = ERROR_KINDS.pending.exitCode;

export async function statusOf(given: string): Promise<JobStatus | GroupStatus> {
  const id = wholeId(given);
  await advance();
  return isGroupId(id) ? groupStatus(readGroup(id)) : jobStatus(readJob(id));
}

export function jobStatus(job: Job): JobStatus {
  const { steps, files_read, active_at } = readProgress(job);
  const elapsed = job.started_at
    ? (job.ended_at ? Date.parse(job.ended_at) : Date.now()) - Date.parse(job.started_at)
    : 0;
  return {
    ...viewOf(job),
    elapsed_s: Math.max(0, elapsed) / 1000,
    idle_s: idleSeconds(job, active_at),
    steps,
    files_read,
  };
}

function idleSeconds({ state, started_at }: Job, activeAt: string | undefined): number | null {
  if (state !== 'running' || started_at === null) return null;
  return Math.max(0, Date.now() - Date.parse(activeAt ?? started_at)) / 1000;
}

function quietFor(seconds: number, jobs: Job[]): string[] {
  const isQuiet = (job: Job) => job.state === 'running' && (jobStatus(job).idle_s ?? 0) >= seconds;
  return jobs.filter(isQuiet).map(({ job_id }) => job_id);
}

export function groupStatus({ group_id, members }: Group): GroupStatus {
  const jobs = members.flatMap(({ name, job_id }) =>
    readJobs([job_id]).map((job) => ({ name, ...jobStatus(job) })),
  );
  const damaged = members.filter(({ job_id }) => !jobs.some((job) => job.job_id === job_id));
  const state = (['running', 'queued', 'failed', 'lost', 'cancelled'] as const).find((first) =>
    jobs.some((job) => job.state === first),
  );
  return { group_id, state: state ?? (damaged.length > 0 ? 'failed' : 'done'), jobs, damaged };
}

/** Completes each id, and replaces a group's with the ids of its jobs. */
export function expandIds(ids: string[]): string[] {
  const membersOf = (id: string) => groupStatus(readGroup(id)).jobs.map(({ job_id }) => job_id);
  return [...new Set(ids.map(wholeId).flatMap((id) => (isGroupId(id) ? membersOf(id) : id)))];
}

/** Waits until the jobs have ended, or any one has. When time is up, or one has stalled, they go on. */
export async function waitFor(
  given: string[],
  { any, stalled: quietSeconds, timeoutSeconds = Infinity }: RequestOf<typeof waitOptions>,
  signal?: AbortSignal,
): Promise<Waited> {
  if (timeoutSeconds < 0)
    throw new UsageError(
      `--timeout cannot be ${timeoutSeconds}`,
      'Give a number of seconds that is 0 or more.',
    );
  if (quietSeconds !== undefined && quietSeconds <= 0)
    throw new UsageError(`--stalled cannot be ${quietSeconds}`, 'Give a number of seconds above 0.');
  const deadline = steadyNow() + timeoutSeconds * 1000;
  const ids = expandIds(given);
  for (;;) {
    await advance();
    const jobs = ids.map(readJob);
    const ended = any ? !jobs.every(isActive) : !jobs.some(isActive);
    const stalled = quietSeconds === undefined ? undefined : quietFor(quietSeconds, jobs);
    const hasNews = ended || Boolean(stalled?.length);
    if (hasNews || steadyNow() >= deadline || signal?.aborted)
      return {
        exit_code: ended ? 0 : PENDING_EXIT,
        timed_out: !hasNews,
        ...(stalled && { stalled }),
        jobs: jobs.map(jobStatus),
      };
    await sleep(Math.min(POLL_MS + jobs.length, deadline - steadyNow()));
  }
}
