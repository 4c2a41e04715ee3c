import { resolveCall } from '../../wrapper/call/request.ts';
import { requireBinary } from '../../wrapper/vendors/binary.ts';
import { loadTask, makeCall } from '../call.ts';
import type { TaskObserver } from '../observer.ts';
import { refusePipes } from '../review/request.ts';
import type { Output, Task } from './formats.ts';

// All that jobs know of the kinds of task is in this file.

/** Throws what the foreground command would before spending. Gives a title, and whatever else makes this task this one. */
export async function checkTask(task: Task): Promise<{ title: string; context: unknown }> {
  if (task.kind === 'review') {
    refusePipes(task.request);
    const estimate = await (await import('../review/review.ts')).estimateReview(task.request);
    return { title: `review of ${estimate.range}`, context: estimate };
  }
  if (task.kind === 'delegate') {
    const { base } = await (await import('../delegate/plan.ts')).planDelegation(task.request);
    return { title: task.request.prompt, context: base };
  }
  const { vendor, model, effort, cwd } = await resolveCall((await loadTask(task.request)).request, () => '');
  return { title: task.request.prompt, context: [requireBinary(vendor), model, effort, cwd] };
}

export async function runTask(task: Task, observer: TaskObserver): Promise<Output> {
  if (task.kind === 'review')
    return {
      kind: 'review',
      report: await (await import('../review/review.ts')).review(task.request, observer),
    };
  if (task.kind === 'delegate')
    return {
      kind: 'delegate',
      report: await (await import('../delegate/delegate.ts')).delegate(task.request, observer),
    };
  const { report, answer } = await makeCall(task.request, observer);
  return { kind: 'call', report, answer };
}

/** A review that blocks has still done its job. */
export function endingOf(output: Output | undefined): {
  succeeded: boolean;
  ending: string | null;
  conversationId: string | null;
} {
  if (output?.kind === 'review')
    return {
      succeeded: output.report.verdict !== 'inconclusive',
      ending: output.report.verdict,
      conversationId: null,
    };
  if (output?.kind === 'delegate')
    return { succeeded: output.report.commit !== null, ending: output.report.outcome, conversationId: null };
  const report = output?.report;
  return {
    succeeded: report?.classification === 'ok',
    ending: report?.classification ?? null,
    conversationId: report?.conversation_id ?? null,
  };
}
