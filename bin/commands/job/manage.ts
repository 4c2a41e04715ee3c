import { json } from 'node:stream/consumers';
import { currentFolder } from '../../../base/os/path.ts';
import { parseMoment } from '../../../base/time.ts';
import { withConfig } from '../../../workflows/context.ts';
import { cancel } from '../../../workflows/jobs/follow/cancel.ts';
import { latestJobId, listJobs, statusOf, waitFor } from '../../../workflows/jobs/follow/status.ts';
import { superviseJob } from '../../../workflows/jobs/job.ts';
import {
  continueOptions,
  jobId,
  jobOrGroupId,
  retryOptions,
  shownId,
  waitOptions,
} from '../../../workflows/jobs/options.ts';
import type { Submission } from '../../../workflows/jobs/queue/launch.ts';
import { releaseJobs } from '../../../workflows/jobs/queue/launch.ts';
import { pruneBefore } from '../../../workflows/jobs/queue/prune.ts';
import { advance } from '../../../workflows/jobs/queue/queue.ts';
import { isGroupId, wholeId } from '../../../workflows/jobs/store/jobs.ts';
import type { Unmasked } from '../../../workflows/jobs/store/remembered.ts';
import { continueGroup, continueJob } from '../../../workflows/jobs/submit/continue.ts';
import { retry } from '../../../workflows/jobs/submit/retry.ts';
import { promptFlags, readPrompt } from '../../cli/call-input.ts';
import { defineCommand } from '../../cli/command.ts';
import { catchSignals } from '../../cli/signals.ts';
import { remark } from '../../render/adaptive.ts';
import {
  renderJobList,
  renderPruned,
  renderStatus,
  renderSubmitted,
  renderWaited,
} from '../../render/job.ts';

export const listCommand = defineCommand({
  summary: 'List the jobs, newest first',
  example: 'job list',
  run: listJobs,
  render: renderJobList,
});

export const statusCommand = defineCommand({
  summary: 'Show the state of a job or a group',
  example: 'job status job-1a2b3c4d5e6f',
  positionals: { id: shownId },
  run: ({ id = latestJobId(currentFolder()) }) => statusOf(id),
  render: renderStatus,
});

export const waitCommand = defineCommand({
  summary: 'Wait for jobs to end; exit 2 if the timeout comes first',
  example: 'job wait job-1a2b3c4d5e6f --timeout 540',
  positionals: { id: { type: 'list', required: true, describe: 'Ids of jobs or groups' } },
  options: waitOptions,
  run: (values) => waitFor(values.id, values),
  render: renderWaited,
});

export const continueCommand = defineCommand({
  summary: 'Send a follow-up request to a job or a group',
  example: 'job continue job-1a2b3c4d5e6f --prompt "Now the tests"',
  positionals: { id: jobOrGroupId, text: { type: 'string', describe: 'The request, instead of --prompt' } },
  options: { ...continueOptions, ...promptFlags },
  async run(values, caller) {
    const context = await withConfig(caller);
    const id = wholeId(values.id);
    const request = { ...values, prompt: await readPrompt(values, context) };
    return isGroupId(id) ? continueGroup(id, request, context) : continueJob(id, request, context);
  },
  render(continued) {
    if (!('group_id' in continued)) return renderSubmitted(continued.job_id);
    const refusals = continued.refused.map(
      ({ name, reason }) => `${name} did not take the request: ${reason}`,
    );
    return [...renderSubmitted(continued.group_id), ...refusals.flatMap(remark)];
  },
});

export const cancelCommand = defineCommand({
  summary: 'Cancel a job or a group',
  example: 'job cancel job-1a2b3c4d5e6f',
  positionals: { id: jobOrGroupId },
  run: ({ id }) => cancel(id),
  render: renderStatus,
});

export const retryCommand = defineCommand({
  summary: "Run an ended job, or a group's failed jobs, again",
  example: 'job retry job-1a2b3c4d5e6f',
  positionals: { id: jobOrGroupId },
  options: retryOptions,
  run: async ({ id, json: _, ...commands }, caller) => retry(id, commands, await withConfig(caller)),
  render: (started) => renderSubmitted('group_id' in started ? started.group_id : started.job_id),
});

export const pruneCommand = defineCommand({
  summary: 'Remove the ended jobs whose results have been read',
  example: 'job prune --older-than 7d',
  options: {
    olderThan: {
      type: 'string',
      value: 'WHEN',
      describe:
        'Remove only jobs older than this: an age such as 7d, or a date (default: all that have ended)',
    },
    unread: { type: 'boolean', describe: 'Also remove the jobs that have a result that nobody has read' },
  },
  async run({ olderThan = '0s', unread = false }) {
    // A job that turns out to be lost ends now, and so before the moment.
    await advance();
    return pruneBefore(parseMoment(olderThan, '--older-than'), { unread });
  },
  render: renderPruned,
});

export const releaseCommand = defineCommand({
  summary: "Start a submission's queued jobs. Only the queue starts this",
  example: 'job start --prompt "Hello"',
  hidden: true,
  json: false,
  async run() {
    await releaseJobs((await json(process.stdin)) as Submission);
    return 0;
  },
});

export const superviseCommand = defineCommand({
  summary: 'Run one turn of a job. Only the queue starts this',
  example: 'job start --prompt "Hello"',
  hidden: true,
  positionals: { id: jobId },
  json: false,
  async run({ id }) {
    const { signal } = catchSignals();
    await superviseJob(id, (await json(process.stdin)) as Unmasked, { signal });
    return 0;
  },
});
