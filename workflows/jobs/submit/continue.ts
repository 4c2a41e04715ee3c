import { setImmediate } from 'node:timers/promises';
import * as z from 'zod/mini';
import { ERROR_KINDS, explain, UsageError } from '../../../base/errors.ts';
import type { RequestOf } from '../../../base/options.ts';
import { rememberWorkspaceSecrets } from '../../../base/secrets/workspace.ts';
import { warn } from '../../../base/warnings.ts';
import { refuseIfStopped } from '../../../wrapper/call/preflight.ts';
import { maskRequest } from '../../../wrapper/call/resolve.ts';
import { vendorNamed } from '../../../wrapper/vendors/index.ts';
import type { Context } from '../../context.ts';
import { refuseIfHeld } from '../../conversation/hold.ts';
import { operationOf } from '../operations/index.ts';
import type { continueOptions } from '../options.ts';
import { type AddTurn, submit } from '../queue/launch.ts';
import { enqueue } from '../queue/queue.ts';
import {
  isActive,
  type Job,
  type JobView,
  jobViewSchema,
  readGroup,
  readJob,
  refuseIfAttached,
  saveJob,
  viewOf,
} from '../store/jobs.ts';
import { configOfJob } from '../store/remembered.ts';
import { readJobSoFar, readTurn, type Turn, undeliveredWarnings } from '../store/turns.ts';
import { checkOptOuts } from './start.ts';

export const continuedGroupSchema = z.object({
  group_id: z.string(),
  /** This is 0 only if every member took the message. */
  exit_code: z.int(),
  jobs: z.array(z.object({ name: z.string(), ...jobViewSchema.shape })),
  refused: z.array(
    z.object({ name: z.string(), job_id: z.string(), reason: z.string(), advice: z.string() }),
  ),
});

type ContinuedGroup = z.infer<typeof continuedGroupSchema>;
type Message = RequestOf<typeof continueOptions>;

/** This much of a prompt is kept for our own words around a message. */
const WORDING_BYTES = 1000;

/** Adds a turn, which runs once the turn before it has succeeded. With `now`, the running turn is offered it too. */
export async function continueJob(id: string, message: Message, context: Context): Promise<JobView> {
  const turn = await admitMessage(id, message, context);
  await submit((active, addTurn) => addMessage(id, message, turn, active, addTurn));
  return viewOfContinued(id);
}

/** Gives one message to every member that can take it, and says why the others could not. */
export async function continueGroup(id: string, message: Message, context: Context): Promise<ContinuedGroup> {
  if (message.ifCursor !== undefined)
    throw new UsageError(
      'a group has no cursor',
      'Leave out --if-cursor, or give the id of one of its jobs.',
    );
  const { members } = readGroup(id);
  const errors = new Map<string, unknown>();
  const turns = new Map<string, Turn>();
  for (const { job_id } of members)
    await admitMessage(job_id, message, context).then(
      (turn) => turns.set(job_id, turn),
      (error) => errors.set(job_id, error),
    );
  // Taking the lock reads every active job, so it is taken once for the whole group.
  await submit(async (active, addTurn) => {
    for (const [job_id, turn] of turns) {
      try {
        active.push(addMessage(job_id, message, turn, active, addTurn));
      } catch (error) {
        errors.set(job_id, error);
      }
      // Yielding lets the lock be refreshed.
      await setImmediate();
    }
  });
  const jobs: ContinuedGroup['jobs'] = [];
  const refused: ContinuedGroup['refused'] = [];
  for (const { name, job_id } of members) {
    if (errors.has(job_id)) {
      const { message: reason, advice } = explain(errors.get(job_id));
      refused.push({ name, job_id, reason, advice });
    } else jobs.push({ name, ...viewOfContinued(job_id) });
  }
  return { group_id: id, exit_code: refused.length > 0 ? ERROR_KINDS.usage.exitCode : 0, jobs, refused };
}

/** A message runs from the folder of the job's first turn, and with that turn's defaults. */
async function admitMessage(id: string, { prompt, now }: Message, context: Context): Promise<Turn> {
  const job = readJobSoFar(readJob(id));
  const first = readTurn(id, 1);
  const { messages, noun } = operationOf(first.work);
  if (!messages)
    throw new UsageError(
      `${id} has no conversation, because it is ${noun}`,
      'Start a new job, and restate the context.',
    );
  refuseIfStopped();
  if (prompt.trim() === '') throw new UsageError('the message is empty', 'Say what the model should do.');
  rememberWorkspaceSecrets(job.repository);
  const config = configOfJob(first.config, context.config);
  const asSubmitted = { ...context, cwd: first.cwd, config };
  const { work, vendors } = await messages.admit({ prompt: maskRequest(prompt), now }, job, asSubmitted);
  refuseIfTooLong(prompt, vendors[0] ?? ('vendor' in work.request ? work.request.vendor : undefined));
  await checkOptOuts(vendors, config);
  return { ...first, work, config };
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

/** This runs under the queue's lock, so it checks whatever can change from one moment to the next. */
function addMessage(
  id: string,
  { now, ifCursor }: Message,
  turn: Turn,
  active: Job[],
  addTurn: AddTurn,
): Job {
  const job = readJob(id);
  if (ifCursor !== undefined && ifCursor !== job.cursor)
    throw new UsageError(
      `the job has changed since you last looked: its cursor is ${job.cursor}, not ${ifCursor}`,
      'Look at its result, then decide again.',
    );
  refuseIfAttached(job);
  if (job.cancelling && isActive(job))
    throw new UsageError('the job is being cancelled', 'Wait until it has ended.');
  if (job.conversation_id && !isActive(job)) refuseIfHeld(job.conversation_id, id);
  const next = { ...addTurn(job, turn), cursor: job.cursor + 1 };
  if (now) next.urgent = next.turns;
  return isActive(job) ? saveJob(next) : enqueue({ ...next, turn: next.turns }, active);
}

function viewOfContinued(id: string): JobView {
  const job = readJob(id);
  for (const { code, message } of undeliveredWarnings(job)) warn(code, message);
  return viewOf(job);
}
