import { UsageError } from '../../../base/errors.ts';
import { optionName } from '../../../base/options.ts';
import { withConfig } from '../../../workflows/context.ts';
import { groupOptions } from '../../../workflows/jobs/options.ts';
import { addToGroup, readBatch, startBatch } from '../../../workflows/jobs/submit/groups.ts';
import { runInBackground } from '../../cli/background.ts';
import { callFlags, callPositionals, readFlags, readInput } from '../../cli/call-input.ts';
import { defineCommand } from '../../cli/command.ts';
import { renderSubmitted } from '../../render/job.ts';
import { clearStaleAudit } from '../call.ts';

const NOT_FOR_BATCHES = ['text', 'prompt', 'promptFile', 'output', 'conversation'] as const;

export const command = defineCommand({
  summary: 'Start a call in the background, and print its id',
  example: 'job start --timeout 3600 --prompt "Audit src/ for races"',
  positionals: callPositionals,
  options: {
    ...callFlags,
    batch: {
      type: 'string',
      value: 'FILE',
      describe: 'A YAML or JSON file with one objective and its targets. Each target gets a job',
    },
    ...groupOptions,
    name: { type: 'string', describe: "The job's name in its --group (default: the start of its prompt)" },
  },
  before: clearStaleAudit,
  async run({ batch, group, maxParallel, name, ...values }, caller) {
    if (name !== undefined && (group === undefined || batch !== undefined))
      throw new UsageError(
        '--name is only for one job that joins a group',
        'Leave it out, or give --group without --batch.',
      );
    if (maxParallel !== undefined && (group ?? batch) === undefined)
      throw new UsageError('--max-parallel is only for a group', 'Leave it out, or give --batch or --group.');
    const grouping = { group, maxParallel };
    const context = await withConfig(caller);
    if (batch === undefined) {
      const request = await readInput(values, context);
      if (group !== undefined) return addToGroup({ kind: 'call', request }, name, grouping, context);
      return runInBackground({ kind: 'call', request }, context, values.json);
    }
    const clash = NOT_FOR_BATCHES.find((name) => values[name] !== undefined);
    if (clash)
      throw new UsageError(
        `--batch cannot be combined with ${clash === 'text' ? 'TEXT' : `--${optionName(clash, {})}`}`,
        'Leave it out. The file gives each target its prompt, and `job result` gives the answers.',
      );
    return startBatch(await readBatch(batch, context), await readFlags(values, context), context, grouping);
  },
  render: ({ group_id }) => renderSubmitted(group_id),
});
