import { UsageError } from '../../../base/errors.ts';
import { currentFolder } from '../../../base/os/path.ts';
import { endLine, printable } from '../../../base/text.ts';
import { groupResult, type JobResult, jobResult, pageOf } from '../../../workflows/jobs/follow/results.ts';
import { latestJobId } from '../../../workflows/jobs/follow/status.ts';
import type { Output, OutputOf, WorkOf } from '../../../workflows/jobs/operations/index.ts';
import { resultOptions, shownId } from '../../../workflows/jobs/options.ts';
import { isGroupId, wholeId } from '../../../workflows/jobs/store/jobs.ts';
import { type ReviewRequest, reviewOptions } from '../../../workflows/review/options.ts';
import { answerScreen, failureScreen } from '../../cli/call-screen.ts';
import { defineCommand } from '../../cli/command.ts';
import {
  isPersonLooking,
  log,
  paint,
  print,
  printError,
  printJson,
  printResult,
  tell,
  write,
} from '../../cli/output.ts';
import { renderDelegation } from '../../render/delegation.ts';
import { showDelegation } from '../../render/delegation-screen.ts';
import { renderReview } from '../../render/review.ts';
import { showReview } from '../../render/review-screen.ts';
import { logFailure } from '../call.ts';

type Format = ReviewRequest['format'];

export const command = defineCommand({
  summary: "Print a job's result, and exit with its exit code",
  example: 'job result job-1a2b3c4d5e6f --page 2',
  positionals: { id: shownId },
  options: {
    ...resultOptions,
    format: {
      ...reviewOptions.format,
      describe: "The format of a review's report (default: the one that the job was started with)",
    },
  },
  async run({ id: given = latestJobId(currentFolder()), page, turn, format, json }) {
    const id = wholeId(given);
    if (isGroupId(id)) {
      if (page !== undefined || turn !== undefined)
        throw new UsageError('a group has no pages or turns', 'Give the id of one of its jobs.');
      return printGroup(id, format, json);
    }
    const result = await jobResult(id, turn);
    const { report, thrown, answer } = result;
    const whole = stdoutOf(result, format);
    const paged = page === undefined || whole === null ? undefined : pageOf(whole, page);
    let isPrinted = true;
    if (json) isPrinted = await printJson({ ...report, ...paged });
    // A page is written as it is, so that the pages join to the whole.
    else if (paged) isPrinted = await write(paged.answer);
    else if (whole !== null) isPrinted = await print(shownOf(result, format) ?? whole);
    if (isPrinted && paged?.page === paged?.pages) await result.markRead();

    if (paged && !json) log(`page ${paged.page} of ${paged.pages}`);
    if (thrown) printError(report.reason, report.advice);
    else if (whole === null && answer === undefined) {
      if (isPersonLooking(process.stderr)) tell(failureScreen(report));
      else logFailure(report);
    } else if (result.output.kind === 'call' && isPersonLooking(process.stderr))
      tell(['', ...answerScreen(result.output.report)]);
    return report.exit_code;
  },
});

/** What each kind of operation prints in the foreground. */
const STDOUT: {
  [Name in Output['kind']]: (
    result: JobResult & { output: OutputOf<Name>; work: WorkOf<Name> },
    format: Format,
  ) => string | null;
} = {
  call: ({ answer = null, answerIn }) => (answerIn === 'output-file' ? null : answer),
  review: ({ output, work }, format) => renderReview(output.report, format ?? work.request.format).join('\n'),
  delegate: ({ output }) => renderDelegation(output.report).join('\n'),
};

const stdoutOf = (result: JobResult, format: Format) => STDOUT[result.output.kind](result as never, format);

/** What a review or a task shows to a person in the foreground. Pages are always cut from the plain text. */
function shownOf({ output, work }: JobResult, format: Format): string | undefined {
  if (!isPersonLooking()) return undefined;
  if (output.kind === 'delegate') return showDelegation(output.report).join('\n');
  if (output.kind !== 'review' || work.kind !== 'review') return undefined;
  return showReview(output.report, { ...work.request, format: format ?? work.request.format }).join('\n');
}

async function printGroup(id: string, format: Format, json: boolean | undefined): Promise<number> {
  const { results, report } = await groupResult(id);
  const isPrinted = await printResult(report, json, () =>
    results.map((result) => {
      const { name, state, report } = result;
      const failure = isPersonLooking()
        ? failureScreen(report, undefined, process.stdout).join('\n')
        : `${report.reason}. ${report.advice}`;
      const text = shownOf(result, format) ?? stdoutOf(result, format) ?? failure;
      return `${paint('bold', `== ${printable(name)}: ${state}`)}\n${endLine(text)}`;
    }),
  );
  if (isPrinted) for (const result of results) await result.markRead();
  return report.exit_code;
}
