import { plural } from '../../../base/text.ts';
import { withConfig } from '../../../workflows/context.ts';
import { background } from '../../../workflows/jobs/options.ts';
import { REVIEW_ERROR_KEYS, reviewOptions } from '../../../workflows/review/options.ts';
import type { Estimate, Review } from '../../../workflows/review/result.ts';
import { previewReview, review } from '../../../workflows/review/review.ts';
import { runInBackground } from '../../cli/background.ts';
import { defineCommand } from '../../cli/command.ts';
import { log } from '../../cli/output.ts';
import { interruptible } from '../../cli/signals.ts';
import { showProgress } from '../../cli/terminal.ts';
import { renderEstimate, renderReview } from '../../render/review.ts';
import { leftOut } from '../../render/review-words.ts';

export const command = defineCommand({
  summary: 'Have models from different vendors review your change',
  example: 'review --base main --focus "error handling"',
  options: { ...reviewOptions, background },
  errorKeys: REVIEW_ERROR_KEYS,
  async run({ background, json, ...request }, caller): Promise<Review | Estimate | number> {
    const context = await withConfig(caller);
    if (request.dryRun) return (await previewReview(request, context)).estimate;
    if (background) return runInBackground({ kind: 'review', request }, context, json);
    return interruptible((signal) =>
      review(request, { ...context, signal, onEstimate: announce, onProgress: showProgress }),
    );
  },
  render: (result, { format }) =>
    'dry_run' in result ? renderEstimate(result) : renderReview(result, format),
});

function announce({ range, files, left_out, bytes, legs, calls }: Estimate): void {
  log(
    `reviewing ${range}: ${plural(files.length, 'file')}, ${plural(bytes, 'byte')}, ${plural(calls, 'call')} to ${legs.map(({ name }) => name).join(', ')}`,
  );
  if (left_out.length > 0) log(`left out: ${leftOut(left_out)}`);
}
