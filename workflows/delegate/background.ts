import { openBoundary } from '../../base/boundary/commands/boundary.ts';
import { UsageError } from '../../base/errors.ts';
import { requireRepository } from '../../base/git/repository.ts';
import { requireTerms } from '../../wrapper/sign-in.ts';
import { vendorNamed } from '../../wrapper/vendors/index.ts';
import { copyFiles } from '../call/attachments.ts';
import type { Context } from '../context.ts';
import type { DelegateRequest } from './options.ts';
import { type Pins, planDelegation } from './plan/plan.ts';
import { requireReviewers } from './review/judge.ts';
import { hasCommands, hasMaskedCommand, tasks } from './task/records.ts';

// This is all that a job needs, besides `delegate` itself, to submit, continue and retry a task.

/** Refuses what `delegate` would refuse, and pins the base and the attached files, so that a job which waits starts from the same. */
export async function previewTask(given: DelegateRequest, context: Context, pins?: Pins) {
  const copies = given.file ? await copyFiles(given, context.config, context.cwd) : given.copies;
  const request = { ...given, copies, file: undefined };
  const plan = await planDelegation(request, context, pins);
  const { origin, dirty, repository, workers } = plan;
  const reviewers = await requireReviewers(plan, context.config);
  return { request, pins: { dirty, origin }, folder: repository.root, worker: workers[0].vendor, reviewers };
}

/** The vendor that a task's next call would go to, if the task exists. A fallback may have taken it over. */
export const workerOfTask = (id?: string): string | undefined => findRecord(id)?.task.request.vendor;

/** The request that runs a delegation again. If the task `id` is still there, the request continues it. */
export function requestToRetry(request: DelegateRequest, id?: string, wasSteered = false): DelegateRequest {
  const record = findRecord(id);
  if (hasMaskedCommand(request))
    throw lostCommand('Give that --setup or --verify again, to `agy-dispatch job retry`.');
  if (!record) return request;
  // The job that made the task has nothing to add to the request that the task stores.
  if (!request.resume) return { prompt: '', resume: id };
  const { cwd, branch, prompt, ...rest } = request;
  // A run may end before it has stored the caller's text.
  const isNoted = wasSteered || record.task.notes.at(-1)?.endsWith(prompt.trim());
  return { ...rest, prompt: isNoted ? '' : prompt, resume: id };
}

interface Continuation {
  /** The message, as a request that resumes the task, and the vendor that is to get it. */
  request: DelegateRequest;
  worker?: string;
  /** The request that made the task, and the root of its repository. */
  first: DelegateRequest;
  folder: string;
  /** Whether an earlier turn is still queued or running, and whether the message is for that turn. */
  isActive: boolean;
  now?: boolean;
}

/** Refuses a message that the task could not take. While the task is worked on, only what cannot change meanwhile is checked. */
export async function checkContinuation(next: Continuation, context: Context): Promise<void> {
  const { config } = context;
  const request = findRecord(next.request.resume)?.task.request ?? next.first;
  // Only the running turn has the whole command.
  if (hasMaskedCommand(request) && !(next.isActive && next.now))
    throw lostCommand(
      'Once the job has ended, use `agy-dispatch delegate continue`, and give that --setup or --verify again.',
    );
  if (!next.isActive) return void (await planDelegation(next.request, context));
  requireTerms(vendorNamed(next.worker), config);
  if (hasCommands(request)) await openBoundary(request, await requireRepository(next.folder), config);
}

const findRecord = (id?: string) => (id === undefined ? undefined : tasks.read(id));

const lostCommand = (advice: string) =>
  new UsageError('a command of this job contained a secret, which was never stored', advice);
