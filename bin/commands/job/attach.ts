import { attach } from '../../../workflows/jobs/attach.ts';
import { defineCommand } from '../../cli/command.ts';
import { idArgument } from '../../render/job.ts';

export const command = defineCommand({
  summary: "Go on with an ended job in agy's own interface",
  example: 'job attach job-1a2b3c4d5e6f',
  positionals: idArgument,
  options: {},
  run: ({ id }) => attach(id),
});
