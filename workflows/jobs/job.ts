import { explain } from '../../base/errors.ts';
import { withExtraTime } from '../../base/extra-time.ts';
import { maskDeep } from '../../base/secrets/scrub.ts';
import { FORMAT, writePrivate } from '../../base/store/files.ts';
import { writeStored } from '../../base/store/record.ts';
import { bookkeep, collectWarnings, withWarnings } from '../../base/warnings.ts';
import { errorReport } from '../../wrapper/call/report.ts';
import type { Inbox, Message } from '../../wrapper/call/request.ts';
import { type Caller, withConfig } from '../context.ts';
import { readExtraSeconds } from './follow/extend.ts';
import { failureOutput, type Output, operationOf } from './operations/index.ts';
import { pruneExpired } from './queue/prune.ts';
import { despiteFullDisk, settle, withQueue } from './queue/queue.ts';
import { type Job, jobRecords, readJob, turnsFrom } from './store/jobs.ts';
import { recordProgress } from './store/progress.ts';
import { configOfJob, overlay, type Unmasked } from './store/remembered.ts';
import {
  aimAtJob,
  noteTaken,
  placeOf,
  readTurn,
  resultPath,
  type StoredResult,
  taskNotePath,
} from './store/turns.ts';

// A job is an operation in the background, and consists of turns. `submit/` admits a turn and stores it. `queue/`
// starts a supervisor for it when its time has come, and the supervisor runs this file. `follow/` reads what it left.

const INBOX_POLL_MS = 100;

type Supervisor = Pick<Caller, 'signal' | 'call'>;

/** Runs a job's current turn, stores its result, and frees its slot. `unmasked` is what the turn's file could not hold. */
export async function superviseJob(id: string, unmasked: Unmasked, supervisor: Supervisor): Promise<void> {
  const ifOurs = (job: Job) => (job.supervisor?.pid === process.pid ? job : undefined);
  // The starter writes our pid into the record just after starting us, and holds the lock until it has.
  const job = ifOurs(readJob(id)) ?? (await withQueue(() => ifOurs(readJob(id))));
  if (!job) return;

  const result = await collectWarnings(async () => withWarnings(await resultOf(job, unmasked, supervisor)));
  await despiteFullDisk(() => writeStored(resultPath(id, job.turn), result), supervisor.signal);

  function settleOnce(started: Job): void {
    const [current = started] = jobRecords.list([id]);
    // If the record names somebody else by now, an earlier try has settled it.
    if (ifOurs(current)) settle(current);
  }
  await despiteFullDisk(() => withQueue(() => settleOnce(job)), supervisor.signal);
  await bookkeep('prune the jobs', pruneExpired);
}

async function resultOf(job: Job, unmasked: Unmasked, supervisor: Supervisor): Promise<StoredResult> {
  try {
    return { format: FORMAT, output: await runTurn(job, unmasked, supervisor) };
  } catch (error) {
    return { format: FORMAT, output: failureOutput(maskDeep(errorReport(explain(error)))), thrown: true };
  }
}

async function runTurn(job: Job, unmasked: Unmasked, supervisor: Supervisor): Promise<Output> {
  const { job_id: id, turn } = job;
  const { work, cwd, flags, config: submitted } = overlay(readTurn(id, turn), unmasked);
  const operation = operationOf(work);
  const { flush, ...listeners } = recordProgress(job);
  const context = await withConfig({
    ...supervisor,
    ...listeners,
    cwd,
    flags,
    inbox: operation.messages && openInbox(job),
    // A job that is lost has no result to name its task.
    onTask: (taskId) => bookkeep('note the task', () => writePrivate(taskNotePath(id, turn), taskId)),
  });
  const config = configOfJob(submitted, context.config);
  const run = () => operation.run(aimAtJob(work, job), { ...context, config });
  const output = await withExtraTime(() => readExtraSeconds(job), run).finally(flush);
  return operation.keep?.(output, placeOf(id, turn, cwd)) ?? output;
}

/** Offers the running turn every later one, up to the last that was added with `--now`. */
export function openInbox({ job_id: id, turn }: Job): Inbox {
  let through = turn;

  function lastOffered(): number {
    const [current] = jobRecords.list([id]);
    return current?.urgent && !current.cancelling ? current.urgent : turn;
  }
  function messageOf(number: number): Message {
    const { request } = readTurn(id, number).work;
    return { number, text: 'prompt' in request ? request.prompt : '' };
  }
  return {
    waiting: () => turnsFrom(through + 1, lastOffered()).map(messageOf),
    watch(listener) {
      let heard = through;
      const timer = setInterval(() => {
        const last = lastOffered();
        if (last <= Math.max(heard, through)) return;
        heard = last;
        listener();
      }, INBOX_POLL_MS).unref();
      return () => clearInterval(timer);
    },
    take({ number }) {
      if (number <= through) return;
      through = number;
      noteTaken(id, turn, through);
    },
  };
}
