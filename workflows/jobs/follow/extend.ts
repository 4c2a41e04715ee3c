import { readFileSync } from 'node:fs';
import { tryOr, UsageError } from '../../../base/errors.ts';
import { MAX_EXTRA_SECONDS } from '../../../base/extra-time.ts';
import { writePrivate } from '../../../base/store/files.ts';
import { withQueue } from '../queue/queue.ts';
import { isActive, type Job, jobRecords, readJob } from '../store/jobs.ts';
import { expandIds } from './status.ts';

const extraPath = ({ job_id, turn }: Job) => jobRecords.within(job_id, `extra-${turn}.txt`);

/** The seconds that have been added to the time limit of a job's current turn. */
export const readExtraSeconds = (job: Job): number =>
  Number(tryOr(() => readFileSync(extraPath(job), 'utf8'), '')) || 0;

/** Gives more time to the current turn of a job, or of each active job of a group. */
export async function extend(id: string, seconds: number) {
  const ids = expandIds([id]);
  return withQueue(() => {
    const jobs = ids.map(readJob).filter((job) => isActive(job) && !job.cancelling);
    if (jobs.length === 0)
      throw new UsageError(
        `${id} has ended, so it has no time limit to extend`,
        `Run it again with \`agy-dispatch job retry ${id}\`, or start it anew with a larger --timeout.`,
      );
    const room = MAX_EXTRA_SECONDS - Math.max(...jobs.map(readExtraSeconds));
    if (seconds > room)
      throw new UsageError(
        `a turn can be extended by ${MAX_EXTRA_SECONDS} s in all, of which ${room} s are left`,
        'Give fewer seconds.',
      );
    const extended = jobs.map((job) => {
      const extra_s = readExtraSeconds(job) + seconds;
      writePrivate(extraPath(job), String(extra_s));
      return { job_id: job.job_id, turn: job.turn, extra_s };
    });
    return { jobs: extended };
  });
}
