import { withConfig } from '../../workflows/context.ts';
import { requestToFix } from '../../workflows/delegate/review/fix.ts';
import { fixOptions } from '../../workflows/delegate/review/options.ts';
import { delegateOperation } from '../../workflows/jobs/operations/delegate.ts';
import { background } from '../../workflows/jobs/options.ts';
import { perform } from '../cli/background.ts';
import { promptFlags, readPrompt } from '../cli/call-input.ts';
import { defineCommand } from '../cli/command.ts';
import { renderDelegation } from '../render/delegation.ts';

const { findings, ...options } = fixOptions;

export const command = defineCommand({
  summary: "Have an agent fix a review's blockers, and review the result",
  example: 'fix --verify "npm test"',
  positionals: { findings },
  options: { ...options, promptFile: promptFlags.promptFile, background },
  errorKeys: delegateOperation.errorKeys,
  async run({ background, json, promptFile, ...values }, caller) {
    const context = await withConfig(caller);
    const prompt =
      promptFile === undefined ? values.prompt : await readPrompt({ ...values, promptFile }, context);
    const request = await requestToFix({ ...values, prompt }, context);
    return perform(delegateOperation, { kind: 'delegate', request }, context, { background, json });
  },
  render: renderDelegation,
  screen: async (result) => (await import('../render/delegation-screen.ts')).showDelegation(result),
});
