import { superviseJob } from '../../../workflows/jobs/supervisor.ts';
import { defineCommand } from '../../cli/command.ts';
import { catchSignals } from '../../cli/signals.ts';
import { idArgument } from '../../render/job.ts';

export const command = defineCommand({
  summary: 'Run one turn of a job. Only the queue starts this',
  example: 'job start --prompt "Hello"',
  hidden: true,
  positionals: idArgument,
  options: {},
  async run({ id }) {
    await superviseJob(id, catchSignals().signal);
    return 0;
  },
});
