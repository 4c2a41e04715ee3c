import { UsageError } from '../../wrapper/errors.ts';
import { askOptions, readTask } from '../cli/call-options.ts';
import { background, defineCommand } from '../cli/command.ts';
import { clearStaleAudit, runCall } from '../cli/run-call.ts';

export const command = defineCommand({
  summary: 'Make one call that can only read',
  example: 'ask --json --prompt "Where is the retry logic?"',
  options: { ...askOptions, background },
  before: clearStaleAudit,
  async run(values) {
    const request = await readTask(values);
    if (request.schema && 'module' in request.schema) {
      throw new UsageError('ask runs no schema module', 'Give --schema a JSON Schema file, or use `call`.');
    }
    if (!values.background) return runCall(request, values);
    return (await import('../cli/background.ts')).runInBackground({ kind: 'call', request }, values.json);
  },
});
