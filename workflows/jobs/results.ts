import { AdvisedError, ERROR_KINDS, UsageError } from '../../base/errors.ts';
import { bookkeep, type Warning, warn } from '../../base/warnings.ts';
import { makeVerdict } from '../../classifier/verdict.ts';
import { errorReport, MAX_INLINE_BYTES, verdictReport } from '../../wrapper/call/report.ts';
import type { Report } from '../../wrapper/call/report-schema.ts';
import { isActive, type Job, type StoredResult } from './formats.ts';
import { answeredBy, undeliveredWarnings } from './inbox.ts';
import { bareOutput, kindOf, type Output, type Task } from './kinds/index.ts';
import { clearMarks, markRead } from './marks.ts';
import { advance } from './queue.ts';
import { groupStatus, PENDING_EXIT } from './status.ts';
import { placeOf, readGroup, readJob, readStoredResult, readTurn } from './store.ts';

export interface JobResult extends Pick<StoredResult, 'output' | 'thrown'> {
  task: Task;
  /** What `--json` prints, apart from the warnings. */
  report: Output['report'];
  warnings: Warning[];
  /** A vendor's whole answer. `inFile` says that `--output` took it. */
  answer: string | null;
  inFile?: boolean;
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

async function readResult(id: string, turn?: number): Promise<JobResult> {
  const job = readJob(id);
  const wanted = answeredBy(id, turn ?? (isActive(job) ? job.turns : job.turn));
  const { task, cwd } = readTurn(id, wanted);
  const stored = readStoredResult(id, wanted);
  const { output, thrown, warnings = [] } = stored ?? { output: bareOutput(explainAbsence(job, wanted)) };
  const kind = kindOf(task);
  const opened = (await kind.reopen?.(output, task, placeOf(id, wanted, cwd))) ?? { output, answer: null };
  if (!isActive(job) && wanted >= job.turn) await bookkeep("clear the job's marks", () => clearMarks(job));
  const report = { ...kind.errorKeys, ...opened.output.report };
  return {
    ...opened,
    task,
    report,
    thrown,
    warnings: [...warnings, ...undeliveredWarnings(job)],
    markRead: async () => stored && bookkeep('mark the result as read', () => markRead(id, wanted)),
  };
}

function explainAbsence(job: Job, turn: number): Report {
  if (isActive(job) && turn >= job.turn) {
    const advice = `Wait for it with \`agy-dispatch job wait ${job.job_id}\`.`;
    return errorReport(new AdvisedError('pending', `the job is still ${job.state}`, advice));
  }
  const cause = job.state === 'lost' && turn === job.turn ? 'job-lost' : 'job-cancelled';
  const report = verdictReport(makeVerdict({ cause, basis: 'wrapper' }, '', null), {
    conversation_id: job.conversation_id,
  });
  const retry = `Run it again with \`agy-dispatch job retry ${job.job_id}\`.`;
  if (cause === 'job-lost' && job.started_at === null)
    return {
      ...report,
      reason: `turn ${turn} never started, because the process that held its environment is gone, as after a restart or an upgrade from version 1`,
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

/** One page of a long text, numbered from 1. Pages end between characters, and join to the whole. */
export function pageOf(text: string, page: number): { answer: string; page: number; pages: number } {
  const bytes = Buffer.from(text);
  const pages = Math.max(1, Math.ceil(bytes.length / MAX_INLINE_BYTES));
  if (!Number.isInteger(page) || page < 1 || page > pages)
    throw new UsageError(`there is no page ${page}`, `Give a page from 1 to ${pages}.`);
  const boundary = (offset: number): number =>
    ((bytes[offset] ?? 0) & 0xc0) === 0x80 ? boundary(offset - 1) : offset;
  const start = boundary((page - 1) * MAX_INLINE_BYTES);
  const end = boundary(page * MAX_INLINE_BYTES);
  return { answer: bytes.toString('utf8', start, end), page, pages };
}
