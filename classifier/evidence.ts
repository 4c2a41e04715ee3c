import * as z from 'zod/mini';
import { CAUSE_NAMES, STATED_CAUSE_NAMES } from './causes.ts';
import { DOUBT_NAMES } from './doubt.ts';

/** Why the wrapper refused a call or stopped a run. `detail` is safe to show to a leader. */
const haltSchema = z.object({
  cause: z.enum(CAUSE_NAMES),
  detail: z.optional(z.string()),
  retry_after_seconds: z.optional(z.number()),
});

/** All that a verdict rests on, in no vendor's terms. It holds no text of a reply that was accepted. */
export const evidenceSchema = z.object({
  vendor: z.string(),
  ended_at: z.iso.datetime(),
  /** Null when the vendor never ran, or when we ended it. */
  exit_code: z.nullable(z.int()),
  deadline_hit: z.boolean(),
  /** The deadline that was hit is that of `--idle-timeout`. */
  idle: z.optional(z.boolean()),
  /** We started the vendor inside a sandbox of the operating system. */
  outer_sandbox: z.optional(z.boolean()),
  /** How the vendor signed in, if the user has a choice. */
  route: z.optional(z.string()),
  halt: z.nullable(haltSchema),
  results: z.int(),
  /** The vendor's own word for the result, and whether that word claims success. */
  status: z.nullable(z.string()),
  claims_success: z.boolean(),
  /** The error channels, best first. */
  errors: z.object({ result: z.string(), typed: z.string(), stderr: z.string() }),
  /** How the vendor says, in a typed field, that the run ended early. */
  ended: z.nullable(z.enum(['timeout', 'canceled', 'interrupted', 'overflow', 'bad-schema-reply', 'error'])),
  /**
   * The cause that a typed field of the vendor's names. A sure one outranks any wording. A kind that covers
   * several causes, such as "rate_limit", is not sure, and counts only when the wording names no cause.
   */
  kind: z.optional(z.object({ cause: z.enum(STATED_CAUSE_NAMES), sure: z.boolean() })),
  denied: z.boolean(),
  http_status: z.nullable(z.int()),
  resets_at: z.nullable(z.iso.datetime()),
  answer: z.object({
    present: z.boolean(),
    ends_with_reply: z.boolean(),
    flaw: z.nullable(z.enum(['cut', 'filtered', 'oversize-answer', 'invalid-answer'])),
    /** The reply, when it seems to be a notice from the backend. A model could have written the same words. */
    notice: z.optional(z.string()),
    /** Any other reason to doubt that the reply is an answer. Both are dropped once the model has confirmed it. */
    doubt: z.optional(z.enum(DOUBT_NAMES)),
    /** A short reply that only the run's structure made doubtful. It is kept so that its words can be learned. */
    unknown_words: z.optional(z.string()),
  }),
  steps: z.object({
    errored: z.int(),
    errored_reads: z.int(),
    good_reads: z.int(),
    /** The run's error repeats that of a step. */
    caused_error: z.boolean(),
    /** A hook or a deny rule refused every read, and no other step did any work. */
    shut_out: z.optional(z.boolean()),
  }),
});

export type Evidence = z.infer<typeof evidenceSchema>;
export type Halt = z.infer<typeof haltSchema>;
