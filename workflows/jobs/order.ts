import type { Identity } from '../../base/os/identity.ts';
import type { Job, Waiter } from './formats.ts';
import { readGroups } from './store.ts';

/** The waiter of a queued job's next turn. Version 1 had none. */
export const waiterOf = ({ waiters, turn }: Job): Waiter | undefined => waiters?.[turn];

export const isSame = (one: Identity | undefined, other: Identity): boolean =>
  one?.pid === other.pid && one.started === other.started;

/** The queued jobs that may start now, in order. Each stays within its submitter's limit, and its group's. */
export function dueJobs(active: Job[]): Job[] {
  const running = active.filter(({ state }) => state === 'running');
  let busy = running.length;
  const hasSlot = (job: Job) => job.state === 'queued' && busy < (waiterOf(job)?.max_parallel ?? Infinity);
  if (!active.some(hasSlot)) return [];
  const rooms = readGroups().flatMap(({ members, max_parallel }) => {
    if (max_parallel === undefined) return [];
    const ids = new Set(members.map(({ job_id }) => job_id));
    return { ids, free: max_parallel - running.filter(({ job_id }) => ids.has(job_id)).length };
  });
  return active.filter((job) => {
    const own = rooms.filter(({ ids }) => ids.has(job.job_id));
    if (!hasSlot(job) || own.some(({ free }) => free <= 0)) return false;
    for (const room of own) room.free--;
    busy++;
    return true;
  });
}
