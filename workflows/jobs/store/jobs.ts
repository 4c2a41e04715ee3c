import { randomBytes } from 'node:crypto';
import * as z from 'zod/mini';
import { UsageError } from '../../../base/errors.ts';
import { completeId } from '../../../base/names.ts';
import { type Identity, identitySchema, isRunning } from '../../../base/os/processes/identity.ts';
import { defineKind } from '../../../base/store/kind.ts';
import { format } from '../../../base/store/record.ts';
import { holdForJob } from '../../conversation/hold.ts';

export const JOB_STATES = ['queued', 'running', 'done', 'failed', 'cancelled', 'lost'] as const;
export const JOB_ID = /^job-[\da-f]{12}$/;
export const WAY_OUT = 'The other jobs are not affected. To remove this job, delete its folder.';
const GROUP_ID = /^group-[\da-f]{12}$/;

const textOrNull = z.nullable(z.string());

/** What callers see of a job. */
export const jobViewSchema = z.object({
  job_id: z.string(),
  state: z.enum(JOB_STATES),
  kind: z.string(),
  /** The start of its prompt, scrubbed. */
  title: z.string(),
  /** Rises whenever a turn is added or ends. */
  cursor: z.int(),
  turns: z.int(),
  /** The turn that is queued or running, or that ended last. */
  turn: z.int(),
  created_at: z.string(),
  started_at: textOrNull,
  ended_at: textOrNull,
  conversation_id: textOrNull,
  /** How that turn ended: a call's classification, a review's verdict, a delegation's outcome, or `cancelled`. */
  ending: textOrNull,
  /** Turns that are stored but never ran, because the job failed, was cancelled or was lost before them. */
  undelivered: z.optional(z.array(z.int())),
});

/** The process that holds a queued turn's environment, and how many jobs the turn's submitter lets run at once. */
const waiterSchema = z.object({ ...identitySchema.shape, max_parallel: z.number() });

/** job.json. It changes only under the queue's lock. */
export const jobSchema = z.object({
  format,
  ...jobViewSchema.shape,
  /** The repository that it works in. */
  repository: z.string(),
  /** The repository that it was started from. */
  started_in: z.string(),
  /** Its place in the queue. */
  ticket: z.int(),
  fingerprint: z.string(),
  supervisor: z.nullable(identitySchema),
  /** By turn, for as long as the job is active. */
  waiters: z.record(z.string(), waiterSchema),
  /** This is the `job attach` process, while a person is in the job's conversation. */
  attached: z.nullable(identitySchema),
  cancelling: z.boolean(),
  /** The last turn that was added with `--now`. */
  urgent: z.optional(z.int()),
});

export const groupSchema = z.object({
  format,
  group_id: z.string(),
  members: z.array(z.object({ name: z.string(), job_id: z.string() })),
  /** How many of its jobs may run at once. */
  max_parallel: z.optional(z.int()),
});

export type JobView = z.infer<typeof jobViewSchema>;
export type Job = z.infer<typeof jobSchema>;
export type Group = z.infer<typeof groupSchema>;

export const jobRecords = defineKind({
  folder: 'jobs',
  file: 'job.json',
  id: JOB_ID,
  schema: jobSchema,
  wayOut: WAY_OUT,
  expiry: { files: 2000, bytes: 250 << 20, days: 30, since: (job) => job.ended_at },
});

export const groupRecords = defineKind({
  folder: 'groups',
  id: GROUP_ID,
  schema: groupSchema,
  wayOut: 'Its jobs are not affected. To remove the group, delete this file.',
});

export const newJobId = (prefix: 'job' | 'group'): string => `${prefix}-${randomBytes(6).toString('hex')}`;
export const isGroupId = (id: string): boolean => GROUP_ID.test(id);

/** Completes the id of a job or a group, as a caller gave it. */
export const wholeId = (given: string): string =>
  JOB_ID.test(given) ? given : completeId(given, [...jobRecords.ids(), ...groupRecords.ids()]);

export function readJob(id: string): Job {
  if (JOB_ID.test(id)) return jobRecords.read(id) ?? refuseMissing(id);
  throw new UsageError(
    `"${id}" is not a job's id`,
    'An id looks like job-1a2b3c4d5e6f; `agy-dispatch job list` shows them.',
  );
}

export const readGroup = (id: string): Group => groupRecords.read(id) ?? refuseMissing(id);

export function refuseMissing(name: string): never {
  throw new UsageError(
    `there is no ${name}`,
    '`agy-dispatch job list` shows the jobs. Old jobs that have ended are removed automatically.',
  );
}

/** A job holds its conversation for as long as one of its processes lives. */
export function saveJob(job: Job): Job {
  const { job_id, conversation_id, supervisor, attached } = job;
  const processes = [supervisor, attached, ...waitersAhead(job)].flatMap((one) => one ?? []);
  if (conversation_id) holdForJob(conversation_id, job_id, processes);
  return jobRecords.write(job_id, job);
}

export const viewOf = (job: Job): JobView => jobViewSchema.parse(job);
export const isActive = ({ state }: Pick<JobView, 'state'>): boolean =>
  state === 'queued' || state === 'running';
export const isAttached = ({ attached }: Job): boolean => attached !== null && isRunning(attached);

export function refuseIfAttached(job: Job): void {
  if (isAttached(job))
    throw new UsageError(
      `a person is attached to ${job.job_id}`,
      'Try again when they have left its conversation.',
    );
}

/** The numbers from `first` to `last`, inclusive. */
export const turnsFrom = (first: number, last: number): number[] =>
  Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);

/** The waiters of the turns that have yet to start. */
export function waitersAhead({ state, turn, turns, waiters }: Job): Identity[] {
  return turnsFrom(state === 'queued' ? turn : turn + 1, turns).flatMap((number) => waiters[number] ?? []);
}
