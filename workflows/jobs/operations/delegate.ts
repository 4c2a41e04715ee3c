import * as z from 'zod/mini';
import { UsageError } from '../../../base/errors.ts';
import { storedSchema } from '../../../base/option-schemas.ts';
import { DELEGATE_ERROR_KEYS, delegateOptions } from '../../delegate/options.ts';
import { delegationSchema } from '../../delegate/result.ts';
import type { Operation, PastTurn } from '../../operation.ts';

const text = z.optional(z.string());
const originSchema = z.object({ base: z.string(), head: text, on: text, left_out: z.array(z.string()) });
const workSchema = z.object({
  kind: z.literal('delegate'),
  request: storedSchema(delegateOptions),
  pins: z.optional(z.object({ dirty: z.boolean(), origin: z.optional(originSchema) })),
  /** The vendor that was to do the work when the job was submitted. A role or an earlier run may have chosen it. */
  worker: z.optional(z.string()),
});
const outputSchema = z.object({ kind: z.literal('delegate'), report: delegationSchema });

type Work = z.infer<typeof workSchema>;
type Output = z.infer<typeof outputSchema>;

/** No task has this id, so a message for a task that never began is refused, and starts no new one. */
const NO_TASK = 'not-begun';

/** A new task has no id until its turn starts. */
const taskOf = ({ work, taskId }: PastTurn<Work, Output>) => taskId ?? work.request.resume;

// The delegation's own code is loaded only when it runs, so that looking at jobs stays quick.
export const delegateOperation = {
  noun: 'a delegation',
  options: delegateOptions,
  workSchema,
  outputSchema,
  errorKeys: DELEGATE_ERROR_KEYS,
  mayWrite: () => true,
  async admit({ kind, request: given, pins: earlier }, context) {
    const { previewTask } = await import('../../delegate/background.ts');
    const { request, pins, folder, worker, reviewers } = await previewTask(given, context, earlier);
    return {
      work: { kind, request, pins, worker },
      identity: pins.origin?.base,
      title: given.prompt || `continue ${given.resume}`,
      folder,
      vendors: [worker, ...reviewers],
    };
  },
  async run({ kind, request, pins }, context) {
    const { delegate } = await import('../../delegate/delegate.ts');
    return { kind, report: await delegate(request, context, pins) };
  },
  endingOf: ({ report }) => ({ succeeded: report.commit !== null, word: report.outcome, goesOn: true }),

  async retry(turn) {
    const { requestToRetry } = await import('../../delegate/background.ts');
    const request = requestToRetry(turn.work.request, taskOf(turn), turn.wasSteered);
    return { kind: 'delegate', request, pins: request.resume ? undefined : turn.work.pins };
  },
  messages: {
    async admit({ prompt, now }, { id, first, repository: folder, isActive }, context) {
      const { checkContinuation, workerOfTask } = await import('../../delegate/background.ts');
      if (!isActive && !taskOf(first))
        throw new UsageError(
          `${id} ended before it had a task`,
          `Run it again with \`agy-dispatch job retry ${id}\`.`,
        );
      const request = { prompt, resume: taskOf(first) ?? NO_TASK };
      // Once the first turn has begun, the task knows best, because a fallback may have taken it over.
      const worker = workerOfTask(first.taskId) ?? first.work.worker ?? first.work.request.vendor;
      await checkContinuation({ request, worker, first: first.work.request, folder, isActive, now }, context);
      return { work: { kind: 'delegate', request, worker }, title: prompt, folder, vendors: [worker] };
    },
    aim: (work, { first }) => ({ ...work, request: { ...work.request, resume: taskOf(first) ?? NO_TASK } }),
  },
} satisfies Operation<Work, Output>;
