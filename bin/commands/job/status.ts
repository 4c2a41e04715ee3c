import { statusOf } from '../../../workflows/jobs/status.ts';
import { defineCommand, json } from '../../cli/command.ts';
import { printResult } from '../../cli/output.ts';
import { idOrGroupArgument, renderStatus } from '../../render/job.ts';

export const command = defineCommand({
  summary: 'Say how a job or a group stands',
  example: 'job status job-1a2b3c4d5e6f',
  positionals: idOrGroupArgument,
  options: { json },
  async run({ id, json }) {
    await printResult(await statusOf(id), json, renderStatus);
    return 0;
  },
});
