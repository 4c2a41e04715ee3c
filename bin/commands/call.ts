import { UsageError } from '../../wrapper/errors.ts';
import { installAgents } from '../../wrapper/vendors/agy/agents.ts';
import { callOptions, readTask } from '../cli/call-options.ts';
import { defineCommand } from '../cli/command.ts';
import { printResult } from '../cli/output.ts';
import { clearStaleAudit, runCall } from '../cli/run-call.ts';

export const command = defineCommand({
  summary: 'Make one call, in any sandbox',
  example: 'call --sandbox workspace-write --prompt "Fix the typos"',
  options: {
    ...callOptions,
    'setup-agents': { type: 'boolean', describe: "Write agy's agent files, and make no call" },
  },
  before: clearStaleAudit,
  async run(values) {
    if (!values['setup-agents']) return runCall(await readTask(values), values);
    if (values.prompt !== undefined || values['prompt-file'] !== undefined) {
      throw new UsageError('--setup-agents makes no call, yet a prompt is given', 'Run it by itself first.');
    }
    await printResult({ agents: installAgents() }, values.json, ({ agents }) => agents);
    return 0;
  },
});
