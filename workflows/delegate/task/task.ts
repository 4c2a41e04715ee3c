import * as z from 'zod/mini';
import { storedSchema } from '../../../base/option-schemas.ts';
import { identitySchema } from '../../../base/os/processes/identity.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { format } from '../../../base/store/record.ts';
import { type Envelope, envelopeSchema } from '../check/claims.ts';
import { delegateOptions } from '../options.ts';
import { checkSchema, delegationSchema, doubtSchema, proofSchema } from '../result.ts';

const stateSchema = z.discriminatedUnion('name', [
  /** The worker has yet to answer this message. An empty one stands for the brief alone. */
  z.object({
    name: z.literal('working'),
    message: z.string(),
    /** What the worker said when it ran out of tool calls, until a later turn has moved on. */
    handoff: z.optional(z.string()),
  }),
  /** The worker is waiting for a person. */
  z.object({ name: z.literal('asking'), questions: z.array(z.string()) }),
  /** The worker is done, and its change is judged as it stands. */
  z.object({
    name: z.literal('reported'),
    /** The report's files, if Git or the scope disagreed with them. */
    disputed: z.optional(envelopeSchema.shape.files_changed),
  }),
  /** The worker touched Git or a file outside its clone. Nothing leads out of this state. */
  z.object({ name: z.literal('tampered') }),
]);

export type TaskState = z.infer<typeof stateSchema>;

export type TaskEvent =
  /** The caller adds to what the worker has yet to answer. */
  | { name: 'told'; message: string }
  /** Our checks give the worker something to put right. */
  | { name: 'sent-back'; feedback: string }
  /** The worker has moved on without a report. It left a handoff only if it ran out of tool calls. */
  | { name: 'worked'; handoff?: string }
  | { name: 'reported'; report: Envelope; isDisputed: boolean }
  /** A disputed report now agrees with Git and the scope. */
  | { name: 'settled' }
  | { name: 'tampered' };

export const GO_ON = '## Go on\nYour edits so far are on disk. Finish the task, and report again.';

/** The state of a task after an event. */
export function nextState(state: TaskState, event: TaskEvent): TaskState {
  if (state.name === 'tampered') return state;
  switch (event.name) {
    case 'told':
      return state.name === 'working'
        ? { ...state, message: [state.message, event.message].filter(Boolean).join('\n\n') }
        : { name: 'working', message: event.message };
    case 'sent-back':
      return { name: 'working', message: event.feedback };
    case 'worked':
      return state.name === 'working' ? { ...state, handoff: event.handoff } : state;
    case 'reported':
      return stateOfReport(event.report, event.isDisputed);
    case 'settled':
      return { name: 'reported' };
    case 'tampered':
      return { name: 'tampered' };
  }
}

function stateOfReport(report: Envelope, isDisputed: boolean): TaskState {
  const isDone = report.status === 'completed';
  if (report.requires_human || (!isDone && report.open_questions.length > 0))
    return { name: 'asking', questions: report.open_questions.map((question) => maskSecrets(question)) };
  if (!isDone) return { name: 'working', message: GO_ON };
  return { name: 'reported', disputed: isDisputed ? report.files_changed : undefined };
}

/** What it takes to continue or land a task. */
const taskSchema = z.object({
  state: stateSchema,
  /** The request with the repository's defaults filled in. Secrets in its commands are masked. */
  request: storedSchema(delegateOptions),
  /** Only the title of the request is known, so the caller has to give the rest again. */
  request_lost: z.optional(z.literal(true)),
  /** What the caller has said since the request. */
  notes: z.array(z.string()),
  /** The worker's conversation, which belongs to `request.vendor`. */
  conversation: z.optional(z.string()),
  /** The changed paths that a report has named. */
  reported: z.array(z.string()),
  /** The user's branch, as a full ref, whose files the base was taken from. */
  started_on: z.optional(z.string()),
  /** Where the branch is, if not at the task's commit. It sits on the user's commit `onto`, and was moved there from `was`. */
  published: z.optional(z.object({ commit: z.string(), onto: z.string(), was: z.optional(z.string()) })),
  /** A commit with the edits of a worktree that is being made again on a new base. */
  carried: z.optional(z.string()),
  /** The files that the commands left on the base, and that Git does not ignore. */
  outputs: z.optional(z.array(z.string())),
  /** The task's commit that the worktree's edits are made on. */
  tip: z.optional(z.string()),
  /** The latest commit that the user made on the branch, if they made any. */
  users_commit: z.optional(z.string()),
  /** The tree that the last run left in the worktree. Any other holds somebody's edits. */
  left: z.optional(z.string()),
  /** Whether each verifier passed on the base. It is absent until the request's commands have been tried. */
  baseline: z.optional(z.array(z.boolean())),
  /** The verifiers that failed on the base. */
  base_failures: z.optional(z.array(checkSchema)),
  /** The tree on which the request's commands last passed. */
  proven: z.optional(z.string()),
  proof: z.optional(proofSchema),
  not_tried: z.optional(z.array(z.string())),
  doubts: z.array(doubtSchema),
  /** The worker's latest message for the whole change. */
  commit_message: z.optional(z.string()),
  /** The summary of each report that led to a commit. */
  summaries: z.optional(z.array(z.string())),
  /** What a landing of the commit `tip` was about to do to the user's branch or files. */
  landing: z.optional(
    z.object({
      tip: z.string(),
      commit: z.optional(z.string()),
      edits: z.optional(z.object({ before: z.string(), after: z.string() })),
    }),
  ),
});

/** A task's record is written before its worktree is made, so that no edit is ever unaccounted for. */
export const recordSchema = z.object({
  format,
  delegation_id: z.string(),
  title: z.string(),
  created_at: z.string(),
  repository: z.string(),
  /** The commit that the worker starts from. */
  base: z.string(),
  /** If the base is a snapshot of the user's uncommitted work, this is their own commit, which is its parent. */
  head: z.optional(z.string()),
  owner: identitySchema,
  /** It is null while a run lasts, and stays so if that run is killed. */
  outcome: z.nullable(delegationSchema.shape.outcome),
  branch: z.nullable(z.string()),
  commit: z.nullable(z.string()),
  task: taskSchema,
});

export type Task = z.infer<typeof taskSchema>;
export type TaskRecord = z.infer<typeof recordSchema>;
