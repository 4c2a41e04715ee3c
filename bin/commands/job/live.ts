import { refuseIfHardened } from '../../../base/config/bounds.ts';
import { UsageError } from '../../../base/errors.ts';
import { withConfig } from '../../../workflows/context.ts';
import { attach, takeOver } from '../../../workflows/jobs/follow/attach.ts';
import { activeJobIds, expandIds } from '../../../workflows/jobs/follow/status.ts';
import { jobId } from '../../../workflows/jobs/options.ts';
import { advance } from '../../../workflows/jobs/queue/queue.ts';
import { isActive, isGroupId, readJob, wholeId } from '../../../workflows/jobs/store/jobs.ts';
import { defineCommand } from '../../cli/command.ts';
import { print } from '../../cli/output.ts';
import { isOnTerminal } from '../../cli/terminal.ts';
import { showJob } from '../../live/attach.ts';
import { canDraw, showSteps, showTable } from '../../live/watch.ts';

export const watchCommand = defineCommand({
  summary: 'Follow jobs live, until they end',
  example: 'job watch',
  positionals: { id: { type: 'list', describe: 'Ids of jobs or groups (default: all that are active)' } },
  json: false,
  async run({ id: given }) {
    const ids = given ? expandIds(given) : await activeJobIds();
    if (ids.length === 0) await print('No job is queued or running.');
    const areSeveral = ids.length > 1 || given?.map(wholeId).some(isGroupId);
    return areSeveral && canDraw() ? showTable(given ?? ids) : showSteps(ids);
  },
});

export const attachCommand = defineCommand({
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
