import * as z from 'zod/mini';
import { configSchema } from '../../base/config/schema.ts';
import { warningsSchema } from '../../base/option-schemas.ts';
import { identitySchema } from '../../base/os/identity.ts';
import { format } from '../../base/store/record.ts';
import { VENDOR_NAMES } from '../../wrapper/vendors/index.ts';
import { outputSchema, taskSchema } from './kinds/index.ts';

export const JOB_STATES = ['queued', 'running', 'done', 'failed', 'cancelled', 'lost'] as const;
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
  /** How that turn ended: a call's classification, a review's verdict or a delegation's outcome. */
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
  /** The repository that it works in. Version 1.0.0 stored none. */
  repository: z.optional(z.string()),
  /** Its place in the queue. */
  ticket: z.int(),
  fingerprint: z.string(),
  supervisor: z.nullable(identitySchema),
  /** By turn, for as long as the job is active. */
  waiters: z.optional(z.record(z.string(), waiterSchema)),
  /** This is the `job attach` process, while a person is in the job's conversation. */
  attached: z.nullable(identitySchema),
  cancelling: z.boolean(),
  /** The last turn that was added with `--now`. */
  urgent: z.optional(z.int()),
  /** The size of its files, for pruning. */
  bytes: z.int(),
});

/** turn-N.json. It is written once, with its secrets masked. */
export const turnSchema = z.object({
  format,
  task: taskSchema,
  cwd: z.string(),
  /** The configuration at submission, and the flags of the command that submitted it. */
  config: z.optional(configSchema(VENDOR_NAMES)),
  flags: z.optional(z.array(z.string())),
  /** Only version 1 stored one, and nothing in it is read. */
  environment: z.optional(z.object({})),
});

/** result-N.json, written once. */
export const resultSchema = z.object({
  format,
  output: outputSchema,
  /** The operation threw an error, which `output` reports. */
  thrown: z.optional(z.boolean()),
  warnings: z.optional(warningsSchema),
});

/** taken.json. Each run took in the turns after its own, up to `through`. Only the supervisor writes it. */
export const takenSchema = z.object({
  format,
  runs: z.array(z.object({ turn: z.int(), through: z.int() })),
});

/** progress.json. It holds tool steps only, never a model's text. */
export const progressSchema = z.object({
  format,
  turn: z.int(),
  steps: z.int(),
  files_read: z.int(),
  /** When the job last showed any sign of work. */
  active_at: z.optional(z.string()),
  /** Whether the vendor has opened a conversation that a person could take over. */
  has_conversation: z.optional(z.boolean()),
  recent: z.array(z.object({ step: z.int(), text: z.string() })),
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
export type Waiter = z.infer<typeof waiterSchema>;
export type Turn = Omit<z.infer<typeof turnSchema>, 'environment'>;
export type StoredResult = z.infer<typeof resultSchema>;
export type Progress = z.infer<typeof progressSchema>;
export type Group = z.infer<typeof groupSchema>;

export const isActive = ({ state }: Pick<JobView, 'state'>): boolean =>
  state === 'queued' || state === 'running';

export function viewOf(job: Job): JobView {
  const { job_id, state, kind, title, cursor, turns, turn, created_at, started_at, ended_at } = job;
  const { conversation_id, ending, undelivered } = job;
  return {
    job_id,
    state,
    kind,
    title,
    cursor,
    turns,
    turn,
    created_at,
    started_at,
    ended_at,
    conversation_id,
    ending,
    undelivered,
  };
}
