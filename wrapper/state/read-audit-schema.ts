import * as z from 'zod/mini';
import { format } from '../../base/store/record.ts';
import { usageSchema } from '../call/report-schema.ts';

const entry = z.object({
  tool: z.string(),
  params: z.record(z.string(), z.string()),
  /** Absolute and normalised, whatever the tool calls its parameter. */
  path: z.nullable(z.string()),
  outcome: z.optional(z.string()),
  class: z.optional(z.string()),
});

const count = z.int();
const status = z.nullable(z.string());

const digest = z.object({
  event_count: count,
  tool_steps: count,
  error_steps: count,
  files_read: z.array(entry),
  files_read_omitted: count,
  writes: z.array(entry),
  writes_omitted: count,
  commands: z.array(z.string()),
  commands_omitted: count,
  web: z.array(entry),
  web_omitted: count,
  denied: z.array(entry),
  denied_omitted: count,
  read_attempts: z.array(entry),
  read_attempts_omitted: count,
  /** The searches that we ran for the agent. `complete` is false if hits were cut or files were passed over. */
  searches: z.optional(z.array(z.object({ request: z.string(), hits: count, complete: z.boolean() }))),
  /** A subagent's own steps are not in the stream. */
  subagents_unaudited: count,
  status,
  duration_seconds: z.nullable(z.number()),
  usage: z.nullable(usageSchema),
  attempts: z.array(
    z.object({
      attempt: count,
      status,
      tool_steps: count,
      error_steps: count,
      files_read: count,
      writes: count,
      commands: count,
      web: count,
      denied: count,
      read_attempts: count,
    }),
  ),
  attempts_omitted: count,
});

export const readAuditSchema = z.object({
  format,
  meta: z.object({
    cli: z.string(),
    ts_utc: z.string(),
    classification: z.string(),
    exit_code: count,
    vendor_exit_code: z.nullable(count),
    elapsed_s: z.number(),
    copied_from: z.optional(z.string()),
  }),
  digest,
});

export type AuditEntry = z.infer<typeof entry>;
export type Digest = z.infer<typeof digest>;
export type ReadAuditFile = z.infer<typeof readAuditSchema>;
