import { waitFor } from '../../../workflows/jobs/status.ts';
import { defineCommand, json } from '../../cli/command.ts';
import { printResult } from '../../cli/output.ts';
import { renderJobs } from '../../render/job.ts';

export const command = defineCommand({
  summary: 'Wait until jobs have ended; exit 2 if time is up first',
  example: 'job wait job-1a2b3c4d5e6f --timeout 540',
  positionals: { id: { type: 'list', required: true, describe: 'Ids of jobs or groups' } },
  options: {
    any: { type: 'boolean', describe: 'Return when the first has ended' },
    timeout: { type: 'number', describe: 'Seconds to wait (default: no limit); the jobs go on' },
    json,
  },
  async run({ id, any, timeout, json }) {
    const waited = await waitFor(id, { any, timeoutSeconds: timeout });
    await printResult(waited, json, ({ jobs }) => renderJobs(jobs));
    return waited.exit_code;
  },
});
