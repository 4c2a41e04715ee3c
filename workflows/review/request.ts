import * as z from 'zod/mini';

const text = z.optional(z.string());
const number = z.optional(z.number());

/** The flags of `review`. A background review stores them. */
export const reviewRequestSchema = z.object({
  cwd: text,
  base: text,
  range: text,
  plan: text,
  diff: text,
  legs: z.optional(z.array(z.string())),
  minLegs: number,
  facts: text,
  decided: text,
  focus: text,
  continue: z.optional(z.boolean()),
  effort: text,
  timeoutSeconds: number,
});

export type ReviewRequest = z.infer<typeof reviewRequestSchema>;
