import { activeJobIds } from '../../workflows/jobs/status.ts';
import { cancelJobs } from '../../workflows/jobs/steer.ts';
import { switchOff } from '../../wrapper/state/switch.ts';
import { plural } from '../../wrapper/text.ts';
import { defineCommand, json } from '../cli/command.ts';
import { printResult } from '../cli/output.ts';

export const command = defineCommand({
  summary: 'Refuse every new call, until `on`',
  example: 'off --stop',
  options: { stop: { type: 'boolean', describe: 'Also cancel the running and queued jobs' }, json },
  async run({ stop, json }) {
    switchOff();
    const cancelled = stop ? await activeJobIds() : [];
    if (stop) await cancelJobs(cancelled);
    await printResult({ on: false, cancelled }, json, () => [
      'Every new call is refused until `agy-dispatch on`.',
      ...(stop ? [`Cancelled ${plural(cancelled.length, 'job')}.`] : []),
    ]);
    return 0;
  },
});
