import * as z from 'zod/mini';
import { format } from '../../base/state/stored.ts';
import { SANDBOXES } from '../../wrapper/call/request.ts';

const textOrNull = z.nullable(z.string());
const optionalText = z.optional(z.string());

/** One row of `history`. */
export const questionSchema = z.object({
  id: z.string(),
  time: z.string(),
  /** The repository of the call's workspace. */
  repository: z.string(),
  vendor: z.string(),
  model: textOrNull,
  classification: z.string(),
  conversation_id: textOrNull,
  prompt: z.string(),
});

/** What `history show` prints. `clipped` says that only the start of the prompt or the answer was kept. */
export const answeredSchema = z.object({ ...questionSchema.shape, answer: textOrNull, clipped: z.boolean() });

/** One line of a history file. */
export const entrySchema = z.object({
  format,
  ...questionSchema.shape,
  /** The caller's repository, which differs from the workspace's if --cwd named another. */
  asked_in: z.string(),
  prompt: optionalText,
  answer: z.optional(textOrNull),
  clipped: z.optional(z.boolean()),
  /** How the call was made, if its conversation can be resumed. */
  resume: z.optional(
    z.object({
      model: optionalText,
      effort: optionalText,
      /** A web call that named no workspace has none. */
      cwd: optionalText,
      /** Only version 1 wrote this, for a call in the home folder or `/`. */
      wide: z.optional(z.boolean()),
      add_dir: z.optional(z.array(z.string())),
      sandbox: z.enum(SANDBOXES),
      web: z.optional(z.boolean()),
    }),
  ),
});

export type Question = z.infer<typeof questionSchema>;
export type Answered = z.infer<typeof answeredSchema>;
export type Entry = z.infer<typeof entrySchema>;
