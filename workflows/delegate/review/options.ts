import type { Options, RequestOf } from '../../../base/options.ts';
import { delegateOptions } from '../options.ts';

const { answers: _answers, findings: _findings, resume: _resume, ...shared } = delegateOptions;

export const fixOptions = {
  findings: {
    type: 'list',
    describe: "The id of a finding to fix (default: the latest review's open blockers)",
  },
  ...shared,
  prompt: {
    type: 'string',
    value: 'TEXT',
    describe: 'Anything that the agent should know besides the findings',
  },
  review: {
    type: 'boolean',
    group: 'rare',
    describe: 'This changes nothing, since a fix is always reviewed',
  },
} as const satisfies Options;

export type FixRequest = RequestOf<typeof fixOptions>;
