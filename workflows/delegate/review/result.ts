import * as z from 'zod/mini';
import { reviewSchema } from '../../review/result.ts';

const { verdict, reason, findings } = reviewSchema.shape;

/** What a task's result says of its last review. The whole review is in the repository's receipts. */
export const taskReviewSchema = z.object({
  verdict,
  reason,
  /** It is null if the review could not start. */
  review_id: z.nullable(z.string()),
  reviewers: z.array(z.string()),
  /** The findings that block and are not waived. */
  blockers: z.array(
    z.pick(findings.def.element, {
      id: true,
      file: true,
      line: true,
      severity: true,
      summary: true,
      trigger: true,
      source_line: true,
    }),
  ),
});

/** A finding that `fix` was given. It is reproduced if its `tests` fail without the fix, and pass with it. */
export const reproductionSchema = z.object({
  id: z.string(),
  reproduced: z.boolean(),
  tests: z.array(z.string()),
});

export type TaskReview = z.infer<typeof taskReviewSchema>;
export type Reproduction = z.infer<typeof reproductionSchema>;
