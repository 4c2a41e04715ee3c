import * as z from 'zod/mini';
import { readOwnAnswer } from '../../wrapper/state/run-logs.ts';
import { jobViewSchema, outputSchema } from '../jobs/formats.ts';
import { groupResult, jobResult, pageOf } from '../jobs/results.ts';
import { groupStatusSchema, jobStatusSchema, statusOf, waitFor, waitSchema } from '../jobs/status.ts';
import { cancel, continueJob, firstCall } from '../jobs/steer.ts';
import { isGroupId } from '../jobs/store.ts';
import { endingOf } from '../jobs/tasks.ts';
import { requireReadOnly } from './call-tools.ts';
import { defineTool, described, optional, type Reply, type Tool } from './tool.ts';

/** Clients commonly give up on a request after 60 s. */
const LONGEST_WAIT_SECONDS = 50;

const job_id = described(z.string(), "A job's id, or a group's.");
const status = z.union([jobStatusSchema, groupStatusSchema]);
const reports = outputSchema.def.options.map((option) => option.shape.report);

export const jobTools = (allowWrites: boolean): Tool[] => [
  defineTool({
    name: 'wait',
    description: `Wait for a job, for ${LONGEST_WAIT_SECONDS} s at most. If timed_out is true the job goes on: wait again.`,
    input: z
      .strictObject({
        job_id: z.optional(job_id),
        job_ids: optional(z.array(z.string()), 'Several ids instead.'),
        any: optional(z.boolean(), 'Return when the first has ended.'),
        timeout: optional(z.number(), 'Seconds to wait.'),
      })
      .check(z.refine(({ job_id, job_ids }) => Boolean(job_id || job_ids?.length), 'give job_id or job_ids')),
    output: waitSchema,
    effect: 'reads',
    async run({ job_id, job_ids = [], any, timeout = LONGEST_WAIT_SECONDS }, { signal }) {
      return {
        value: await waitFor(job_id ? [job_id, ...job_ids] : job_ids, {
          any,
          timeoutSeconds: Math.min(timeout, LONGEST_WAIT_SECONDS),
          signal,
        }),
      };
    },
  }),
  defineTool({
    name: 'status',
    description: 'Say how a job or a group stands.',
    input: z.strictObject({ job_id }),
    output: status,
    effect: 'reads',
    run: async ({ job_id }) => ({ value: await statusOf(job_id) }),
  }),
  defineTool({
    name: 'result',
    description: "Get an ended job's result. If answer is null because it is long, ask for it by page.",
    input: z
      .strictObject({
        job_id: z.optional(job_id),
        answer_file: optional(z.string(), 'Instead of a job: the answer_file that ask gave.'),
        page: optional(z.int(), 'A page of about 8 KB, from 1. The reply has pages.'),
        turn: optional(z.int(), 'An earlier turn, from 1.'),
      })
      .check(z.refine(({ job_id, answer_file }) => !job_id !== !answer_file, 'give job_id or answer_file')),
    output: z.union([
      ...reports,
      z.object({ answer: z.string(), page: z.int(), pages: z.int() }),
      z.object({ group_id: z.string(), state: z.string(), exit_code: z.int(), jobs: z.array(z.unknown()) }),
    ]),
    effect: 'reads',
    async run({ job_id = '', answer_file, page, turn }) {
      if (answer_file) return { value: pageOf(readOwnAnswer(answer_file), page ?? 1) };
      return isGroupId(job_id) ? readGroup(job_id) : readResult(job_id, page, turn);
    },
  }),
  defineTool({
    name: 'continue',
    description: "Add a turn to a job's own conversation. Then use wait and result.",
    input: z.strictObject({
      job_id,
      prompt: described(z.string(), 'The next request.'),
      if_cursor: optional(z.int(), 'Refuse unless the job still has this cursor.'),
    }),
    output: jobViewSchema,
    effect: allowWrites ? 'writes' : 'spends',
    async run({ job_id, prompt, if_cursor }) {
      // The job may have been started from a terminal, with more rights than this server has.
      requireReadOnly(firstCall(job_id).request, allowWrites);
      return { value: await continueJob(job_id, prompt, if_cursor) };
    },
  }),
  defineTool({
    name: 'cancel',
    description: 'End a job or a group, and all that it started.',
    input: z.strictObject({ job_id }),
    output: status,
    effect: 'steers',
    run: async ({ job_id }) => ({ value: await cancel(job_id) }),
  }),
];

async function readResult(id: string, page?: number, turn?: number): Promise<Reply> {
  const { output } = await jobResult(id, turn);
  const paged =
    page !== undefined && output.kind === 'call' && output.answer !== null
      ? pageOf(output.answer, page)
      : undefined;
  return { value: { ...output.report, ...paged }, failed: !endingOf(output).succeeded };
}

async function readGroup(id: string): Promise<Reply> {
  const { report } = await groupResult(id);
  return { value: report, failed: report.exit_code !== 0 };
}
