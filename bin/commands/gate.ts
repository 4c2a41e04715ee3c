import { grantOptions } from '../../base/boundary/commands/grants.ts';
import { clip } from '../../base/text.ts';
import { peerUsageError } from '../../base/triad-dispatch.ts';
import { withConfig } from '../../workflows/context.ts';
import { gate } from '../../workflows/delegate/gate/gate.ts';
import { defineCommand } from '../cli/command.ts';
import { paragraph } from '../cli/output.ts';
import { renderViolations } from '../render/delegation.ts';

export const command = defineCommand({
  summary: "Compare an agent's report with Git, and run your checks",
  example: 'gate --envelope report.json --base HASH --verify "npm test"',
  options: {
    envelope: {
      type: 'string',
      required: true,
      describe: "A JSON file with the agent's report of what it changed",
    },
    repo: { type: 'string', describe: 'The root of the worktree (default: the current folder)' },
    base: {
      type: 'string',
      required: true,
      describe: 'The full hash of the commit that the agent started from',
    },
    allow: { type: 'list', describe: 'An fnmatch glob of paths that may change without being in the report' },
    only: { type: 'list', describe: 'An fnmatch glob of the only paths that may change' },
    expectEdits: { type: 'boolean', describe: 'Fail if the report lists no file' },
    verify: {
      type: 'list',
      describe: 'A bash command that must pass, run in the current folder. Give at least one',
    },
    ...grantOptions,
  },
  describeError: peerUsageError,
  run: async ({ repo = '.', allow = [], only = [], verify = [], json, ...rest }, caller) =>
    gate({ ...rest, repo, allow, only, verify, quiet: json }, await withConfig(caller)),
  render: ({ step, reason, violations, advice, confinement }) => [
    paragraph(`${step === 'passed' ? step : 'failed'}: ${clip(reason, 500)}`),
    ...renderViolations(violations),
    ...(advice ? [paragraph(advice)] : []),
    ...(confinement?.sandbox && confinement.left_open.length > 0
      ? [paragraph(`Left open by ${confinement.sandbox}: ${confinement.left_open.join(' ')}`)]
      : []),
  ],
});
