import { UsageError } from '../../base/errors.ts';
import type { RequestOf } from '../../base/options.ts';
import { isRunning, signalProcess } from '../../base/os/identity.ts';
import { rememberWorkspaceSecrets } from '../../base/secrets/workspace.ts';
import { warn } from '../../base/warnings.ts';
import { maskRequest } from '../../wrapper/call/resolve.ts';
import { vendorNamed } from '../../wrapper/vendors/index.ts';
import type { Context } from '../context.ts';
import { configOfJob } from './config.ts';
import { isActive, type Job, type JobView, type Turn, viewOf } from './formats.ts';
import { undeliveredWarnings } from './inbox.ts';
import { kindOf } from './kinds/index.ts';
import type { Conversation } from './kinds/kind.ts';
import type { continueOptions } from './options.ts';
import { enqueue, settle, withQueue } from './queue.ts';
import { overlay, type Unmasked } from './secrets.ts';
import { admitTask, checkOptOuts } from './start.ts';
import { expandIds, type GroupStatus, type JobStatus, statusOf, waitFor } from './status.ts';
import { placeOf, readJob, readStoredResult, readTurn, saveJob } from './store.ts';
import { type AddTurn, submit } from './submit.ts';

type Message = RequestOf<typeof continueOptions>;

const GRACE_SECONDS = 8;
/** This much of a prompt is kept for our own words around a message. */
const WORDING_BYTES = 1000;

/** How a job's conversation began. Later turns keep the options of its first. */
export function conversationOf(id: string): Conversation {
  const { job_id } = readJob(id);
  const { task, cwd } = readTurn(job_id, 1);
  const conversation = kindOf(task).conversationOf?.(task, cwd, readStoredResult(job_id, 1)?.output);
  if (conversation) return conversation;
  throw new UsageError(
    `${id} has no conversation`,
    'A job has one only if it is a single call, to a vendor that can resume conversations. Start a new job, and restate the context.',
  );
}

/** Builds a later turn for a kind that has `nextTurn`, such as a delegation. It runs with the settings of the first. */
async function nextTurnOf(id: string, prompt: string): Promise<Turn | undefined> {
  const first = readTurn(id, 1);
  const ended = { output: readStoredResult(id, 1)?.output, place: placeOf(id, 1, first.cwd) };
  const task = await kindOf(first.task).nextTurn?.(first.task, prompt, ended);
  return task && { ...first, task };
}

/** A stored message that no vendor can be given would hold up every message behind it, and then fail the job. */
function refuseIfTooLong(message: string, vendor: string | undefined): void {
  const limit = vendorNamed(vendor).maxPromptBytes - WORDING_BYTES;
  if (Buffer.byteLength(message) > limit)
    throw new UsageError(
      `the message is over the limit of ${limit} bytes, so it was not added to the job`,
      'Shorten it, or save the text in a file that the job can read, and name that file.',
    );
}

async function admitTurn(job: Job, { prompt, now }: Message, context: Context): Promise<Turn> {
  const { job_id: id } = job;
  const first = readTurn(id, 1);
  const strict = context.config.strict || first.config?.strict;
  rememberWorkspaceSecrets(job.repository ?? first.cwd);
  const own = await nextTurnOf(id, maskRequest(prompt));
  if (own) {
    const worker = 'worker' in own.task ? own.task.worker : undefined;
    refuseIfTooLong(prompt, worker);
    if (prompt.trim() === '') throw new UsageError('the message is empty', 'Say what the worker should do.');
    const config = { ...configOfJob(own.config, context.config), strict };
    const message = { job, isActive: isActive(job), now };
    await kindOf(own.task).checkNext?.(own.task, first.task, message, { ...context, config });
    await checkOptOuts([worker], config);
    return { ...own, config };
  }
  const request = { ...conversationOf(id).request, prompt, output: undefined, readAuditFile: undefined };
  refuseIfTooLong(prompt, request.vendor);
  const config = { ...context.config, strict };
  return (await admitTask({ kind: 'call', request }, { ...context, config })).turn;
}

/** A later turn goes to whoever answered the first, which was not known if it was queued before a fallback. */
export async function readTurnToRun({ job_id, turn: number }: Job, unmasked: Unmasked = {}): Promise<Turn> {
  const turn = overlay(readTurn(job_id, number), unmasked);
  if (number === 1) return turn;
  if (turn.task.kind === 'delegate') {
    const task = (await nextTurnOf(job_id, turn.task.request.prompt))?.task ?? turn.task;
    return overlay({ ...turn, task }, unmasked);
  }
  if (turn.task.kind !== 'call') return turn;
  const { vendor, model, effort } = conversationOf(job_id).request;
  return { ...turn, task: { ...turn.task, request: { ...turn.task.request, vendor, model, effort } } };
}

export function refuseIfAttached({ job_id, attached }: Job): void {
  if (attached && isRunning(attached))
    throw new UsageError(
      `a person is attached to ${job_id}`,
      'Try again when they have left its conversation.',
    );
}

/** Adds a turn to a job's own conversation. It runs once the turn before it has succeeded. With `now`, it is delivered into the running turn. */
export async function continueJob(id: string, request: Message, context: Context): Promise<JobView> {
  await submit(await admitMessage(id, request, context));
  return viewOfContinued(id);
}

export type AddMessage = (active: Job[], addTurn: AddTurn) => Job;

/** Checks a message, and returns the step that adds it to the job. That step must run inside `submit`. */
export async function admitMessage(
  id: string,
  { prompt, now, ifCursor }: Message,
  context: Context,
): Promise<AddMessage> {
  const turn = await admitTurn(readJob(id), { prompt, now }, context);
  return (active, addTurn) => {
    const job = readJob(id);
    if (ifCursor !== undefined && ifCursor !== job.cursor) {
      throw new UsageError(
        `the job has changed since you last looked: its cursor is ${job.cursor}, not ${ifCursor}`,
        'Look at its result, then decide again.',
      );
    }
    refuseIfAttached(job);
    if (job.cancelling && isActive(job))
      throw new UsageError('the job is being cancelled', 'Wait until it has ended.');
    if (!isActive(job) && !job.conversation_id && !kindOf(turn.task).nextTurn)
      throw new UsageError(`${id} ended before it had a conversation`, 'Start a new job.');
    const next = { ...addTurn(job, turn), cursor: job.cursor + 1 };
    if (now) next.urgent = next.turns;
    return isActive(job) ? saveJob(next) : enqueue({ ...next, turn: next.turns }, active);
  };
}

export function viewOfContinued(id: string): JobView {
  const job = readJob(id);
  for (const { code, message } of undeliveredWarnings(job)) warn(code, message);
  return viewOf(job);
}

/** Cancels a job or a group, and returns when nothing of it runs. What has ended already is left as it is. */
export async function cancel(id: string): Promise<JobStatus | GroupStatus> {
  await cancelJobs(expandIds([id]));
  return statusOf(id);
}

export async function cancelJobs(ids: string[]): Promise<void> {
  const supervisors = await withQueue(() => {
    const jobs = ids.map(readJob).filter(isActive);
    for (const job of jobs) {
      if (job.state === 'queued') settle({ ...job, cancelling: true });
      else saveJob({ ...job, cancelling: true });
    }
    return jobs.flatMap(({ supervisor }) => supervisor ?? []);
  });
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    for (const supervisor of supervisors) signalProcess(supervisor, signal);
    if (!(await waitFor(ids, { timeoutSeconds: GRACE_SECONDS })).timed_out) return;
  }
}
