import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, tryOr } from '../../../base/errors.ts';
import { type Identity, isRunning } from '../../../base/os/processes/identity.ts';
import { dismissWaiter, wakeWaiter } from '../../../base/os/processes/waiter.ts';
import { leniently } from '../../../base/store/record.ts';
import { bookkeep } from '../../../base/warnings.ts';
import { inCodexSandbox } from '../../../wrapper/vendors/codex/host.ts';
import { endingOf, holdsWork } from '../operations/index.ts';
import {
  type Group,
  groupRecords,
  isActive,
  JOB_ID,
  type Job,
  jobRecords,
  saveJob,
  turnsFrom,
  waitersAhead,
} from '../store/jobs.ts';
import { jobsFolder, listActiveIds, markActive, markEnded, markUnread, markUntold } from '../store/marks.ts';
import { lastTaken, readStoredResult } from '../store/turns.ts';

/** Runs `change` under the one lock that all jobs share, with the active jobs in order. Then it tells the waiters. */
export function withQueue<T>(change: (active: Job[]) => T | Promise<T>): Promise<T> {
  return jobRecords.lock('queue', async () => {
    for (const id of listActiveIds()) if (JOB_ID.test(id) && !existsSync(jobRecords.path(id))) markEnded(id);
    const before = readActive();
    const result = await change(settleDead(before));
    const after = readActive();
    const needed = byKey(after.flatMap(waitersAhead));
    for (const [key, waiter] of byKey(before.flatMap(waitersAhead)))
      if (!needed.has(key)) dismissWaiter(waiter);
    wakeDue(after);
    return result;
  });
}

/** There is no daemon, so every look at the jobs settles dead ones and wakes waiters. It locks only for the first. */
export async function advance(): Promise<void> {
  const active = readActive();
  // From inside Codex's sandbox, the jobs' processes cannot be seen.
  if (active.length === 0 || inCodexSandbox()) return;
  if (active.every(livenessCheck())) wakeDue(active);
  else await bookkeep('advance the queue', () => withQueue(() => {}));
}

export function readActive(): Job[] {
  return jobRecords
    .list(listActiveIds())
    .filter(isActive)
    .sort((a, b) => a.ticket - b.ticket);
}

/** Puts a job at the end of the queue. */
export function enqueue(job: Job, active: Job[]): Job {
  markActive(job.job_id);
  const ticket = Math.max(0, ...active.map((other) => other.ticket)) + 1;
  const notStarted = { started_at: null, ended_at: null, ending: null, cancelling: false };
  return saveJob({ ...job, state: 'queued', ticket, ...notStarted });
}

/** The queued jobs that may start now, in order. Each stays within its submitter's limit, and its group's. */
export function dueJobs(active: Job[]): Job[] {
  const running = active.filter(({ state }) => state === 'running');
  let busy = running.length;
  const hasSlot = ({ state, waiters, turn }: Job) =>
    state === 'queued' && busy < (waiters[turn]?.max_parallel ?? 0);
  if (!active.some(hasSlot)) return [];
  const rooms = groupRecords.list().map((group) => roomOf(group, running));
  return active.filter((job) => {
    const own = rooms.filter(({ ids }) => ids.has(job.job_id));
    if (!hasSlot(job) || own.some(({ free }) => free <= 0)) return false;
    for (const room of own) room.free--;
    busy++;
    return true;
  });
}

function roomOf({ members, max_parallel = Infinity }: Group, running: Job[]) {
  const ids = new Set(members.map(({ job_id }) => job_id));
  return { ids, free: max_parallel - running.filter(({ job_id }) => ids.has(job_id)).length };
}

/** Ends a job's turn with its stored result. If there is none, the job was cancelled or its process died. */
export function settle(job: Job): Job {
  const { job_id: id, turn, cancelling } = job;
  const output = leniently(() => readStoredResult(id, turn))?.output;
  const { succeeded, goesOn, word = null, conversation = null } = output ? endingOf(output) : {};
  const conversation_id = job.conversation_id ?? conversation;
  const next = { ...job, supervisor: null, cursor: job.cursor + 1, conversation_id };
  // Whoever cancelled a turn knows that it has ended, but not what it had written by then.
  if (!cancelling || holdsWork(output)) tryMark(() => markUnread(job, turn));

  const following = lastTaken(id, turn) + 1;
  const hasMore = following <= job.turns;
  if ((succeeded || goesOn) && hasMore && !cancelling)
    return saveJob({ ...next, state: 'queued', turn: following, started_at: null });

  const unfinished = cancelling ? 'cancelled' : output ? 'failed' : 'lost';
  const state = succeeded && !hasMore ? 'done' : unfinished;
  const left = turnsFrom(job.state === 'queued' && turn > 1 ? turn : following, job.turns);
  if (left.length > 0) next.undelivered = [...(job.undelivered ?? []), ...left];
  if (state !== 'cancelled') tryMark(() => markUntold(job));
  const ending = state === 'cancelled' ? state : word;
  const ended = saveJob({ ...next, state, ending, waiters: {}, ended_at: new Date().toISOString() });
  markEnded(id);
  return ended;
}

/** A mark that cannot be written must not keep a job from ending. */
const tryMark = (write: () => void) => tryOr(write, undefined);

/** A job whose supervisor has died may go on to a turn whose waiter has died too. */
function settleDead(jobs: Job[], isAlive = livenessCheck()): Job[] {
  return jobs.flatMap((job) => (isAlive(job) ? job : settleDead([settle(job)].filter(isActive), isAlive)));
}

/** A running job lives by its supervisor, and a queued one by its waiter, which hundreds may share. */
function livenessCheck(): (job: Job) => boolean {
  const known = new Map<string, boolean>();
  return ({ state, supervisor, waiters, turn }) => {
    const holder = state === 'running' ? supervisor : waiters[turn];
    if (!holder) return false;
    if (!known.has(keyOf(holder))) known.set(keyOf(holder), isRunning(holder));
    return known.get(keyOf(holder)) === true;
  };
}

function wakeDue(active: Job[]): void {
  const due = byKey(dueJobs(active).flatMap(({ waiters, turn }) => waiters[turn] ?? []));
  for (const waiter of due.values()) wakeWaiter(waiter, jobsFolder());
}

const keyOf = ({ pid, started }: Identity) => `${pid} ${started}`;
const byKey = (processes: Identity[]) => new Map(processes.map((one) => [keyOf(one), one]));

/** For a process that holds the only copy of a result or of an environment. It waits for room, until it is cancelled. */
export async function despiteFullDisk(write: () => unknown, signal?: AbortSignal): Promise<void> {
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
