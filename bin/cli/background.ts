import type { Context } from '../../workflows/context.ts';
import type { Work } from '../../workflows/jobs/operations/index.ts';
import { startJob } from '../../workflows/jobs/submit/start.ts';
import type { Operation } from '../../workflows/operation.ts';
import { capitalised, isPersonLooking, log, printResult, tell } from './output.ts';
import { headline, nextSteps } from './screen.ts';
import { interruptible } from './signals.ts';

/** Runs an operation here, until it ends or a signal arrives, and gives its report. With `background`, it starts a job. */
export function perform<W extends Work, Report extends { exit_code: number }>(
  operation: Pick<Operation<W, { report: Report }>, 'run'>,
  work: NoInfer<W>,
  context: Context,
  { background, json }: { background?: boolean; json?: boolean },
): Promise<Report | number> {
  if (background) return runInBackground(work, context, json);
  return interruptible(async (signal) => (await operation.run(work, { ...context, signal })).report);
}

/** Starts a job. stdout is its id alone, so that a script can take it. */
export async function runInBackground(work: Work, context: Context, json?: boolean): Promise<number> {
  const job = await startJob(work, context);
  await printResult(job, json, () => [job.job_id]);
  const standing = `${job.reused ? 'an identical job is already' : 'the job is'} ${job.state}`;
  const { stderr } = process;
  if (isPersonLooking(stderr))
    tell([
      ...headline('good', capitalised(standing), '', stderr),
      ...nextSteps([[`job wait ${job.job_id}`, 'wait for its result']], stderr),
    ]);
  else if (!json) log(`${standing}; next: agy-dispatch job wait ${job.job_id}`);
  return 0;
}
