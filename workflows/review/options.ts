import type { Options, RequestOf } from '../../base/options.ts';
import { callOptions } from '../call/options.ts';

/** A change that is too large for one call is sent in parts. These are the default and the highest --max-parts. */
export const DEFAULT_PARTS = 24;
export const MOST_PARTS = 2000;

export const reviewOptions = {
  base: {
    type: 'string',
    value: 'REF',
    describe:
      'Review everything since your work left this branch or commit, uncommitted and untracked files too (default: the default branch)',
  },
  commit: { type: 'string', describe: 'Review this one commit, against its first parent' },
  range: { type: 'string', value: 'A..B', describe: 'Review the commits A..B' },
  staged: { type: 'boolean', describe: 'Review the change as it is staged, without the unstaged edits' },
  pr: {
    type: 'integer',
    min: 1,
    describe: 'Review this GitHub pull request, without touching your checkout',
  },
  plan: {
    type: 'path',
    takesStdin: true,
    group: 'input',
    value: 'FILE',
    describe: 'Review the plan in this file; - is stdin',
  },
  diff: {
    type: 'path',
    takesStdin: true,
    group: 'input',
    value: 'FILE',
    describe: 'Review the diff in this file; - is stdin',
  },
  cwd: {
    type: 'path',
    group: 'input',
    value: 'DIR',
    describe: 'The repository (default: the current folder)',
  },
  exclude: {
    type: 'list',
    group: 'input',
    value: 'GLOB',
    describe: 'A Git glob of files to leave out. Such a review never satisfies `review check`',
  },
  include: {
    type: 'list',
    group: 'input',
    value: 'GLOB',
    describe: 'A Git glob of files to review even though they are left out by default',
  },
  maxParts: {
    type: 'integer',
    min: 1,
    max: MOST_PARTS,
    group: 'limits',
    describe: 'Refuse a change that would take each reviewer more than this many calls (default: 24)',
  },
  legs: {
    type: 'commas',
    group: 'model',
    describe:
      'The reviewers, each as VENDOR, VENDOR:MODEL or a role (default: the setting `review.legs`, or every installed vendor)',
  },
  fallback: {
    type: 'commas',
    group: 'model',
    describe: 'Replacements for a reviewer that is unavailable, each as VENDOR or VENDOR:MODEL',
  },
  minLegs: {
    type: 'integer',
    min: 1,
    group: 'model',
    describe: 'How many reviewers must give a usable review for the change to pass (default: all)',
  },
  facts: {
    type: 'path',
    group: 'input',
    value: 'FILE',
    describe: 'A file of background facts for the reviewers, of up to 32 KiB',
  },
  decided: {
    type: 'path',
    group: 'input',
    value: 'FILE',
    describe: 'A file of decisions that the reviewers should not question, of up to 32 KiB',
  },
  focus: {
    type: 'string',
    value: 'TEXT',
    describe: 'What the reviewers should look at most closely, in up to 2,000 characters',
  },
  continue: {
    type: 'boolean',
    describe: "Review only what has changed since the last review, and recheck that review's open findings",
  },
  effort: callOptions.effort,
  timeoutSeconds: callOptions.timeoutSeconds,
  dryRun: { type: 'boolean', describe: 'Show what would be sent, and spend nothing' },
  format: {
    type: 'string',
    choices: ['text', 'markdown', 'sarif'],
    commandLineOnly: true,
    group: 'output',
    describe: 'The format of the report (default: text)',
  },
} as const satisfies Options;

export type ReviewRequest = RequestOf<typeof reviewOptions>;

/** The JSON of a review that ended in an error has these keys, besides those of any error. */
export const REVIEW_ERROR_KEYS = { verdict: null };

export const commentOptions = {
  pr: {
    type: 'integer',
    min: 1,
    required: true,
    describe: 'The number of a pull request that `review --pr` has reviewed',
  },
  cwd: reviewOptions.cwd,
  dryRun: { type: 'boolean', describe: 'Show the comment, and post nothing' },
} as const satisfies Options;

export type CommentRequest = RequestOf<typeof commentOptions>;
