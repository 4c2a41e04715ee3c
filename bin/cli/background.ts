import type { Context } from '../../workflows/context.ts';
import type { Work } from '../../workflows/jobs/operations/index.ts';
import { startJob } from '../../workflows/jobs/submit/start.ts';
import { log, printResult } from './output.ts';

/** Starts a job. stdout is its id alone, so that a script can take it. */
export async function runInBackground(work: Work, context: Context, json?: boolean): Promise<number> {
  const job = await startJob(work, context);
  await printResult(job, json, () => [job.job_id]);
  if (!json)
    log(
      `${job.reused ? 'an identical job is already' : 'the job is'} ${job.state}; next: agy-dispatch job wait ${job.job_id}`,
    );
  return 0;
}
