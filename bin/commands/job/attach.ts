import { refuseIfHardened } from '../../../base/config/bounds.ts';
import { UsageError } from '../../../base/errors.ts';
import { withConfig } from '../../../workflows/context.ts';
import { attach, takeOver } from '../../../workflows/jobs/attach.ts';
import { isActive } from '../../../workflows/jobs/formats.ts';
import { jobId } from '../../../workflows/jobs/options.ts';
import { advance } from '../../../workflows/jobs/queue.ts';
import { readJob, wholeId } from '../../../workflows/jobs/store.ts';
import { defineCommand } from '../../cli/command.ts';
import { isOnTerminal } from '../../cli/terminal.ts';
import { showJob } from '../../live/job-view.ts';
import { canDraw } from '../../live/screen.ts';

export const command = defineCommand({
  summary: "Watch and message a running job, or open an ended one in the vendor's interface",
  example: 'job attach job-1a2b3c4d5e6f',
  positionals: { id: jobId },
  options: {
    takeOver: { type: 'boolean', describe: "Stop the running turn, and go on in the vendor's own interface" },
  },
  json: false,
  async run(values, caller) {
    const id = wholeId(values.id);
    const context = await withConfig(caller);
    refuseIfHardened('job attach');
    await advance();
    if (!isActive(readJob(id))) return attach(id, context.config);
    if (!values.takeOver)
      return isOnTerminal() && canDraw() ? showJob(id, context) : attach(id, context.config);
    if (isOnTerminal()) return takeOver(id, context.config);
    throw new UsageError('--take-over needs a terminal', 'Run it in one. The job was not stopped.');
  },
});
