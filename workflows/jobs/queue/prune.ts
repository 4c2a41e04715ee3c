import { existsSync } from 'node:fs';
import { holdForJob } from '../../conversation/hold.ts';
import { groupRecords, isActive, isAttached, type Job, jobRecords, turnsFrom } from '../store/jobs.ts';
import { isUnread, markRead, markTold } from '../store/marks.ts';
import { resultPath } from '../store/turns.ts';
import { withQueue } from './queue.ts';

export interface Pruned {
  removed: string[];
  /** The results whose jobs were old enough, and stayed because nobody has read them. */
  unread: { job_id: string; turn: number }[];
}

/** Removes the jobs that ended before a moment. A job with an unread result goes only if `unread` says so. */
export async function pruneBefore(moment: Date, { unread }: { unread: boolean }): Promise<Pruned> {
  const endedAt = ({ ended_at }: Job) => Date.parse(ended_at ?? '');
  const old = jobRecords
    .list()
    .filter((job) => !isActive(job) && endedAt(job) <= moment.getTime())
    .sort((a, b) => endedAt(b) - endedAt(a));
  if (unread) return { removed: await remove(old), unread: [] };
  const kept = old.flatMap((job) => unreadTurns(job).map((turn) => ({ job_id: job.job_id, turn })));
  return { removed: await remove(old.filter(isRead)), unread: kept };
}

export async function pruneExpired(): Promise<void> {
  const expired = jobRecords.list(jobRecords.expired()).filter((job) => !isActive(job) && isRead(job));
  if (expired.length > 0 || listUnborn().length > 0) await remove(expired);
}

const unreadTurns = (job: Job) => turnsFrom(1, job.turns).filter((turn) => isUnread(job, turn));
const isRead = (job: Job) => unreadTurns(job).length === 0;

/** Lists the jobs whose starter died before writing their record. The list is certain only under the lock. */
const listUnborn = () =>
  jobRecords.ids().filter((id) => !existsSync(jobRecords.path(id)) && !existsSync(resultPath(id, 1)));

/** A group is removed whole or not at all, so that its result is never missing a target. */
function remove(jobs: Job[]): Promise<string[]> {
  return withQueue(() => {
    const doomed = new Map(jobs.filter(isUntouched).map((job) => [job.job_id, job]));
    const groups = groupRecords.list();
    const stays = ({ job_id }: { job_id: string }) =>
      !doomed.has(job_id) && existsSync(jobRecords.within(job_id));
    // Two groups can share a job, so one that stays can keep another.
    for (let size = -1; size !== doomed.size; ) {
      size = doomed.size;
      for (const { members } of groups)
        if (members.some(stays)) for (const { job_id } of members) doomed.delete(job_id);
    }
    for (const { group_id, members } of groups) if (!members.some(stays)) groupRecords.remove(group_id);
    for (const job of doomed.values()) removeJob(job);
    for (const id of listUnborn()) jobRecords.remove(id);
    return [...doomed.keys()];
  });
}

/** A job may have been continued since it was listed, and a person may be in its conversation. */
function isUntouched({ job_id, cursor }: Job): boolean {
  const [now] = jobRecords.list([job_id]);
  return now?.cursor === cursor && !isAttached(now);
}

function removeJob(job: Job): void {
  for (const turn of unreadTurns(job)) markRead(job, turn);
  markTold(job);
  if (job.attached && job.conversation_id) holdForJob(job.conversation_id, job.job_id, []);
  jobRecords.remove(job.job_id);
}
