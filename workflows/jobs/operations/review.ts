import * as z from 'zod/mini';
import { storedSchema } from '../../../base/option-schemas.ts';
import type { Operation } from '../../operation.ts';
import { REVIEW_ERROR_KEYS, reviewOptions } from '../../review/options.ts';
import { reviewPinsSchema, reviewSchema } from '../../review/result.ts';

const workSchema = z.object({
  kind: z.literal('review'),
  request: storedSchema(reviewOptions),
  pins: z.optional(reviewPinsSchema),
});
const outputSchema = z.object({ kind: z.literal('review'), report: reviewSchema });

// The review's own code is loaded only when it runs, so that looking at jobs stays quick.
export const reviewOperation = {
  noun: 'a review',
  options: reviewOptions,
  workSchema,
  outputSchema,
  errorKeys: REVIEW_ERROR_KEYS,
  mayWrite: () => false,
  async admit(work, context) {
    const { previewReview } = await import('../../review/review.ts');
    const { estimate, pins } = await previewReview(work.request, context, true, work.pins);
    return {
      work: { ...work, pins: work.pins ?? pins },
      title: `review of ${estimate.range}`,
      folder: work.request.cwd ?? context.cwd,
      vendors: estimate.legs.map(({ vendor }) => vendor),
      identity: estimate,
    };
  },
  async run({ kind, request, pins }, context) {
    const { review } = await import('../../review/review.ts');
    return { kind, report: await review(request, context, pins) };
  },
  // A review that blocks has still done its job.
  endingOf: ({ report }) => ({ succeeded: report.verdict !== 'inconclusive', word: report.verdict }),
} satisfies Operation<z.infer<typeof workSchema>, z.infer<typeof outputSchema>>;
