import { existsSync, rmSync } from 'node:fs';
import { tryOr } from '../../base/errors.ts';
import { type Identity, isRunning } from '../../base/os/identity.ts';
import { listByAge } from '../../base/store/expiry.ts';
import { writePrivate } from '../../base/store/files.ts';
import { withLock } from '../../base/store/lock.ts';
import { leniently } from '../../base/store/record.ts';
import { bookkeep } from '../../base/warnings.ts';
import { inCodexSandbox } from '../../wrapper/vendors/codex/host.ts';
import { isActive, type Job } from './formats.ts';
import { lastTaken, turnsFrom } from './inbox.ts';
import { kindOf, type Output } from './kinds/index.ts';
import { markEnded } from './marks.ts';
import { dueJobs, isSame, waiterOf } from './order.ts';
import { jobPath, listJobIds, readJobs, readStoredResult, saveJob } from './store.ts';
import { dismiss, wake } from './waiter.ts';

/** An empty file for each queued or running job, so that scheduling never reads the ended ones. */
const ACTIVE = 'active';

/** Runs `change` under the one lock that all jobs share, with the active jobs in order. Then it tells the waiters. */
export function withQueue<T>(change: (active: Job[]) => T | Promise<T>): Promise<T> {
  return withLock(jobPath('queue'), async () => {
    for (const id of listJobIds(ACTIVE))
      if (!existsSync(jobPath(id, 'job.json'))) rmSync(jobPath(ACTIVE, id), { force: true });
    const before = readActive();
    const result = await change(settleDead(before));
    const after = readActive();
    const needed = waitersOf(after);
    for (const waiter of waitersOf(before)) if (!needed.some((one) => isSame(one, waiter))) dismiss(waiter);
    wakeDue(after);
    return result;
  });
}

/** Every look at the jobs settles dead ones and wakes waiters, as there is no daemon. It locks only for the first. */
export async function advance(): Promise<void> {
  const active = readActive();
  // From inside Codex's sandbox, the jobs' processes cannot be seen.
  if (active.length === 0 || inCodexSandbox()) return;
  if (active.every(livenessCheck())) wakeDue(active);
  else await bookkeep('advance the queue', () => withQueue(() => {}));
}

function wakeDue(active: Job[]): void {
  for (const waiter of distinct(dueJobs(active).map(waiterOf))) wake(waiter);
}

/** The waiters of the turns that have yet to start. */
export function waitersOf(active: Job[]): Identity[] {
  const ahead = ({ state, turn, turns }: Job) => turnsFrom(state === 'queued' ? turn : turn + 1, turns);
  return distinct(active.flatMap((job) => ahead(job).map((turn) => job.waiters?.[turn])));
}

const keyOf = ({ pid, started }: Identity) => `${pid} ${started}`;
const distinct = (waiters: (Identity | undefined)[]) => [
  ...new Map(waiters.flatMap((waiter) => (waiter ? [[keyOf(waiter), waiter]] : []))).values(),
];

export function enqueue(job: Job, active: Job[]): Job {
  writePrivate(jobPath(ACTIVE, job.job_id), '');
  const ticket = Math.max(0, ...active.map((other) => other.ticket)) + 1;
  const notStarted = { started_at: null, ended_at: null, ending: null, cancelling: false };
  return saveJob({ ...job, state: 'queued', ticket, ...notStarted });
}

/** Ends a job's turn with its stored result. If there is none, the job was cancelled or its process died. */
export function settle(job: Job): Job {
  const output = leniently(() => readStoredResult(job.job_id, job.turn))?.output;
  const {
    succeeded,
    goesOn,
    ending = null,
    conversationId = null,
  } = output ? kindOf(output).endingOf(output) : {};
  const bytes = listByAge(jobPath(job.job_id)).reduce((sum, { size }) => sum + size, 0);
  const next = {
    ...job,
    supervisor: null,
    cursor: job.cursor + 1,
    bytes,
    conversation_id: job.conversation_id ?? conversationId,
  };
  const following = lastTaken(job) + 1;
  const more = following <= job.turns;
  if ((succeeded || goesOn) && more && !job.cancelling)
    return saveJob({ ...next, state: 'queued', turn: following, started_at: null });

  const state = succeeded && !more ? 'done' : unfinishedState(job, output);
  const left = turnsFrom(job.state === 'queued' && job.turn > 1 ? job.turn : following, job.turns);
  if (left.length > 0) next.undelivered = [...(job.undelivered ?? []), ...left];
  const { job_id, repository } = job;
  // Whoever cancelled a job knows that it has ended. A mark that cannot be written must not keep a job from ending.
  if (repository && state !== 'cancelled') tryOr(() => markEnded(job_id, repository), undefined);
  const ended = saveJob({ ...next, state, ending, waiters: undefined, ended_at: new Date().toISOString() });
  rmSync(jobPath(ACTIVE, job.job_id), { force: true });
  return ended;
}

function unfinishedState({ cancelling }: Job, output: Output | undefined): Job['state'] {
  if (cancelling) return 'cancelled';
  return output ? 'failed' : 'lost';
}

export function readActive(): Job[] {
  return readJobs(listJobIds(ACTIVE))
    .filter(isActive)
    .sort((a, b) => a.ticket - b.ticket);
}

/** A job whose supervisor has died may go on to a turn whose waiter has died too. */
function settleDead(jobs: Job[], isAlive = livenessCheck()): Job[] {
  return jobs.flatMap((job) => (isAlive(job) ? job : settleDead([settle(job)].filter(isActive), isAlive)));
}

/** A running job lives by its supervisor, and a queued one by its waiter, which hundreds may share. */
function livenessCheck(): (job: Job) => boolean {
  const known = new Map<string, boolean>();
  return (job) => {
    const holder = job.state === 'running' ? job.supervisor : waiterOf(job);
    if (!holder) return false;
    if (!known.has(keyOf(holder))) known.set(keyOf(holder), isRunning(holder));
    return known.get(keyOf(holder)) === true;
  };
}
