import * as z from 'zod/mini';
import { describeIssues, UsageError } from '../../base/errors.ts';
import { portable } from '../../base/options.ts';
import { readOwnAnswer } from '../../wrapper/state/run-logs.ts';
import { callOptions } from '../call/options.ts';
import { withConfig } from '../context.ts';
import { cancel } from '../jobs/follow/cancel.ts';
import { groupResult, jobResult, pageOf } from '../jobs/follow/results.ts';
import { groupStatusSchema, jobStatusSchema, statusOf, waitFor, waitSchema } from '../jobs/follow/status.ts';
import { endingOf, OPERATIONS } from '../jobs/operations/index.ts';
import { continueOptions, groupOptions, jobOrGroupId, resultOptions, waitOptions } from '../jobs/options.ts';
import { isGroupId, jobViewSchema, readGroup, wholeId } from '../jobs/store/jobs.ts';
import { readTurn } from '../jobs/store/turns.ts';
import { continuedGroupSchema, continueGroup, continueJob } from '../jobs/submit/continue.ts';
import { batchSchema, startBatch } from '../jobs/submit/groups.ts';
import { retry } from '../jobs/submit/retry.ts';
import { startedSchema } from '../jobs/submit/start.ts';
import {
  defineTool,
  pageOfList,
  pagingShape,
  refuseWriting,
  type Tool,
  type ToolCaller,
  type ToolResult,
} from './tool.ts';

/** Clients commonly give up on a request after 60 s. */
const LONGEST_WAIT_SECONDS = 50;
const MEMBERS_PER_PAGE = 50;

const optionalId = { ...jobOrGroupId, required: false } as const;
const { prompt: _prompt, conversation: _conversation, ...sharedOptions } = portable(callOptions);

/** This tells a client what to send. `batchSchema` checks it. */
const targets = z
  .array(z.looseObject({ name: z.string(), prompt: z.optional(z.string()) }))
  .check(
    z.describe(
      'Each target becomes a job. Give its name, a prompt that adds to the objective, and any input of ask, such as cwd',
    ),
  );

