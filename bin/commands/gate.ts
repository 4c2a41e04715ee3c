import { clip } from '../../base/text.ts';
import { peerUsageError } from '../../base/triad-dispatch.ts';
import { withConfig } from '../../workflows/context.ts';
import { gate } from '../../workflows/delegate/gate/gate.ts';
import { gateOptions } from '../../workflows/delegate/options.ts';
import { defineCommand } from '../cli/command.ts';
import { paragraph } from '../cli/output.ts';
import { renderViolations } from '../render/delegation.ts';

export const command = defineCommand({
  summary: "Compare an agent's report with Git, and run your checks",
  example: 'gate --envelope report.json --base HASH --verify "npm test"',
  options: gateOptions,
  describeError: peerUsageError,
  async run({ json, ...request }, caller) {
    // With --json, stdout holds only our JSON.
    const output = json ? process.stderr : process.stdout;
    return gate({ ...request, shownOn: [output, process.stderr] }, await withConfig(caller));
  },
  render: ({ step, reason, violations, advice, confinement }) => [
    paragraph(`${step === 'passed' ? step : 'failed'}: ${clip(reason, 500)}`),
    ...renderViolations(violations),
    ...(advice ? [paragraph(advice)] : []),
    ...(confinement?.sandbox && confinement.left_open.length > 0
      ? [paragraph(`Left open by ${confinement.sandbox}: ${confinement.left_open.join(' ')}`)]
      : []),
  ],
  screen: async (result) => (await import('../render/delegation-screen.ts')).showGate(result),
});
