import type { Options, RequestOf } from '../../../base/options.ts';
import { reviewOptions } from '../options.ts';

export const commentOptions = {
  pr: {
    type: 'integer',
    required: true,
    describe: 'The number of a pull request that `review --pr` has reviewed',
  },
  cwd: reviewOptions.cwd,
  dryRun: { type: 'boolean', describe: 'Show the comment, and post nothing' },
} as const satisfies Options;

export type CommentRequest = RequestOf<typeof commentOptions>;
