import { listJobs } from '../../../workflows/jobs/status.ts';
import { defineCommand, json } from '../../cli/command.ts';
import { printResult } from '../../cli/output.ts';
import { renderJobs } from '../../render/job.ts';

export const command = defineCommand({
  summary: 'List the jobs, newest first',
  example: 'job list',
  options: { json },
  async run({ json }) {
    await printResult(await listJobs(), json, renderJobs);
    return 0;
  },
});
