import * as z from 'zod/mini';
import { NEXT_ACTIONS, TOKEN_NAMES } from '../../classifier/tokens.ts';

export const usageSchema = z.object({
  input_tokens: z.number(),
  output_tokens: z.number(),
  thinking_tokens: z.number(),
  cache_read_tokens: z.number(),
  total_tokens: z.number(),
  /** In US dollars, where the vendor says. A sum leaves out the vendors that do not. */
  cost_usd: z.optional(z.number()),
});

const textOrNull = z.nullable(z.string());

/** What `--json` prints for a call, on every outcome, in this order. */
export const reportSchema = z.object({
  classification: z.nullable(z.enum(TOKEN_NAMES)),
  exit_code: z.int(),
  next_action: z.enum(NEXT_ACTIONS),
  reason: z.string(),
  advice: z.string(),
  retry_after_seconds: z.nullable(z.number()),
  rule_id: textOrNull,
  run_log: textOrNull,
  read_audit_file: textOrNull,
  answer_file: textOrNull,
  partial_answer_file: textOrNull,
  conversation_id: textOrNull,
  vendor: textOrNull,
  vendor_version: textOrNull,
  vendor_exit_code: z.nullable(z.int()),
  model: textOrNull,
  attempts: z.int(),
  elapsed_s: z.number(),
  usage: z.nullable(usageSchema),
  files_read: z.int(),
  web_steps: z.int(),
  structured_output: z.unknown(),
  answer: textOrNull,
});

export type Usage = z.infer<typeof usageSchema>;
export type Report = z.infer<typeof reportSchema>;
