import { UsageError } from '../../wrapper/errors.ts';
import { readSchemaSource } from '../../wrapper/schema/load.ts';
import { askOptions } from '../cli/call-options.ts';
import { defineCommand } from '../cli/command.ts';
import { clearStaleAudit, runCall } from '../cli/run-call.ts';

export const command = defineCommand({
  summary: 'Make one call that can only read',
  example: 'ask --json --prompt "Where is the retry logic?"',
  options: askOptions,
  before: clearStaleAudit,
  async run(values) {
    const schema = values.schema === undefined ? undefined : await readSchemaSource(values.schema);
    if (schema && 'module' in schema)
      throw new UsageError('ask runs no schema module', 'Give --schema a JSON Schema file, or use `call`.');
    return runCall(values, schema);
  },
});
