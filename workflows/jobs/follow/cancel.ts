import { signalProcess } from '../../../base/os/processes/identity.ts';
import { settle, withQueue } from '../queue/queue.ts';
import { isActive, readJob, saveJob } from '../store/jobs.ts';
import { expandIds, type GroupStatus, type JobStatus, statusOf, waitFor } from './status.ts';

const GRACE_SECONDS = 8;

/** Cancels a job or a group, and returns when nothing of it runs. What has ended already is left as it is. */
export async function cancel(id: string): Promise<JobStatus | GroupStatus> {
  await cancelJobs(expandIds([id]));
  return statusOf(id);
}

export async function cancelJobs(ids: string[]): Promise<void> {
  const supervisors = await withQueue(() => {
    const jobs = ids.map(readJob).filter(isActive);
    for (const job of jobs) {
      if (job.state === 'queued') settle({ ...job, cancelling: true });
      else saveJob({ ...job, cancelling: true });
    }
    return jobs.flatMap(({ supervisor }) => supervisor ?? []);
  });
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    for (const supervisor of supervisors) signalProcess(supervisor, signal);
    if (!(await waitFor(ids, { timeoutSeconds: GRACE_SECONDS })).timed_out) return;
  }
}
