import * as z from 'zod/mini';
import { format } from '../../base/store/record.ts';
import { reportSchema } from '../call/report-schema.ts';
import { SANDBOXES } from '../call/request.ts';

const optionalText = z.optional(z.string());

/** What the statistics count. It holds no prompt, answer or vendor text. */
export const callCountsSchema = z.object({
  format,
  id: z.string(),
  ts: z.string(),
  mode: z.enum(['call', 'repair', 'analysis']),
  sandbox: z.string(),
  cause: z.string(),
  admission: z.optional(z.literal('admitted-with-errored-steps')),
  prompt_bytes: z.int(),
  answer_bytes: z.int(),
  ...z.pick(reportSchema, {
    classification: true,
    exit_code: true,
    next_action: true,
    rule_id: true,
    vendor: true,
    vendor_version: true,
    vendor_exit_code: true,
    model: true,
    attempts: true,
    elapsed_s: true,
    usage: true,
    files_read: true,
    web_steps: true,
  }).shape,
});

/** What a user asked with `ask` or `call`. A fallback or a retry is another call with the same question. */
export const askedSchema = z.object({
  id: z.string(),
  /** The repository of the call's workspace. */
  repository: z.string(),
  /** The caller's repository, which differs from the workspace's if --cwd named another. */
  asked_in: z.string(),
  /** These three are absent with `history: false`, and once they have expired. */
  prompt: optionalText,
  answer: z.optional(z.nullable(z.string())),
  clipped: z.optional(z.boolean()),
  /** How the call was made, if its conversation can be resumed. */
  resume: z.optional(
    z.object({
      model: optionalText,
      effort: optionalText,
      /** A web call that named no workspace has none. */
      cwd: optionalText,
      add_dir: z.optional(z.array(z.string())),
      sandbox: z.enum(SANDBOXES),
      web: z.optional(z.boolean()),
    }),
  ),
});

/** The one line that each call adds to the log of calls. A reader checks only the keys that it needs. */
export const callRecordSchema = z.object({
  ...callCountsSchema.shape,
  conversation_id: z.nullable(z.string()),
  /** The agent that the conversation has, and so its tools. */
  agent: optionalText,
  /** A resumed conversation that must never be resumed again, because it now holds a hidden file. */
  closed: optionalText,
  question: z.optional(askedSchema),
});

export type Asked = z.infer<typeof askedSchema>;
export type CallRecord = z.infer<typeof callRecordSchema>;
