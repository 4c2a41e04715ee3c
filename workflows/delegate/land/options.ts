import { grantOptions } from '../../../base/boundary/commands/grants.ts';
import type { Options, RequestOf } from '../../../base/options.ts';
import { delegateOptions } from '../options.ts';

const { setup, verify, timeoutSeconds } = delegateOptions;

/** An option that is left out keeps the value that the task had. */
export const landOptions = {
  force: {
    type: 'boolean',
    describe: "Merge even if the task's result lists doubts. The verify commands must still pass",
  },
  setup,
  verify: { ...verify, describe: "Commands that must pass after the merge (default: the task's)" },
  ...grantOptions,
  timeoutSeconds: { ...timeoutSeconds, describe: "Seconds allowed for each command (default: the task's)" },
} as const satisfies Options;

export type LandRequest = RequestOf<typeof landOptions>;
