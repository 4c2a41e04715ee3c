import { AdvisedError, ERROR_KINDS, UsageError } from '../../../base/errors.ts';
import { bookkeep, type Warning, warn } from '../../../base/warnings.ts';
import { makeVerdict } from '../../../classifier/verdict.ts';
import { errorReport, MAX_INLINE_BYTES, verdictReport } from '../../../wrapper/call/report.ts';
import type { Report } from '../../../wrapper/call/report-schema.ts';
import type { Reopened } from '../../operation.ts';
import { failureOutput, type Output, operationOf, type Work } from '../operations/index.ts';
import { advance } from '../queue/queue.ts';
import { isActive, type Job, readGroup, readJob } from '../store/jobs.ts';
import { markRead, markTold } from '../store/marks.ts';
import { answeredBy, placeOf, readStoredResult, readTurn, undeliveredWarnings } from '../store/turns.ts';
import { groupStatus, PENDING_EXIT } from './status.ts';

export interface JobResult extends Reopened<Output> {
  work: Work;
  /** What `--json` prints, apart from the warnings. */
  report: Output['report'];
  warnings: Warning[];
  /** The operation threw an error, which the report describes. */
  thrown?: boolean;
  /** Lets the job be pruned. It is called once the whole result, or its last page, has been passed on. */
  markRead(): Promise<unknown>;
}

/** What the foreground command would have given, for the latest turn or an earlier one. Its warnings are raised again. */
export async function jobResult(id: string, turn?: number): Promise<JobResult> {
  await advance();
  const result = await readResult(id, turn);
  for (const { code, message } of result.warnings) warn(code, message);
  return result;
}

/** The exit code is that of the first target that did not succeed, unless some have yet to end. */
export async function groupResult(id: string) {
  await advance();
  const { state, jobs, damaged } = groupStatus(readGroup(id));
  const results = [];
  for (const { name, job_id, state } of jobs)
    results.push({ name, job_id, state, ...(await readResult(job_id)) });
  for (const { name, warnings } of results)
    for (const { code, message } of warnings) warn(code, `${name}: ${message}`);
  const failure = results.map(({ report }) => report.exit_code).find(Boolean);
  const reports = results.map(({ name, job_id, state, report, warnings }) => ({
    name,
    job_id,
    state,
    ...report,
    warnings,
  }));
  const endedExit = failure ?? (damaged.length > 0 ? ERROR_KINDS.usage.exitCode : 0);
  const exit_code = isActive({ state }) ? PENDING_EXIT : endedExit;
  return { results, report: { group_id: id, state, exit_code, jobs: reports, damaged } };
}

async function readResult(id: string, asked?: number): Promise<JobResult> {
  const job = readJob(id);
  const turn = answeredBy(id, asked ?? (isActive(job) ? job.turns : job.turn));
  const { work, cwd } = readTurn(id, turn);
  const { errorKeys, reopen } = operationOf(work);
  const stored = readStoredResult(id, turn);
  const { output, thrown, warnings = [] } = stored ?? { output: failureOutput(explainAbsence(job, turn)) };
  const opened = (await reopen?.(output, { work, ...placeOf(id, turn, cwd) })) ?? { output };
  const hasEnded = !isActive(job) || turn < job.turn;
  if (!isActive(job) && turn >= job.turn) await bookkeep('mark the job as heard of', () => markTold(job));
  return {
    ...opened,
    work,
    report: { ...errorKeys, ...opened.output.report },
    thrown,
    warnings: [...warnings, ...undeliveredWarnings(job)],
    markRead: async () => hasEnded && bookkeep('mark the result as read', () => markRead(job, turn)),
  };
}

function explainAbsence(job: Job, turn: number): Report {
  const { job_id: id, state, conversation_id } = job;
  if (isActive(job) && turn >= job.turn) {
    const advice = `Wait for it with \`agy-dispatch job wait ${id}\`.`;
    return errorReport(new AdvisedError('pending', `the job is still ${state}`, advice));
  }
  const cause = state === 'lost' && turn === job.turn ? 'job-lost' : 'job-cancelled';
  const report = verdictReport(makeVerdict({ cause, basis: 'wrapper' }, '', null), { conversation_id });
  const retry = `Run it again with \`agy-dispatch job retry ${id}\`.`;
  if (cause === 'job-lost' && job.started_at === null)
    return {
      ...report,
      reason: `turn ${turn} never started, because the process that held its environment is gone, as after a restart or an upgrade`,
      advice: `Nothing was spent on it, and its request is kept. ${retry}`,
    };
  if (cause === 'job-lost')
    return { ...report, advice: `${retry} If it could write, check what it changed first.` };
  if (!job.undelivered?.includes(turn)) return report;
  return {
    ...report,
    reason: `the job ended before turn ${turn} was delivered`,
    advice: 'If it still applies, send it again with `agy-dispatch job continue`.',
  };
}

/** One page of a long text, numbered from 1. Pages end between characters, and join to the whole. */
export function pageOf(text: string, page: number): { answer: string; page: number; pages: number } {
  const bytes = Buffer.from(text);
  const pages = countPages(bytes.length, MAX_INLINE_BYTES, page);
  const boundary = (offset: number): number =>
    ((bytes[offset] ?? 0) & 0xc0) === 0x80 ? boundary(offset - 1) : offset;
  const start = boundary((page - 1) * MAX_INLINE_BYTES);
  const end = boundary(page * MAX_INLINE_BYTES);
  return { answer: bytes.toString('utf8', start, end), page, pages };
}

/** Says how many pages there are, and refuses a wanted page that lies beyond them. */
export function countPages(total: number, pageSize: number, wanted: number): number {
  const pages = Math.max(1, Math.ceil(total / pageSize));
  if (wanted > pages) throw new UsageError(`there is no page ${wanted}`, `Give a page from 1 to ${pages}.`);
  return pages;
}
