import * as z from 'zod/mini';
import { format } from '../../base/store/record.ts';
import { evidenceSchema } from '../../classifier/evidence.ts';
import { TOKEN_NAMES } from '../../classifier/tokens.ts';

const timelineEntry = z.object({
  at_s: z.number(),
  tool: z.string(),
  state: z.string(),
  target: z.optional(z.string()),
  error: z.optional(z.string()),
});

/** All that is needed to judge a failed call again, or to explain it. Its texts are the vendor's, scrubbed. */
export const runLogSchema = z.object({
  format,
  id: z.string(),
  vendor_version: z.nullable(z.string()),
  model: z.nullable(z.string()),
  sandbox: z.string(),
  cwd: z.string(),
  attempts: z.int(),
  elapsed_s: z.number(),
  classification: z.enum(TOKEN_NAMES),
  reason: z.string(),
  advice: z.string(),
  decided_by: z.object({
    basis: z.string(),
    channel: z.optional(z.string()),
    text: z.optional(z.string()),
    rule_id: z.optional(z.string()),
  }),
  /** For the analyzer, when a rule could decide the run. */
  learning: z.optional(
    z.object({ error_text: z.array(z.string()), classes: z.array(z.record(z.string(), z.string())) }),
  ),
  evidence: evidenceSchema,
  /** For people: no verdict rests on these three. */
  timeline: z.array(timelineEntry),
  stray_output: z.string(),
  schema_problems: z.nullable(z.string()),
  partial_answer_file: z.nullable(z.string()),
});

export type TimelineEntry = z.infer<typeof timelineEntry>;
export type RunLog = z.infer<typeof runLogSchema>;
