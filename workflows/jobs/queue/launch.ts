import { accessSync, constants, existsSync } from 'node:fs';
import { environmentWithout, ownVariable, stateHome } from '../../../base/config/environment.ts';
import { tryOr, UsageError } from '../../../base/errors.ts';
import { EXECUTABLE } from '../../../base/installation.ts';
import { NEUTRAL_FOLDER } from '../../../base/os/paths.ts';
import { type Identity, startLasting } from '../../../base/os/processes/identity.ts';
import { MARK_PREFIX, SUPERVISOR_NAME } from '../../../base/os/processes/process-table.ts';
import { startWaiter } from '../../../base/os/processes/waiter.ts';
import { writeStored } from '../../../base/store/record.ts';
import { type Job, saveJob, waitersAhead } from '../store/jobs.ts';
import { jobsFolder } from '../store/marks.ts';
import { maskTurn, type Unmasked } from '../store/remembered.ts';
import { readTurn, type Turn, turnPath } from '../store/turns.ts';
import { despiteFullDisk, dueJobs, readActive, withQueue } from './queue.ts';

const DEFAULT_PARALLEL = 4;

/** What the turns of one command or request need in order to start. It is only ever in memory. */
export interface Submission {
  waiter: Identity;
  environment: NodeJS.ProcessEnv;
  /** By job, and then by turn. */
  unmasked: Record<string, Record<number, Unmasked>>;
}

/** Stores a turn as the job's last, and gives the record that the caller must then save. */
export type AddTurn = (job: Job, turn: Turn) => Job;

/** Runs `change` under the queue's lock. The turns that it adds start now if they can, and otherwise share one waiter. */
export async function submit(change: (active: Job[], addTurn: AddTurn) => unknown): Promise<void> {
  const max_parallel = maxParallel();
  const { identity, hold, leave } = await startWaiter(jobsFolder());
  const submission: Submission = { waiter: identity, environment: submittedEnvironment(), unmasked: {} };
  function addTurn(job: Job, turn: Turn): Job {
    const turns = job.turns + 1;
    const { stored, unmasked } = maskTurn(turn);
    writeStored(turnPath(job.job_id, turns), stored);
    submission.unmasked[job.job_id] = { ...submission.unmasked[job.job_id], [turns]: unmasked };
    return { ...job, turns, waiters: { ...job.waiters, [turns]: { ...identity, max_parallel } } };
  }
  await withQueue(async (active) => {
    await change(active, addTurn);
    const waiting = startDue(submission).flatMap(waitersAhead);
    if (waiting.some((waiter) => isSame(waiter, identity)))
      await hold(Object.keys(submission.unmasked), JSON.stringify(submission));
  }).finally(leave);
}

/** A waiter that is woken passes its submission to this. */
export const releaseJobs = (submission: Submission): Promise<void> =>
  despiteFullDisk(() => withQueue(() => startDue(submission)));

/** Starts those of a submission's turns whose time has come, and gives the active jobs. It needs the queue's lock. */
function startDue(submission: Submission): Job[] {
  const active = readActive();
  // An update may have removed this build. The waiter then starts them with the new one.
  if (!existsSync(EXECUTABLE)) return active;
  const own = dueJobs(active).filter(({ waiters, turn }) => isSame(waiters[turn], submission.waiter));
  return active.map((job) => (own.includes(job) ? launch(job, submission) : job));
}

/** The supervisor runs the job only once the record names it, so a crash between these two steps runs nothing twice. */
function launch(job: Job, { environment, unmasked }: Submission): Job {
  const { child, identity } = startLasting(process.execPath, [EXECUTABLE, 'job', 'supervise', job.job_id], {
    argv0: SUPERVISOR_NAME,
    cwd: folderOf(job),
    env: environment,
  });
  // A job that could not be started stays queued for the next look.
  child.on('error', () => {}).unref();
  if (!identity) return job;
  child.stdin?.on('error', () => {}).end(JSON.stringify(unmasked[job.job_id]?.[job.turn]));
  const started_at = new Date().toISOString();
  return saveJob({ ...job, state: 'running', supervisor: identity, started_at });
}

/** A supervisor starts where its turn was submitted, because its environment may hold relative paths. */
function folderOf({ job_id, turn }: Job): string {
  return tryOr(() => {
    const { cwd } = readTurn(job_id, turn);
    accessSync(`${cwd}/`, constants.X_OK);
    return cwd;
  }, NEUTRAL_FOLDER);
}

const isSame = (one: Identity | undefined, other: Identity) =>
  one?.pid === other.pid && one.started === other.started;

/** The marks of an enclosing call are dropped, so that the end of that call does not end the job. */
export const submittedEnvironment = (): NodeJS.ProcessEnv => ({
  ...environmentWithout(new RegExp(`^${MARK_PREFIX}`)),
  AGY_DISPATCH_HOME: stateHome(),
});

export function maxParallel(): number {
  const limit = ownVariable('MAX_PARALLEL') ?? String(DEFAULT_PARALLEL);
  if (/^[1-9]\d*$/.test(limit)) return Number(limit);
  throw new UsageError(
    `AGY_DISPATCH_MAX_PARALLEL cannot be "${limit}"`,
    'Set it to a whole number of 1 or more.',
  );
}
