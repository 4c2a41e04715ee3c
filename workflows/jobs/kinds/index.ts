import { readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { tryOr } from '../../../base/errors.ts';
import { storedSchema } from '../../../base/option-schemas.ts';
import { writePrivate } from '../../../base/store/files.ts';
import { bookkeep } from '../../../base/warnings.ts';
import type { Report } from '../../../wrapper/call/report-schema.ts';
import { DELEGATE_ERROR_KEYS, delegateOptions } from '../../delegate/options.ts';
import { delegationSchema } from '../../delegate/result.ts';
import { REVIEW_ERROR_KEYS, reviewOptions } from '../../review/options.ts';
import { reviewPinsSchema, reviewSchema } from '../../review/result.ts';
import { callKind, callOutputSchema, callTaskSchema } from './call.ts';
import type { EndedTurn, Kind } from './kind.ts';

export const taskSchema = z.discriminatedUnion('kind', [
  callTaskSchema,
  z.object({
    kind: z.literal('review'),
    request: storedSchema(reviewOptions),
    pins: z.optional(reviewPinsSchema),
    /** Version 1.0.0 stored `--format markdown` here. */
    markdown: z.optional(z.boolean()),
  }),
  z.object({
    kind: z.literal('delegate'),
    request: storedSchema(delegateOptions),
    pins: z.optional(z.object({ dirty: z.boolean() })),
    /** The vendor that was to do the work when the job was submitted. A role or an earlier run may have chosen it. */
    worker: z.optional(z.string()),
  }),
]);

export const outputSchema = z.discriminatedUnion('kind', [
  callOutputSchema,
  z.object({ kind: z.literal('review'), report: reviewSchema }),
  z.object({ kind: z.literal('delegate'), report: delegationSchema }),
]);

export type Task = z.infer<typeof taskSchema>;
export type Output = z.infer<typeof outputSchema>;
export type TaskOf<Name> = Extract<Task, { kind: Name }>;
export type OutputOf<Name> = Extract<Output, { kind: Name }>;

/** The id of the task that a delegation's turn works on. A new task has none until its turn starts. */
function taskIdOf({ resume }: { resume?: string }, { output, place }: EndedTurn<Output>): string | undefined {
  return output?.kind === 'delegate'
    ? output.report.delegation_id
    : tryOr(() => readFileSync(place.pathOf('task'), 'utf8'), resume);
}

// An operation's code is loaded only when it runs, so that looking at jobs stays quick.
const KINDS: { [Name in Task['kind']]: Kind<TaskOf<Name>, OutputOf<Name>> } = {
  call: callKind,
  review: {
    options: reviewOptions,
    errorKeys: REVIEW_ERROR_KEYS,
    async submit(task, context) {
      const { previewReview } = await import('../../review/review.ts');
      const { estimate, pins } = await previewReview(task.request, context, true, task.pins);
      return {
        task: { ...task, pins: task.pins ?? pins },
        title: `review of ${estimate.range}`,
        identity: estimate,
        vendors: estimate.legs.map(({ vendor }) => vendor),
      };
    },
    async run({ kind, request, pins }, context) {
      const { review } = await import('../../review/review.ts');
      return { kind, report: await review(request, context, pins) };
    },
    // A review that blocks has still done its job.
    endingOf: ({ report }) => ({ succeeded: report.verdict !== 'inconclusive', ending: report.verdict }),
  },
  delegate: {
    options: delegateOptions,
    errorKeys: DELEGATE_ERROR_KEYS,
    async submit({ kind, request, pins }, { config }) {
      const { planDelegation } = await import('../../delegate/plan/plan.ts');
      const { base, dirty, repository, workers } = await planDelegation(request, config);
      return {
        task: { kind, request: { ...request, base }, pins: pins ?? { dirty }, worker: workers[0].vendor },
        folder: repository.root,
        vendors: [workers[0].vendor],
        title: request.prompt || `continue ${request.resume}`,
      };
    },
    async run({ kind, request, pins }, context, { pathOf }) {
      const { delegate } = await import('../../delegate/delegate.ts');
      // A job that is lost has no result to name its task.
      const onTask = (id: string) => bookkeep('note the task', () => writePrivate(pathOf('task'), id));
      return { kind, report: await delegate(request, { ...context, onTask }, pins) };
    },
    async again({ kind, request, pins }, ended) {
      const { delegateAgain } = await import('./delegate-again.ts');
      const next = delegateAgain(request, taskIdOf(request, ended), ended.wasSteered);
      return { kind, request: next, pins: next.resume ? undefined : pins };
    },
    async nextTurn({ kind, request, worker = request.vendor }, prompt, first) {
      const { delegateOn, NO_TASK, workerOf } = await import('./delegate-again.ts');
      // Without the task's id, the message must never start a new one.
      const next = delegateOn(request, taskIdOf(request, first) ?? NO_TASK, prompt);
      // Once the first turn has begun, the task knows best, because a fallback may have taken it over.
      return { kind, request: next, worker: workerOf(taskIdOf({}, first)) ?? worker };
    },
    async checkNext(next, first, message, { config }) {
      await (await import('./delegate-again.ts')).checkMessage(next, first.request, message, config);
    },
    endingOf: ({ report }) => ({ succeeded: report.commit !== null, ending: report.outcome, goesOn: true }),
  },
};

export const kindOf = ({ kind }: Task | Output): Kind<Task, Output> => KINDS[kind];

/** Whether a result holds a model's work that is kept nowhere else, and not only the news of a failure. */
export const holdsWork = (output: Output): boolean =>
  kindOf(output).endingOf(output).succeeded ||
  (output.kind === 'call' && Boolean(output.answer ?? output.report.partial_answer_file));

/** The output of a task of any kind that ended without a result of its own. The report says why. */
export const bareOutput = (report: Report): Output => ({ kind: 'call', report, answer: null });
