import type { Options } from '../../base/options.ts';

export const background = {
  type: 'boolean',
  describe: "Run in the background as a job, and give the job's id",
} as const;
export const jobId = { type: 'string', required: true, describe: "A job's id" } as const;
export const jobOrGroupId = { ...jobId, describe: 'The id of a job or a group' } as const;
export const shownId = {
  type: 'string',
  describe: "The id of a job or a group (default: this repository's latest job)",
} as const;

export const groupOptions = {
  group: { type: 'string', value: 'ID', describe: 'Add to this group, instead of starting a new one' },
  maxParallel: {
    type: 'integer',
    min: 1,
    group: 'limits',
    describe: "How many of the group's jobs may run at once (default: only the limit for all jobs)",
  },
} as const satisfies Options;

export const waitOptions = {
  any: { type: 'boolean', describe: 'Return as soon as one of the jobs has ended' },
  timeoutSeconds: {
    type: 'number',
    name: 'timeout',
    min: 0,
    value: 'SECONDS',
    describe: 'Stop waiting after this many seconds. The jobs keep running (default: wait until they end)',
  },
  stalled: {
    type: 'number',
    above: 0,
    value: 'SECONDS',
    describe:
      'Stop waiting when a running job has printed nothing for this many seconds. The job keeps running',
  },
} as const satisfies Options;

export const retryOptions = {
  setup: { type: 'string', value: 'COMMAND', describe: "A delegation's set-up, in place of the stored one" },
  verify: {
    type: 'list',
    value: 'COMMAND',
    describe: "A delegation's verify commands, in place of the stored ones",
  },
} as const satisfies Options;

export const resultOptions = {
  page: {
    type: 'integer',
    min: 1,
    describe: 'Give only this page of the result. Pages are about 8 KB, and the first is 1',
  },
  turn: {
    type: 'integer',
    min: 1,
    describe: 'Give the result of this turn, where the first request is turn 1 (default: the latest)',
  },
} as const satisfies Options;

export const continueOptions = {
  prompt: { type: 'string', required: true, value: 'TEXT', describe: 'The next request' },
  now: {
    type: 'boolean',
    describe: 'Deliver the request while the job is running, instead of after its current turn',
  },
  ifCursor: {
    type: 'integer',
    min: 1,
    group: 'rare',
    describe: 'Refuse if the job has changed since its status showed this cursor',
  },
} as const satisfies Options;
