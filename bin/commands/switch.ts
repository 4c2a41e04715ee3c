import { switchOff, switchOn } from '../../base/store/switch.ts';
import { plural } from '../../base/text.ts';
import { activeJobIds } from '../../workflows/jobs/list.ts';
import { cancelJobs } from '../../workflows/jobs/steer.ts';
import { defineCommand } from '../cli/command.ts';

export const offCommand = defineCommand({
  summary: 'Refuse every new call until you run `agy-dispatch on`',
  example: 'off --stop',
  options: { stop: { type: 'boolean', describe: 'Also cancel the running and queued jobs' } },
  async run({ stop }) {
    switchOff();
    const cancelled = stop ? await activeJobIds() : [];
    if (stop) await cancelJobs(cancelled);
    return { on: false, cancelled };
  },
  render: ({ cancelled }, { stop }) => [
    'Every new call is refused until `agy-dispatch on`.',
    ...(stop ? [`Cancelled ${plural(cancelled.length, 'job')}.`] : []),
  ],
});

export const onCommand = defineCommand({
  summary: 'Allow calls again',
  example: 'on',
  run() {
    switchOn();
    return { on: true };
  },
  render: () => ['Calls are allowed.'],
});