export const jobTools: Tool[] = [
  defineTool({
    name: 'start_group',
    description:
      "Start a background job for each target, or add them to an existing group. If any target is bad, none starts. wait, status, result, continue, retry and cancel take the group's id as job_id. A sandbox other than read-only needs a server started with --allow-writes.",
    options: {
      objective: { type: 'string', required: true, describe: 'What every one of these targets is asked' },
      ...groupOptions,
      ...sharedOptions,
      sandbox: callOptions.sandbox,
    },
    nested: { targets },
    output: z.object({ ...groupStatusSchema.shape, reused: z.boolean() }),
    effect: 'may-write',
    async run({ objective, targets, group, maxParallel, ...shared }, caller) {
      const { data: batch, error } = z.safeParse(batchSchema, { objective, targets });
      if (!batch)
        throw new UsageError(
          `the input of start_group is not valid: ${describeIssues(error.issues)}`,
          'Give an objective, and targets that each have a name.',
        );
      for (const target of batch.targets)
        refuseWriting({ kind: 'call', request: { ...shared, ...target, prompt: objective } }, caller);
      // A new limit would change how the group's writers run.
      if (group !== undefined && maxParallel !== undefined) refuseWritingJobs(wholeId(group), caller);
      return { value: await startBatch(batch, shared, await withConfig(caller), { group, maxParallel }) };
    },
  }),
  defineTool({
    name: 'wait',
    description: `Wait for a job, for ${LONGEST_WAIT_SECONDS} s at most. If timed_out is true, the job is still running, so wait again. If stalled names a job, that job is quiet but still running. Tell the user once, then wait without the input stalled, or every wait will return at once.`,
    options: {
      jobId: optionalId,
      jobIds: { type: 'list', describe: 'Several ids, in place of job_id' },
      ...waitOptions,
    },
    output: waitSchema,
    effect: 'reads',
    async run({ jobId, jobIds = [], timeoutSeconds = Infinity, ...options }, { signal }) {
      const ids = jobId ? [jobId, ...jobIds] : jobIds;
      if (ids.length === 0) throw new UsageError('wait was given no job', 'Give job_id or job_ids.');
      const limited = { ...options, timeoutSeconds: Math.min(timeoutSeconds, LONGEST_WAIT_SECONDS) };
      return { value: await waitFor(ids, limited, signal) };
    },
  }),
  defineTool({
    name: 'status',
    description: 'Say how a job or a group is doing.',
    options: {
      jobId: jobOrGroupId,
      page: { ...resultOptions.page, describe: `A page of a group's jobs, which holds ${MEMBERS_PER_PAGE}` },
    },
    output: z.union([jobStatusSchema, z.object({ ...groupStatusSchema.shape, ...pagingShape })]),
    effect: 'reads',
    async run({ jobId, page }) {
      const status = await statusOf(jobId);
      if (!('jobs' in status)) return { value: status };
      const { items, paging } = pageOfList(status.jobs, { limit: MEMBERS_PER_PAGE, page });
      return { value: { ...status, jobs: items, ...paging } };
    },
  }),
  defineTool({
    name: 'result',
    description: `Get an ended job's result. If answer is null because it is long, ask for it by page. A page of a group holds ${MEMBERS_PER_PAGE} results.`,
    options: {
      jobId: optionalId,
      answerFile: { type: 'string', describe: 'Instead of a job: the answer_file that ask gave' },
      ...resultOptions,
    },
    output: z.union([
      ...Object.values(OPERATIONS).map(({ outputSchema }) => outputSchema.shape.report),
      z.object({ answer: z.string(), page: z.int(), pages: z.int() }),
      z.object({
        group_id: z.string(),
        state: z.string(),
        exit_code: z.int(),
        jobs: z.array(z.unknown()),
        ...pagingShape,
      }),
    ]),
    effect: 'reads',
    async run({ jobId = '', answerFile, page, turn }) {
      if (!jobId === !answerFile)
        throw new UsageError('result needs exactly one thing to read', 'Give either job_id or answer_file.');
      if (answerFile) return { value: pageOf(readOwnAnswer(answerFile), page ?? 1) };
      const id = wholeId(jobId);
      return isGroupId(id) ? giveGroupResult(id, page) : giveJobResult(id, page, turn);
    },
  }),
  defineTool({
    name: 'continue',
    description:
      "Add a turn to a job's own conversation, or to that of every job in a group. With now, it steers the running turn. Then use wait and result. If any of the jobs can write, this needs a server started with --allow-writes.",
    options: { jobId: jobOrGroupId, ...continueOptions },
    output: z.union([jobViewSchema, continuedGroupSchema]),
    effect: 'may-write',
    async run({ jobId, ...message }, caller) {
      const id = wholeId(jobId);
      refuseWritingJobs(id, caller);
      const context = await withConfig(caller);
      if (!isGroupId(id)) return { value: await continueJob(id, message, context) };
      const value = await continueGroup(id, message, context);
      return { value, failed: value.exit_code !== 0 };
    },
  }),
  defineTool({
    name: 'retry',
    description:
      "Run an ended job again, or a group's failed jobs. If any of its jobs can write, this needs a server started with --allow-writes.",
    options: { jobId: jobOrGroupId },
    output: z.union([startedSchema, groupStatusSchema]),
    effect: 'may-write',
    async run({ jobId }, caller) {
      const id = wholeId(jobId);
      refuseWritingJobs(id, caller);
      return { value: await retry(id, {}, await withConfig(caller)) };
    },
  }),
  defineTool({
    name: 'cancel',
    description: 'Stop a job or a group, and every process that it started.',
    options: { jobId: jobOrGroupId },
    output: z.union([jobStatusSchema, groupStatusSchema]),
    effect: 'steers',
    run: async ({ jobId }) => ({ value: await cancel(jobId) }),
  }),
];

/** A long answer is left out of the report, and has been read only once its last page has. */
async function giveJobResult(id: string, page?: number, turn?: number): Promise<ToolResult> {
  const { output, report, answer, answerIn, markRead } = await jobResult(id, turn);
  const paged = page === undefined || answer === undefined ? undefined : pageOf(answer, page);
  if (paged ? paged.page === paged.pages : answerIn !== 'job') await markRead();
  return { value: { ...report, ...paged }, failed: !endingOf(output).succeeded };
}

async function giveGroupResult(id: string, page?: number): Promise<ToolResult> {
  const { report, results } = await groupResult(id);
  const wanted = { limit: MEMBERS_PER_PAGE, page };
  const { items, paging } = pageOfList(report.jobs, wanted);
  for (const { answerIn, markRead } of pageOfList(results, wanted).items)
    if (answerIn !== 'job') await markRead();
  return { value: { ...report, jobs: items, ...paging }, failed: report.exit_code !== 0 };
}

/**
 * Refuses a job that can write, and a group that holds one. It may have been started from a terminal, with more
 * rights than this server has. Every later turn has the rights of the first.
 */
function refuseWritingJobs(id: string, caller: ToolCaller): void {
  if (caller.allowWrites) return;
  for (const { job_id } of isGroupId(id) ? readGroup(id).members : [{ job_id: id }])
    refuseWriting(readTurn(job_id, 1).work, caller);
}
