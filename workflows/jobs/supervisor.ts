import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorReport } from '../../wrapper/call/make-report.ts';
import { explain, hasCode, UsageError } from '../../wrapper/errors.ts';
import { bookkeep } from '../../wrapper/log.ts';
import { FORMAT, writePrivate } from '../../wrapper/state/files.ts';
import { writeStored } from '../../wrapper/state/stored.ts';
import type { Job, Output } from './formats.ts';
import { recordProgress } from './progress.ts';
import { pruneOverCap } from './prune.ts';
import { settle, withQueue } from './queue.ts';
import { jobPath, readJob, readJobs, readTurn, resultPath } from './store.ts';
import { runTask } from './tasks.ts';

/** The life of a supervisor: run one turn, store its result, start whatever is next. */
export async function superviseJob(id: string, signal: AbortSignal): Promise<void> {
  // Our starter names us in the record a moment after we are born, and holds the lock until it has.
  const mine = (job: Job) => (job.supervisor?.pid === process.pid ? job : undefined);
  const job = mine(readJob(id)) ?? (await withQueue(() => mine(readJob(id))));
  if (!job) return;

  const output = await runTurn(job, signal).catch(
    (error): Output => ({ kind: 'call', report: errorReport(explain(error)), answer: null }),
  );
  const result = { format: FORMAT, output: await keepPartialAnswer(job, output) } as const;
  await despiteFullDisk(() => writeStored(resultPath(id, job.turn), result), signal);
  // If the record names somebody else by now, an earlier try has settled it.
  const settleOnce = (current = job) => mine(current) && settle(current);
  await despiteFullDisk(() => withQueue(() => settleOnce(readJobs([id])[0])), signal);
  await bookkeep('prune the jobs', pruneOverCap);
}

/** We hold the only copy of a result that was paid for, so we wait for room, until the job is cancelled. */
async function despiteFullDisk(write: () => unknown, signal: AbortSignal): Promise<void> {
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

async function runTurn(job: Job, signal: AbortSignal): Promise<Output> {
  const { task, cwd } = readTurn(job.job_id, job.turn);
  process.chdir(cwd);
  if (task.kind === 'call' && job.turn > 1) {
    if (!job.conversation_id)
      throw new UsageError(
        'the turn before left no conversation to continue',
        'Start a new job, and restate the context.',
      );
    task.request.conversation = job.conversation_id;
  }
  const progress = recordProgress(job);
  return runTask(task, { ...progress, signal }).finally(progress.flush);
}

/** The log folder is pruned much sooner than a job is. */
async function keepPartialAnswer({ job_id, turn }: Job, output: Output): Promise<Output> {
  if (output.kind !== 'call' || !output.report.partial_answer_file) return output;
  const original = output.report.partial_answer_file;
  const copy = await bookkeep('keep the partial answer', () =>
    writePrivate(jobPath(job_id, `partial-${turn}.txt`), readFileSync(original, 'utf8')),
  );
  return { ...output, report: { ...output.report, partial_answer_file: copy ?? original } };
}
