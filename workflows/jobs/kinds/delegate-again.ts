import { openBoundary } from '../../../base/boundary/commands/boundary.ts';
import type { Config } from '../../../base/config/schema.ts';
import { UsageError } from '../../../base/errors.ts';
import { requireRepository } from '../../../base/git/repository.ts';
import { requireTerms } from '../../../wrapper/sign-in.ts';
import { vendorNamed } from '../../../wrapper/vendors/index.ts';
import type { DelegateRequest } from '../../delegate/options.ts';
import { planDelegation } from '../../delegate/plan/plan.ts';
import { hasMaskedCommand } from '../../delegate/plan/resume.ts';
import { listTaskIds, readRecord } from '../../delegate/task/records.ts';
import type { NextMessage } from './kind.ts';

/** An id that no task has, so that continuing it is refused. */
export const NO_TASK = 'not-begun';

const findRecord = (id?: string) =>
  id !== undefined && listTaskIds().includes(id) ? readRecord(id) : undefined;

/** The vendor that a task's next call would go to, if the task has stored one. */
export const workerOf = (id?: string): string | undefined => findRecord(id)?.task?.request.vendor;

/** The request that gives a task a message. A task holds its own scope and verifiers, unless version 1.0.0 made it. */
export function delegateOn(first: DelegateRequest, id: string, prompt: string): DelegateRequest {
  const record = findRecord(id);
  const { cwd, base, branch, ...options } = first;
  return { ...(record && !record.task && options), prompt, resume: id };
}

/** A task that is still being worked on cannot be planned yet, so only what will not change meanwhile is checked. */
export async function checkMessage(
  next: { request: DelegateRequest; worker?: string },
  first: DelegateRequest,
  { job, isActive, now }: NextMessage,
  config: Config,
): Promise<void> {
  const { resume } = next.request;
  if (!isActive && resume === NO_TASK)
    throw new UsageError(
      `${job.job_id} ended before it had a task`,
      `Run it again with \`agy-dispatch job retry ${job.job_id}\`.`,
    );
  const request = findRecord(resume)?.task?.request ?? first;
  // Only the running turn has the whole command.
  if (hasMaskedCommand(request) && !(isActive && now))
    throw new UsageError(
      'a command of this job contained a secret, which was never stored',
      'Once the job has ended, use `agy-dispatch delegate continue`, and give that --setup or --verify again.',
    );
  if (!isActive) {
    await planDelegation(next.request, config);
    return;
  }
  requireTerms(vendorNamed(next.worker), config);
  if (request.setup !== undefined || request.verify?.length)
    await openBoundary(request, await requireRepository(job.repository ?? '.'), config);
}

/** The request that runs a delegation again. If the task `id` is still there, the request continues it. */
export function delegateAgain(
  request: DelegateRequest,
  id: string | undefined,
  wasSteered = false,
): DelegateRequest {
  const record = findRecord(id);
  if (hasMaskedCommand(request))
    throw new UsageError(
      'a command of this job contained a secret, which was never stored',
      'Give that --setup or --verify again, to `agy-dispatch job retry`.',
    );
  if (!record) return request;
  const { cwd, base, branch, prompt, ...rest } = request;
  // A task of version 1.0.0 has no request of its own, and a run may end before it has stored the caller's text.
  const isNoted = wasSteered || record.task?.notes.at(-1)?.endsWith(prompt.trim());
  const isTextStored = request.resume ? isNoted : record.task !== undefined;
  // The job that made the task has nothing to add to the options that the task stores.
  const options = record.task && !request.resume ? {} : rest;
  return { ...options, prompt: isTextStored ? '' : prompt, resume: id };
}
