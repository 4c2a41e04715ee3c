import * as z from 'zod/mini';
import { SANDBOXES } from '../../wrapper/call/request.ts';
import { UsageError } from '../../wrapper/errors.ts';
import { reportSchema } from '../../wrapper/report.ts';
import { VENDOR_NAMES } from '../../wrapper/vendors/index.ts';
import { makeCall } from '../call.ts';
import type { CallTask } from '../call-task.ts';
import { doctorSchema, runDoctor } from '../health/doctor/index.ts';
import { jobViewSchema } from '../jobs/formats.ts';
import { startJob } from '../jobs/start.ts';
import { refusePipes } from '../review/request.ts';
import { estimateSchema, reviewSchema } from '../review/result.ts';
import { estimateReview, review } from '../review/review.ts';
import { defineTool, described, optional, type Tool } from './tool.ts';

export const cwd = optional(z.string(), "The workspace's absolute path. Default: the server's folder.");
export const effort = optional(z.string(), 'Reasoning effort, such as low or high.');
export const timeout = optional(z.number(), 'Seconds for each call, with its retries. Default: 600.');
export const model = optional(z.string(), "Default: the vendor's own.");
export const background = optional(z.boolean(), 'Run it as a job, and return its job_id.');
export const startedSchema = z.object({ ...jobViewSchema.shape, reused: z.boolean() });

const callInput = {
  prompt: described(z.string(), 'The whole request. The vendor sees nothing of this conversation.'),
  cwd,
  web: optional(z.boolean(), 'Allow web search. Without cwd, it then sees no files.'),
  vendor: optional(z.enum(VENDOR_NAMES), 'Default: agy.'),
  model,
  effort,
  timeout,
  schema: optional(z.record(z.string(), z.unknown()), 'A JSON Schema that the answer must match.'),
  conversation: optional(z.string(), 'A conversation_id to resume.'),
  auto_repair: optional(z.boolean(), 'Have a failure that no rule knows analysed and learned.'),
  max_tool_calls: optional(z.int(), 'End a run that makes more.'),
  force: optional(z.boolean(), 'Call even behind a remembered quota wall.'),
};
const startInput = z.strictObject({
  ...callInput,
  sandbox: optional(
    z.enum(SANDBOXES),
    'Default: read-only. Others need a server started with --allow-writes.',
  ),
});

function toTask({
  timeout,
  schema,
  auto_repair,
  max_tool_calls,
  ...rest
}: z.infer<typeof startInput>): CallTask {
  return {
    ...rest,
    timeoutSeconds: timeout,
    autoRepair: auto_repair,
    maxToolCalls: max_tool_calls,
    schema: schema && { json: schema },
  };
}

export function requireReadOnly(
  { sandbox = 'read-only', trustWorkspace, schema }: CallTask,
  allowWrites: boolean,
): void {
  if (allowWrites || (sandbox === 'read-only' && !trustWorkspace && !(schema && 'module' in schema))) return;
  throw new UsageError(
    'this server makes read-only calls only',
    'Ask the user to start it as `agy-dispatch mcp --allow-writes`.',
  );
}

export const callTools = (allowWrites: boolean): Tool[] => [
  defineTool({
    name: 'ask',
    description:
      'Ask agy (Google) or another vendor one read-only question, and follow next_action. The prompt and the files that it reads go to that vendor. A long answer comes as answer_file, which result gives by page. For long work use start.',
    input: z.strictObject(callInput),
    output: reportSchema,
    effect: 'spends',
    async run(input, observer) {
      const { report } = await makeCall(toTask(input), observer);
      return { value: report, failed: report.classification !== 'ok' };
    },
  }),
  defineTool({
    name: 'start',
    description:
      'Start a call as a background job, which outlives this server. Then use wait and result, and give the user the answer, not the id.',
    input: startInput,
    output: startedSchema,
    effect: allowWrites ? 'writes' : 'spends',
    async run(input) {
      const request = toTask(input);
      requireReadOnly(request, allowWrites);
      return { value: { ...(await startJob({ kind: 'call', request })) } };
    },
  }),
  defineTool({
    name: 'review',
    description:
      'Have several model families review a change: by default everything since the default branch. The change goes to each vendor. verdict is pass, blocked or inconclusive.',
    input: z.strictObject({
      cwd,
      base: optional(z.string(), 'Review all since the merge-base with this.'),
      range: optional(z.string(), 'Review the commits A..B.'),
      plan: optional(z.string(), 'Review the plan in this file.'),
      diff: optional(z.string(), 'Review the diff in this file.'),
      legs: optional(z.array(z.string()), 'Such as agy, claude, codex or agy:MODEL. Default: all installed.'),
      min_legs: optional(z.int(), 'How many must count for a pass. Default: all.'),
      facts: optional(z.string(), 'A file of what the reviewers should know.'),
      decided: optional(z.string(), 'A file of what is settled.'),
      focus: optional(z.string(), 'What to look at most.'),
      continue: optional(z.boolean(), "Review again, with the last round's findings."),
      dry_run: optional(z.boolean(), 'Only say what would be sent.'),
      background,
      effort,
      timeout,
    }),
    output: z.union([reviewSchema, estimateSchema, startedSchema]),
    effect: 'spends',
    async run({ min_legs, timeout, dry_run, background, ...rest }, observer) {
      const request = { ...rest, minLegs: min_legs, timeoutSeconds: timeout };
      refusePipes(request);
      if (dry_run) return { value: await estimateReview(request) };
      if (background) return { value: { ...(await startJob({ kind: 'review', request })) } };
      const value = await review(request, observer);
      return { value, failed: value.verdict === 'inconclusive' };
    },
  }),
  defineTool({
    name: 'doctor',
    description: 'Check that calls can work. It spends no quota, and each finding has its fix.',
    input: z.strictObject({ cwd }),
    output: doctorSchema,
    effect: 'spends',
    run: async ({ cwd }, { signal }) => ({ value: await runDoctor({ cwd, signal }) }),
  }),
];
