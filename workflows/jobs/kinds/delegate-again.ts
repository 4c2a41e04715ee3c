import { UsageError } from '../../../base/errors.ts';
import { hasMaskedCommand } from '../../delegate/masked-commands.ts';
import type { DelegateRequest } from '../../delegate/options.ts';
import { listTaskIds, readRecord } from '../../delegate/records.ts';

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
