import * as z from 'zod/mini';
import { CHANGE_KINDS } from '../../base/git/diff.ts';
import { TOKEN_NAMES } from '../../classifier/tokens.ts';
import { usageSchema } from '../../wrapper/call/report-schema.ts';
import { envelopeSchema, violationSchema } from './check/claims.ts';
import { reproductionSchema, taskReviewSchema } from './review/result.ts';

export const DELEGATE_EXITS = { verified: 0, partially_verified: 1, rejected: 2, blocked: 5 } as const;
const outcome = z.enum(Object.keys(DELEGATE_EXITS) as (keyof typeof DELEGATE_EXITS)[]);

const textOrNull = z.nullable(z.string());

export const checkSchema = z.object({
  command: z.string(),
  passed: z.boolean(),
  exit_code: z.int(),
  timed_out: z.boolean(),
  /** The failures in what a failed one printed, and its end, scrubbed. */
  output: z.string(),
  /** The file that holds all that a failed one printed, scrubbed. */
  log: z.optional(z.string()),
});

/** A reason to distrust verifiers that passed. */
export const doubtSchema = z.object({
  kind: z.enum(['blind', 'checks-changed', 'disarmed', 'special-case']),
  paths: z.array(z.string()),
  /** What was seen, in our words. */
  detail: z.optional(z.string()),
});

/** `fixed` means that a check went from failing to passing, and `kept` only that nothing broke. */
export const proofSchema = z.enum(['fixed', 'kept']);

export const delegationSchema = z.object({
  outcome,
  exit_code: z.int(),
  reason: z.string(),
  advice: z.string(),
  delegation_id: z.string(),
  branch: textOrNull,
  commit: textOrNull,
  /** The worktree is kept only when nothing was committed. */
  worktree: textOrNull,
  base: z.string(),
  uncommitted_left_behind: z.boolean(),
  vendor: z.string(),
  /** This is the classification of the worker's last call. */
  classification: z.nullable(z.enum(TOKEN_NAMES)),
  retry_after_seconds: z.nullable(z.number()),
  run_log: textOrNull,
  rounds: z.int(),
  /** What the worker used. */
  usage: z.nullable(usageSchema),
  /** What the reviewers used, in all the rounds of this run. */
  review_usage: z.optional(z.nullable(usageSchema)),
  elapsed_s: z.optional(z.number()),
  diff: z.object({
    summary: z.string(),
    files: z.array(
      z.object({
        path: z.string(),
        change: z.enum(CHANGE_KINDS),
        /** Counts of lines, which a binary file lacks. */
        added: z.optional(z.int()),
        removed: z.optional(z.int()),
      }),
    ),
  }),
  checks: z.array(checkSchema),
  violations: z.array(violationSchema),
  doubts: z.optional(z.array(doubtSchema)),
  /** It is null unless every verifier passed. */
  proof: z.optional(z.nullable(proofSchema)),
  /** The changed source files for which no trial showed whether the verifiers load them. */
  not_tried: z.optional(z.array(z.string())),
  /** The last review, if there was one. */
  review: z.optional(taskReviewSchema),
  /** The findings that `fix` was given. */
  findings: z.optional(z.array(reproductionSchema)),
  /** The sandbox of the commands, and what it could not close. It is absent if there were no commands. */
  confinement: z.optional(z.object({ sandbox: textOrNull, left_open: z.array(z.string()) })),
  /** What a worker that ran out of tool calls said of its work. It decides nothing. */
  handoff: z.optional(z.string()),
  /** The worker's own words, which decide nothing. */
  worker_report: z.nullable(
    z.pick(envelopeSchema, { status: true, summary: true, risks: true, open_questions: true }),
  ),
});

export type Doubt = z.infer<typeof doubtSchema>;
export type Check = z.infer<typeof checkSchema>;
export type Delegation = z.infer<typeof delegationSchema>;
