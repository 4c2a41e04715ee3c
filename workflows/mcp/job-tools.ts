import * as z from 'zod/mini';
import { UsageError } from '../../base/errors.ts';
import { readOwnAnswer } from '../../wrapper/state/run-logs.ts';
import { withConfig } from '../context.ts';
import { continuedGroupSchema, continueGroup } from '../jobs/continue-group.ts';
import { jobViewSchema } from '../jobs/formats.ts';
import { kindOf, outputSchema } from '../jobs/kinds/index.ts';
import { continueOptions, jobOrGroupId, resultOptions, waitOptions } from '../jobs/options.ts';
import { groupResult, type JobResult, jobResult, pageOf } from '../jobs/results.ts';
import { groupStatusSchema, jobStatusSchema, statusOf, waitFor, waitSchema } from '../jobs/status.ts';
import { cancel, continueJob } from '../jobs/steer.ts';
import { isGroupId, wholeId } from '../jobs/store.ts';
import { defineTool, type Tool } from './tool.ts';
import { requireReadOnlyJobs } from './writes.ts';

/** Clients commonly give up on a request after 60 s. */
const LONGEST_WAIT_SECONDS = 50;

const optionalId = { ...jobOrGroupId, required: false } as const;
const status = z.union([jobStatusSchema, groupStatusSchema]);

/** A long answer is left out of the report, and has been read only once its pages have. */
const isInline = ({ output, answer, inFile }: JobResult) =>
  output.kind !== 'call' || answer === null || inFile || output.report.answer !== null;

export const jobTools = (allowWrites: boolean): Tool[] => [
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
    options: { jobId: jobOrGroupId },
    output: status,
    effect: 'reads',
    run: async ({ jobId }) => ({ value: await statusOf(jobId) }),
  }),
  defineTool({
    name: 'result',
    description: "Get an ended job's result. If answer is null because it is long, ask for it by page.",
    options: {
      jobId: optionalId,
      answerFile: { type: 'string', describe: 'Instead of a job: the answer_file that ask gave' },
      ...resultOptions,
    },
    output: z.union([
      ...outputSchema.def.options.map((option) => option.shape.report),
      z.object({ answer: z.string(), page: z.int(), pages: z.int() }),
      z.object({ group_id: z.string(), state: z.string(), exit_code: z.int(), jobs: z.array(z.unknown()) }),
    ]),
    effect: 'reads',
    async run({ jobId = '', answerFile, page, turn }) {
      if (!jobId === !answerFile)
        throw new UsageError('result needs exactly one thing to read', 'Give either job_id or answer_file.');
      if (answerFile) return { value: pageOf(readOwnAnswer(answerFile), page ?? 1) };
      const id = wholeId(jobId);
      if (isGroupId(id)) {
        const { report, results } = await groupResult(id);
        for (const result of results) if (isInline(result)) await result.markRead();
        return { value: report, failed: report.exit_code !== 0 };
      }
      const result = await jobResult(id, turn);
      const { output, report, answer } = result;
      const paged = page !== undefined && answer !== null ? pageOf(answer, page) : undefined;
      if (paged ? paged.page === paged.pages : isInline(result)) await result.markRead();
      return { value: { ...report, ...paged }, failed: !kindOf(output).endingOf(output).succeeded };
    },
  }),
  defineTool({
    name: 'continue',
    description:
      "Add a turn to a job's own conversation, or to that of every job in a group. With now, it steers the running turn. Then use wait and result. If any of the jobs can write, this needs a server started with --allow-writes.",
    options: { jobId: jobOrGroupId, ...continueOptions },
    output: z.union([jobViewSchema, continuedGroupSchema]),
    effect: allowWrites ? 'writes' : 'spends',
    async run({ jobId, ...request }, caller) {
      const id = wholeId(jobId);
      requireReadOnlyJobs(id, allowWrites);
      const context = await withConfig(caller);
      if (!isGroupId(id)) return { value: await continueJob(id, request, context) };
      const value = await continueGroup(id, request, context);
      return { value, failed: value.exit_code !== 0 };
    },
  }),
  defineTool({
    name: 'cancel',
    description: 'Stop a job or a group, and every process that it started.',
    options: { jobId: jobOrGroupId },
    output: status,
    effect: 'steers',
    run: async ({ jobId }) => ({ value: await cancel(jobId) }),
  }),
];
