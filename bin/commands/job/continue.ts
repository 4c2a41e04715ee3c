import { continueJob } from '../../../workflows/jobs/steer.ts';
import { promptOptions, readPrompt } from '../../cli/call-options.ts';
import { defineCommand, json } from '../../cli/command.ts';
import { printResult } from '../../cli/output.ts';
import { idArgument } from '../../render/job.ts';

export const command = defineCommand({
  summary: 'Add a turn to the conversation of a job',
  example: 'job continue job-1a2b3c4d5e6f --prompt "Now the tests"',
  positionals: idArgument,
  options: {
    ...promptOptions,
    'if-cursor': { type: 'number', describe: 'Refuse unless the job still has this cursor' },
    json,
  },
  async run(values) {
    const job = await continueJob(values.id, await readPrompt(values), values['if-cursor']);
    await printResult(job, values.json, () => [job.job_id]);
    return 0;
  },
});
