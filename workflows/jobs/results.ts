import { existsSync } from 'node:fs';
import { USAGE_EXIT } from '../../classifier/tokens.ts';
import { makeVerdict } from '../../classifier/verdict.ts';
import { errorReport, MAX_INLINE_BYTES, verdictReport } from '../../wrapper/call/make-report.ts';
import { UsageError } from '../../wrapper/errors.ts';
import { bookkeep } from '../../wrapper/log.ts';
import { wentToOutput } from '../../wrapper/output-file.ts';
import { writePrivate } from '../../wrapper/state/files.ts';
import { isActive, type Job, type Output, type Task } from './formats.ts';
import { advance } from './queue.ts';
import { groupStatus, PENDING_EXIT } from './status.ts';
import { jobPath, readGroup, readJob, readOutput, readTurn } from './store.ts';

export interface JobResult {
  task: Task;
  output: Output;
  /** `--output` took the answer. */
  inFile?: boolean;
}

/** What the foreground command would have given, for the latest turn or an earlier one. */
export async function jobResult(id: string, turn?: number): Promise<JobResult> {
  await advance();
  return readResult(id, turn);
}

async function readResult(id: string, turn?: number): Promise<JobResult> {
  const job = readJob(id);
  const wanted = turn ?? (isActive(job) ? job.turns : job.turn);
  const { task, cwd } = readTurn(id, wanted);
  const output = readOutput(id, wanted) ?? {
    kind: 'call',
    report: explainAbsence(job, wanted),
    answer: null,
  };
  if (output.kind !== 'call' || output.answer === null || output.report.answer !== null)
    return { task, output };
  if (task.kind === 'call' && wentToOutput(output.report, task.request.output, cwd))
    return { task, output, inFile: true };

  // The call's own answer file is pruned much sooner than a job is.
  const { answer } = output;
  const path = jobPath(id, `answer-${wanted}.txt`);
  const answer_file = existsSync(path)
    ? path
    : await bookkeep('write the answer', () => writePrivate(path, answer));
  return {
    task,
    output: { ...output, report: { ...output.report, answer_file, answer: answer_file ? null : answer } },
  };
}

function explainAbsence(job: Job, turn: number) {
  if (!isActive(job) || turn < job.turn) {
    const cause = job.state === 'lost' && turn === job.turn ? 'job-lost' : 'job-cancelled';
    return verdictReport(makeVerdict({ cause, basis: 'wrapper' }, '', null), {
      conversation_id: job.conversation_id,
    });
  }
  const pending = errorReport(
    new UsageError(
      `the job is still ${job.state}`,
      `Wait for it with \`agy-dispatch job wait ${job.job_id}\`.`,
    ),
  );
  return { ...pending, exit_code: PENDING_EXIT, next_action: 'retry-later' as const };
}

/** The exit code is that of the first target that did not succeed, unless some have yet to end. */
export async function groupResult(id: string) {
  await advance();
  const { state, jobs, damaged } = groupStatus(readGroup(id));
  const results = [];
  for (const { name, job_id, state } of jobs)
    results.push({ name, job_id, state, ...(await readResult(job_id)) });
  const failure = results.map(({ output }) => output.report.exit_code).find(Boolean);
  const reports = results.map(({ name, job_id, state, output }) => ({
    name,
    job_id,
    state,
    ...output.report,
  }));
  return {
    results,
    report: {
      group_id: id,
      state,
      exit_code: isActive({ state }) ? PENDING_EXIT : (failure ?? (damaged.length > 0 ? USAGE_EXIT : 0)),
      jobs: reports,
      damaged,
    },
  };
}

/** One page of a long text, numbered from 1. Pages end between characters, and join to the whole. */
export function pageOf(text: string, page: number): { answer: string; page: number; pages: number } {
  const bytes = Buffer.from(text);
  const pages = Math.max(1, Math.ceil(bytes.length / MAX_INLINE_BYTES));
  if (!Number.isInteger(page) || page < 1 || page > pages)
    throw new UsageError(`there is no page ${page}`, `Give one from 1 to ${pages}.`);
  const boundary = (offset: number): number =>
    ((bytes[offset] ?? 0) & 0xc0) === 0x80 ? boundary(offset - 1) : offset;
  return {
    answer: bytes.toString(
      'utf8',
      boundary((page - 1) * MAX_INLINE_BYTES),
      boundary(page * MAX_INLINE_BYTES),
    ),
    page,
    pages,
  };
}
