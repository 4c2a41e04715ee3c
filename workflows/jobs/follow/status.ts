import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { ERROR_KINDS, UsageError } from '../../../base/errors.ts';
import type { RequestOf } from '../../../base/options.ts';
import { steadyNow } from '../../../base/time.ts';
import { repositoryAt } from '../../here.ts';
import type { waitOptions } from '../options.ts';
import { advance, readActive } from '../queue/queue.ts';
import {
  type Group,
  groupRecords,
  groupSchema,
  isActive,
  isGroupId,
  JOB_STATES,
  type Job,
  jobRecords,
  jobViewSchema,
  readGroup,
  readJob,
  viewOf,
  wholeId,
} from '../store/jobs.ts';
import { readProgress } from '../store/progress.ts';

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

export const listedJobSchema = z.object({
  ...jobViewSchema.shape,
  repository: z.nullable(z.string()),
  group_id: z.nullable(z.string()),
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
export type ListedJob = z.infer<typeof listedJobSchema>;
export type Waited = z.infer<typeof waitSchema>;

export const POLL_MS = 150;
export const PENDING_EXIT = ERROR_KINDS.pending.exitCode;

export async function statusOf(given: string): Promise<JobStatus | GroupStatus> {
  const id = wholeId(given);
  await advance();
  return isGroupId(id) ? groupStatus(readGroup(id)) : jobStatus(readJob(id));
}

export function jobStatus(job: Job): JobStatus {
  const { state, started_at, ended_at } = job;
  const { steps, files_read, active_at } = readProgress(job);
  const seconds = (from: string, to: string | null) =>
    Math.max(0, (to ? Date.parse(to) : Date.now()) - Date.parse(from)) / 1000;
  return {
    ...viewOf(job),
    elapsed_s: started_at ? seconds(started_at, ended_at) : 0,
    idle_s: state === 'running' && started_at ? seconds(active_at ?? started_at, null) : null,
    steps,
    files_read,
  };
}

export function groupStatus({ group_id, members }: Group): GroupStatus {
  const jobs = members.flatMap(({ name, job_id }) =>
    jobRecords.list([job_id]).map((job) => ({ name, ...jobStatus(job) })),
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

function quietFor(seconds: number, jobs: Job[]): string[] {
  const isQuiet = (job: Job) => job.state === 'running' && (jobStatus(job).idle_s ?? 0) >= seconds;
  return jobs.filter(isQuiet).map(({ job_id }) => job_id);
}

/** Newest first. */
export async function listJobs(): Promise<ListedJob[]> {
  await advance();
  const groupIds = new Map(
    groupRecords.list().flatMap(({ group_id, members }) => members.map(({ job_id }) => [job_id, group_id])),
  );
  return newestFirst(jobRecords.list()).map((job) => ({
    ...viewOf(job),
    repository: job.repository,
    group_id: groupIds.get(job.job_id) ?? null,
  }));
}

export async function activeJobIds(): Promise<string[]> {
  await advance();
  return newestFirst(readActive()).map(({ job_id }) => job_id);
}

/** The latest job that works in the repository of `folder`, or was started from it. */
export function latestJobId(folder: string): string {
  const here = repositoryAt(folder);
  const job = newestFirst(jobRecords.list()).find((job) => [job.repository, job.started_in].includes(here));
  if (job) return job.job_id;
  throw new UsageError(`there is no job in ${here}`, 'Give an id from `agy-dispatch job list`.');
}

const newestFirst = (jobs: Job[]) => jobs.sort((a, b) => (a.created_at < b.created_at ? 1 : -1));
