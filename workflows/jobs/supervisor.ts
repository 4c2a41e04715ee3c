import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { explain, hasCode, UsageError } from '../../base/errors.ts';
import { flagsOf } from '../../base/options.ts';
import { maskDeep } from '../../base/secrets/scrub.ts';
import { FORMAT } from '../../base/store/files.ts';
import { writeStored } from '../../base/store/record.ts';
import { bookkeep, collectWarnings, withWarnings } from '../../base/warnings.ts';
import { errorReport } from '../../wrapper/call/report.ts';
import { readConfig } from '../context.ts';
import { configOfJob } from './config.ts';
import type { Job, StoredResult, Turn } from './formats.ts';
import { openInbox } from './inbox.ts';
import { bareOutput, holdsWork, kindOf, type Output } from './kinds/index.ts';
import { markUnread } from './marks.ts';
import { recordProgress } from './progress.ts';
import { pruneOverCap } from './prune.ts';
import { settle, withQueue } from './queue.ts';
import type { Unmasked } from './secrets.ts';
import { readTurnToRun } from './steer.ts';
import { placeOf, readJob, readJobs, resultPath } from './store.ts';
import { type Submission, startDue } from './submit.ts';

/** Starts the turns whose time has come, of the submission that a waiter gives on stdin. */
export async function releaseJobs(): Promise<void> {
  const submission = (await json(process.stdin)) as Submission;
  await despiteFullDisk(() => withQueue(() => startDue(submission)));
}

/** Runs one turn of a job, stores its result, and frees its slot. Stdin gives what was masked in the turn's file. */
export async function superviseJob(id: string, signal: AbortSignal): Promise<void> {
  // The starter writes our pid into the record just after starting us, and holds the lock until it has.
  const mine = (job: Job) => (job.supervisor?.pid === process.pid ? job : undefined);
  const job = mine(readJob(id)) ?? (await withQueue(() => mine(readJob(id))));
  if (!job) return;

  const unmasked = (await json(process.stdin)) as Unmasked;
  const result = await collectWarnings(async () => withWarnings(await runTurn(job, unmasked, signal)));
  await despiteFullDisk(() => {
    // Whoever cancelled a turn knows that it has ended, but not what it had written by then.
    if (!signal.aborted || holdsWork(result.output)) markUnread(id, job.turn);
    writeStored(resultPath(id, job.turn), result);
  }, signal);
  // If the record names somebody else by now, an earlier try has settled it.
  const settleOnce = () => {
    const [current = job] = readJobs([id]);
    if (mine(current)) settle(current);
  };
  await despiteFullDisk(() => withQueue(settleOnce), signal);
  await bookkeep('prune the jobs', pruneOverCap);
}

/** We hold the only copy of a result or of an environment, so we wait for room, until the job is cancelled. */
async function despiteFullDisk(write: () => unknown, signal?: AbortSignal): Promise<void> {
  for (;;) {
    try {
      await write();
      return;
    } catch (error) {
      if (!hasCode(error, 'ENOSPC', 'EDQUOT')) throw error;
      await sleep(1000, undefined, { signal });
    }
  }
}

async function runTurn(job: Job, unmasked: Unmasked, signal: AbortSignal): Promise<StoredResult> {
  try {
    return { format: FORMAT, output: await runTask(job, await readTurnToRun(job, unmasked), signal) };
  } catch (error) {
    return { format: FORMAT, output: bareOutput(maskDeep(errorReport(explain(error)))), thrown: true };
  }
}

async function runTask(job: Job, turn: Turn, signal: AbortSignal): Promise<Output> {
  const { task, cwd, config: submitted, flags } = turn;
  process.chdir(cwd);
  const conversation = job.turn > 1 && !kindOf(task).nextTurn ? job.conversation_id : undefined;
  if (conversation === null)
    throw new UsageError(
      'the previous turn left no conversation to continue',
      'Start a new job, and restate the context.',
    );
  const config = configOfJob(submitted, await readConfig());
  const kind = kindOf(task);
  const progress = recordProgress(job);
  const inbox = task.kind === 'review' ? undefined : openInbox(job);
  const context = { ...progress, inbox, config, flags: flags ?? flagsOf(kind.options), signal };
  return kind.run(task, context, placeOf(job.job_id, job.turn, cwd), conversation).finally(progress.flush);
}
