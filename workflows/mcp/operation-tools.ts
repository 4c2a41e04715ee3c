import * as z from 'zod/mini';
import { portable } from '../../base/options.ts';
import { reportSchema } from '../../wrapper/call/report-schema.ts';
import { makeCall } from '../call/call.ts';
import { callOptions } from '../call/options.ts';
import { withConfig } from '../context.ts';
import { runDoctor } from '../health/doctor/doctor.ts';
import { doctorSchema } from '../health/finding.ts';
import { jobViewSchema } from '../jobs/formats.ts';
import { background } from '../jobs/options.ts';
import { startJob } from '../jobs/start.ts';
import { REVIEW_ERROR_KEYS, reviewOptions } from '../review/options.ts';
import { estimateSchema, reviewSchema } from '../review/result.ts';
import { previewReview, review } from '../review/review.ts';
import { defineTool, type Tool } from './tool.ts';
import { requireReadOnly } from './writes.ts';

export const startedSchema = z.object({ ...jobViewSchema.shape, reused: z.boolean() });

export const operationTools = (allowWrites: boolean): Tool[] => [
  defineTool({
    name: 'ask',
    description:
      'Ask agy (Google) or another vendor one read-only question, and follow next_action. The prompt and the files that it reads go to that vendor. A long answer comes as answer_file, which result gives by page. For long work use start.',
    options: portable(callOptions),
    output: reportSchema,
    effect: 'spends',
    async run(request, caller) {
      const { report } = await makeCall(request, await withConfig(caller));
      return { value: report, failed: report.classification !== 'ok' };
    },
  }),
  defineTool({
    name: 'start',
    description:
      'Start a call as a background job, which outlives this server. Then use wait and result, and give the user the answer, not the id. A sandbox other than read-only needs a server started with --allow-writes.',
    options: { ...portable(callOptions), sandbox: callOptions.sandbox },
    output: startedSchema,
    effect: allowWrites ? 'writes' : 'spends',
    async run(request, caller) {
      requireReadOnly(request, allowWrites);
      return { value: await startJob({ kind: 'call', request }, await withConfig(caller)) };
    },
  }),
  defineTool({
    name: 'review',
    description:
      "Have several vendors' models review a change, which by default is everything since the default branch. The change goes to each vendor. verdict is pass, blocked or inconclusive.",
    options: { ...portable(reviewOptions), background },
    output: z.union([reviewSchema, estimateSchema, startedSchema]),
    errorKeys: REVIEW_ERROR_KEYS,
    effect: 'spends',
    async run({ background, ...request }, caller) {
      const context = await withConfig(caller);
      if (request.dryRun) return { value: (await previewReview(request, context)).estimate };
      if (background) return { value: await startJob({ kind: 'review', request }, context) };
      const value = await review(request, context);
      return { value, failed: value.verdict === 'inconclusive' };
    },
  }),
  defineTool({
    name: 'doctor',
    description: 'Check that calls can work. It spends no quota, and each finding has its fix.',
    options: { cwd: callOptions.cwd },
    output: doctorSchema,
    effect: 'spends',
    run: async ({ cwd }, { signal, strict }) => ({ value: await runDoctor({ cwd, signal, strict }) }),
  }),
];
