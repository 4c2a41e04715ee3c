import { startBatch } from '../../../workflows/jobs/batch.ts';
import { UsageError } from '../../../wrapper/errors.ts';
import { runInBackground } from '../../cli/background.ts';
import { callOptions, readFlags, readTask } from '../../cli/call-options.ts';
import { defineCommand } from '../../cli/command.ts';
import { printResult } from '../../cli/output.ts';
import { clearStaleAudit } from '../../cli/run-call.ts';

const NOT_FOR_BATCHES = ['prompt', 'prompt-file', 'output', 'conversation'] as const;

export const command = defineCommand({
  summary: 'Start a call in the background, and print its id',
  example: 'job start --timeout 3600 --prompt "Audit src/ for races"',
  options: {
    ...callOptions,
    batch: { type: 'string', describe: 'A YAML or JSON file: an objective, and a job for each target' },
  },
  before: clearStaleAudit,
  async run(values) {
    if (values.batch === undefined)
      return runInBackground({ kind: 'call', request: await readTask(values) }, values.json);
    const clash = NOT_FOR_BATCHES.find((name) => values[name] !== undefined);
    if (clash)
      throw new UsageError(
        `--batch cannot be combined with --${clash}`,
        'Leave it out. The file gives each target its prompt, and `job result` gives the answers.',
      );
    await printResult(
      await startBatch(values.batch, await readFlags(values)),
      values.json,
      ({ group_id }) => [group_id],
    );
    return 0;
  },
});
