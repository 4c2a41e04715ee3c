import { grantOptions } from '../../base/boundary/commands/grants.ts';
import type { Options, RequestOf } from '../../base/options.ts';
import { callOptions } from '../call/options.ts';

const {
  prompt,
  file,
  copies,
  role,
  brief,
  vendor,
  model,
  effort,
  timeoutSeconds,
  idleTimeout,
  maxToolCalls,
  trustWorkspace,
} = callOptions;

export const delegateOptions = {
  prompt,
  file,
  cwd: {
    type: 'path',
    group: 'input',
    value: 'DIR',
    describe: 'The repository (default: the current folder)',
  },
  base: {
    type: 'string',
    group: 'input',
    value: 'COMMIT',
    describe: 'The commit to start from (default: your files as they are now)',
  },
  branch: {
    type: 'string',
    group: 'output',
    value: 'NAME',
    describe: 'The new branch (default: agy-dispatch/ID)',
  },
  only: {
    type: 'list',
    value: 'GLOB',
    describe:
      'A Git glob of the only paths that may change (default: the setting `delegate.only`, or any path)',
  },
  allow: {
    type: 'list',
    group: 'checks',
    value: 'GLOB',
    describe: "A Git glob of paths that may change without being in the agent's report",
  },
  setup: {
    type: 'string',
    value: 'COMMAND',
    describe:
      'A shell command that prepares a fresh clone, such as `npm ci`. It has the network (default: the setting `delegate.setup`)',
  },
  verify: {
    type: 'list',
    value: 'COMMAND',
    describe:
      'A shell command that must pass in a fresh clone of the result, such as `npm test` (default: the setting `delegate.verify`)',
  },
  tidy: {
    type: 'string',
    group: 'checks',
    value: 'COMMAND',
    describe:
      "A formatter, generator or lockfile command to run on the agent's edits. Its changes are committed (default: the setting `delegate.tidy`)",
  },
  checks: {
    type: 'list',
    group: 'checks',
    value: 'GLOB',
    describe:
      'A Git glob of the files that judge the work, so that weakening one raises a doubt (default: the setting `delegate.checks`, or the usual tests and settings of test runners)',
  },
  review: {
    type: 'boolean',
    describe: 'Have your reviewers review the result, and send blockers back to the agent',
  },
  ...grantOptions,
  rounds: {
    type: 'integer',
    min: 1,
    max: 10,
    group: 'limits',
    describe: 'How many tries the agent gets to pass the checks (default: 2)',
  },
  role,
  brief,
  vendor,
  model,
  effort,
  timeoutSeconds: {
    ...timeoutSeconds,
    describe: 'Seconds allowed for each call and each command (default: 600)',
  },
  idleTimeout,
  fallback: {
    ...vendor,
    value: 'VENDOR',
    describe: 'The vendor that takes over if the first is unavailable (default: none)',
  },
  maxToolCalls,
  trustWorkspace,
  answers: { type: 'string', internal: true, describe: 'The review whose findings this task fixes' },
  findings: { type: 'list', internal: true, describe: 'The ids of those findings' },
  copies,
  resume: { type: 'string', internal: true, describe: 'The task that this request continues' },
} as const satisfies Options;

const {
  cwd: _cwd,
  copies: _copies,
  branch: _branch,
  resume: _resume,
  answers: _answers,
  findings: _findings,
  role: _role,
  brief: _brief,
  ...changeable
} = delegateOptions;

const keptFromTask = Object.entries(changeable).map(([key, option]) => [
  key,
  {
    ...option,
    describe: option.describe.replace(/\((?:the default|default: .*)\)/, "(default: the task's)"),
  },
]);

/** An option that is left out keeps the value that the task had. */
export const continueTaskOptions = {
  ...(Object.fromEntries(keptFromTask) as typeof changeable),
  prompt: {
    type: 'string',
    value: 'TEXT',
    describe:
      'Your answer or feedback for the agent. Without it, an unfinished task resumes and a finished one is checked again',
  },
  base: {
    ...changeable.base,
    describe: 'Move the task onto this commit, and keep it there (default: take in your newer work)',
  },
  only: { ...changeable.only, describe: 'A Git glob of more paths that may change' },
} as const satisfies Options;

export const taskId = { type: 'string', required: true, describe: 'A task id from `delegate list`' } as const;

export type DelegateRequest = RequestOf<typeof delegateOptions>;

/** The JSON of a delegation that ended in an error has these keys, besides those of any error. */
export const DELEGATE_ERROR_KEYS = { outcome: null };

const { setup, verify } = delegateOptions;

/** An option that is left out keeps the value that the task had. */
export const landOptions = {
  message: {
    type: 'string',
    value: 'TEXT',
    describe: "The commit's message (default: the agent's, for the whole change)",
  },
  accept: {
    type: 'list',
    value: 'PATH',
    describe: 'A file that you have read, which settles the doubts about it',
  },
  force: {
    type: 'boolean',
    describe: "Merge even if the task's result lists doubts. The verify commands must still pass",
  },
  setup: {
    ...setup,
    group: 'checks',
    describe: "A shell command that prepares the merged files (default: the task's)",
  },
  verify: {
    ...verify,
    group: 'checks',
    describe: "A shell command that must pass after the merge (default: the task's)",
  },
  ...grantOptions,
  timeoutSeconds: { ...timeoutSeconds, describe: "Seconds allowed for each command (default: the task's)" },
} as const satisfies Options;

export type LandRequest = RequestOf<typeof landOptions>;

export const gateOptions = {
  envelope: {
    type: 'string',
    required: true,
    value: 'FILE',
    describe: "A JSON file with the agent's report of what it changed",
  },
  repo: { type: 'string', value: 'DIR', describe: 'The root of the worktree (default: the current folder)' },
  base: {
    type: 'string',
    required: true,
    value: 'HASH',
    describe: 'The full hash of the commit that the agent started from',
  },
  allow: {
    type: 'list',
    group: 'checks',
    value: 'GLOB',
    describe: 'A glob of paths that may change without being in the report; * also matches /',
  },
  only: {
    type: 'list',
    group: 'checks',
    value: 'GLOB',
    describe: 'A glob of the only paths that may change; * also matches / (default: any path)',
  },
  expectEdits: { type: 'boolean', group: 'checks', describe: 'Fail if the report lists no file' },
  verify: {
    type: 'list',
    value: 'COMMAND',
    describe: 'A shell command that must pass, run in the current folder. Give at least one',
  },
  ...grantOptions,
} as const satisfies Options;
