import { extend } from '../../../workflows/jobs/follow/extend.ts';
import { jobOrGroupId } from '../../../workflows/jobs/options.ts';
import { SECONDS } from '../../../wrapper/call/request.ts';
import { defineCommand } from '../../cli/command.ts';
import { outcome } from '../../render/adaptive.ts';

export const command = defineCommand({
  summary: 'Give a running or queued job more time',
  example: 'job extend job-1a2b3c4d5e6f 600',
  positionals: {
    id: jobOrGroupId,
    seconds: { ...SECONDS, required: true, describe: "Seconds to add to the current turn's --timeout" },
  },
  run: ({ id, seconds }) => extend(id, seconds),
  render: ({ jobs }) =>
    jobs.flatMap(({ job_id, extra_s }) =>
      outcome('good', `${job_id} has ${extra_s} s more than its --timeout.`),
    ),
});
