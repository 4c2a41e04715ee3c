import * as z from 'zod/mini';
import { portable } from '../../base/options.ts';
import { withConfig } from '../context.ts';
import { continueTaskOptions, type DelegateRequest, taskId } from '../delegate/options.ts';
import { requestToFix } from '../delegate/review/fix.ts';
import { fixOptions } from '../delegate/review/options.ts';
import { wholeTaskId } from '../delegate/task/records.ts';
import { endingOf, OPERATIONS, operationOf, type Work } from '../jobs/operations/index.ts';
import { background } from '../jobs/options.ts';
import { startedSchema, startJob } from '../jobs/submit/start.ts';
import { estimateSchema } from '../review/result.ts';
import { previewReview } from '../review/review.ts';
import { defineTool, refuseWriting, type Tool, type ToolCaller, type ToolResult } from './tool.ts';

const { call, review, delegate } = OPERATIONS;

const confine = {
  type: 'boolean',
  describe: "Run the commands in a sandbox even if the user's file opts out. false changes nothing",
} as const;

const delegating = {
  output: z.union([delegate.outputSchema.shape.report, startedSchema]),
  errorKeys: delegate.errorKeys,
  effect: 'writes',
} as const;

/** These tools run an operation. There is none for `delegate land`, because only the user may change their branch. */
export const operationTools: Tool[] = [
  defineTool({
    name: 'ask',
    description:
      'Ask agy (Google) or another vendor one read-only question, and follow next_action. The prompt and the files that it reads go to that vendor. A long answer comes as answer_file, which result gives by page. For long work use start.',
    options: portable(call.options),
    output: call.outputSchema.shape.report,
    effect: 'spends',
    run: (request, caller) => perform({ kind: 'call', request }, false, caller),
  }),
  defineTool({
    name: 'start',
    description:
      'Start a call as a background job, which outlives this server. Then use wait and result, and give the user the answer, not the id. A sandbox other than read-only needs a server started with --allow-writes.',
    options: { ...portable(call.options), sandbox: call.options.sandbox },
    output: startedSchema,
    effect: 'may-write',
    run: (request, caller) => perform({ kind: 'call', request }, true, caller),
  }),
  defineTool({
    name: 'review',
    description:
      "Have several vendors' models review a change, which by default is everything since the default branch. The change goes to each vendor. verdict is pass, blocked or inconclusive.",
    options: { ...portable(review.options), background },
    output: z.union([review.outputSchema.shape.report, estimateSchema, startedSchema]),
    errorKeys: review.errorKeys,
    effect: 'spends',
    async run({ background, ...request }, caller) {
      if (!request.dryRun) return perform({ kind: 'review', request }, background, caller);
      return { value: (await previewReview(request, await withConfig(caller))).estimate };
    },
  }),
  defineTool({
    name: 'delegate',
    description:
      'Have another model make a change in its own worktree. The change is checked with Git and your verify commands before it goes on a new branch. Report any doubts first. Only the user merges it, with `agy-dispatch delegate land ID`. Needs a server started with --allow-writes.',
    options: { ...portable(delegate.options), confine, background },
    ...delegating,
    run: ({ background, ...request }, caller) => perform(delegation(request), background, caller),
  }),
  defineTool({
    name: 'fix',
    description:
      "Delegate the fixing of the latest review's open blockers, and have the result reviewed. findings says which of them a new test reproduced. Only the user merges it. Needs a server started with --allow-writes.",
    options: { ...portable(fixOptions), confine, background },
    ...delegating,
    async run({ background, ...request }, caller) {
      refuseWriting(delegation({ prompt: '' }), caller);
      return perform(delegation(await requestToFix(request, await withConfig(caller))), background, caller);
    },
  }),
  defineTool({
    name: 'delegate_continue',
    description:
      "Answer a delegated task's question or give it feedback, in prompt. Without a prompt, the task resumes. Needs a server started with --allow-writes.",
    options: { delegationId: taskId, ...portable(continueTaskOptions), confine, background },
    ...delegating,
    run: ({ delegationId, background, prompt = '', ...options }, caller) =>
      perform(delegation({ ...options, prompt, resume: wholeTaskId(delegationId) }), background, caller),
  }),
];

async function perform(
  work: Work,
  inBackground: boolean | undefined,
  caller: ToolCaller,
): Promise<ToolResult> {
  refuseWriting(work, caller);
  const context = await withConfig(caller);
  if (inBackground) return { value: await startJob(work, context) };
  const output = await operationOf(work).run(work, context);
  return { value: output.report, failed: !endingOf(output).succeeded };
}

/** Only the user may opt out of the sandbox, so `confine: false` is dropped. */
function delegation({ confine, ...request }: DelegateRequest): Work {
  return { kind: 'delegate', request: confine ? { ...request, confine } : request };
}
