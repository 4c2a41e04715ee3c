import { cancel } from '../../../workflows/jobs/steer.ts';
import { defineCommand, json } from '../../cli/command.ts';
import { printResult } from '../../cli/output.ts';
import { idOrGroupArgument, renderStatus } from '../../render/job.ts';

export const command = defineCommand({
  summary: 'End a job or a group',
  example: 'job cancel job-1a2b3c4d5e6f',
  positionals: idOrGroupArgument,
  options: { json },
  async run({ id, json }) {
    await printResult(await cancel(id), json, renderStatus);
    return 0;
  },
});
