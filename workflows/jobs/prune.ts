import { existsSync, rmSync } from 'node:fs';
import { isRunning } from '../../base/os/identity.ts';
import { type Cap, overCap } from '../../base/store/expiry.ts';
import { isActive, type Job } from './formats.ts';
import { clearMarks, unreadTurns } from './marks.ts';
import { withQueue } from './queue.ts';
import { groupPath, jobPath, listJobIds, readGroups, readJobs, resultPath } from './store.ts';

const CAP: Cap = { files: 2000, bytes: 250 << 20, days: 30 };

export interface Pruned {
  removed: string[];
  /** The results whose jobs were old enough, and stayed because nobody has read them. */
  unread: { job_id: string; turn: number }[];
}

/** Removes the jobs that ended before a moment. A job with an unread result goes only if `unread` says so. */
export async function pruneBefore(moment: Date, { unread }: { unread: boolean }): Promise<Pruned> {
  const old = listEnded().filter((job) => endedAt(job) <= moment.getTime());
  const kept = unread
    ? []
    : old.flatMap((job) => unreadTurns(job).map((turn) => ({ job_id: job.job_id, turn })));
  return { removed: await remove(unread ? old : old.filter(isRead)), unread: kept };
}

export async function pruneOverCap(): Promise<void> {
  const over = overCap(listEnded(), CAP, (job) => ({ size: job.bytes, mtimeMs: endedAt(job) })).filter(
    isRead,
  );
  if (over.length > 0 || listUnborn().length > 0) await remove(over);
}

const endedAt = ({ ended_at }: Job) => Date.parse(ended_at ?? '');
const isRead = (job: Job) => unreadTurns(job).length === 0;

/** Lists the jobs whose starter died before writing their record. The list is certain only under the lock. */
const listUnborn = () =>
  listJobIds().filter((id) => !existsSync(jobPath(id, 'job.json')) && !existsSync(resultPath(id, 1)));

/** Newest first. */
function listEnded(): Job[] {
  return readJobs(listJobIds())
    .filter((job) => !isActive(job))
    .sort((a, b) => endedAt(b) - endedAt(a));
}

/** A job may have been continued since it was listed, and a person may be in its conversation. */
function isUntouched({ job_id, cursor }: Job): boolean {
  const [now] = readJobs([job_id]);
  return now?.cursor === cursor && !(now.attached && isRunning(now.attached));
}

/** A group is removed whole or not at all, so that its result is never missing a target. */
function remove(jobs: Job[]): Promise<string[]> {
  return withQueue(() => {
    const doomed = new Set(jobs.filter(isUntouched).map(({ job_id }) => job_id));
    const groups = readGroups();
    const stays = ({ job_id }: { job_id: string }) => !doomed.has(job_id) && existsSync(jobPath(job_id));
    // Two groups can share a job, so one that stays can keep another.
    for (let size = -1; size !== doomed.size; ) {
      size = doomed.size;
      for (const { members } of groups)
        if (members.some(stays)) for (const { job_id } of members) doomed.delete(job_id);
    }
    for (const { group_id, members } of groups) if (!members.some(stays)) rmSync(groupPath(group_id));
    for (const id of [...doomed, ...listUnborn()]) rmSync(jobPath(id), { recursive: true, force: true });
    for (const job of jobs) if (doomed.has(job.job_id)) clearMarks(job);
    return [...doomed];
  });
}
