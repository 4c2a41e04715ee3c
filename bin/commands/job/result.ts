import { groupResult, type JobResult, jobResult, pageOf } from '../../../workflows/jobs/results.ts';
import { isGroupId } from '../../../workflows/jobs/store.ts';
import { UsageError } from '../../../wrapper/errors.ts';
import { log } from '../../../wrapper/log.ts';
import { endLine, printable } from '../../../wrapper/text.ts';
import { defineCommand, json } from '../../cli/command.ts';
import { print, printJson, printResult } from '../../cli/output.ts';
import { logFailure } from '../../cli/run-call.ts';
import { write } from '../../cli/stdout.ts';
import { renderDelegation } from '../../render/delegation.ts';
import { idOrGroupArgument } from '../../render/job.ts';
import { renderMarkdown, renderReview } from '../../render/review.ts';

export const command = defineCommand({
  summary: 'Print what the foreground command would have, with its exit code',
  example: 'job result job-1a2b3c4d5e6f --page 2',
  positionals: idOrGroupArgument,
  options: {
    page: { type: 'number', describe: 'Only this page of about 8 KB, from 1' },
    turn: { type: 'number', describe: 'An earlier turn, from 1 (default: the latest)' },
    json,
  },
  async run({ id, page, turn, json }) {
    if (isGroupId(id)) {
      if (page !== undefined || turn !== undefined)
        throw new UsageError('a group has no pages or turns', 'Give the id of one of its jobs.');
      return printGroup(id, json);
    }
    const result = await jobResult(id, turn);
    const { output } = result;
    const whole = stdoutOf(result);
    const paged = page === undefined || whole === null ? undefined : pageOf(whole, page);
    if (json) await printJson({ ...output.report, ...paged });
    // A page is written as it is, so that the pages join to the whole.
    else if (paged) await write(paged.answer);
    else if (whole !== null) await print(whole);

    if (paged && !json) log(`page ${paged.page} of ${paged.pages}`);
    if (output.kind === 'call' && output.answer === null) logFailure(output.report);
    return output.report.exit_code;
  },
});

function stdoutOf({ task, output, inFile }: JobResult): string | null {
  if (output.kind === 'review')
    return (task.kind === 'review' && task.markdown ? renderMarkdown : renderReview)(output.report).join(
      '\n',
    );
  if (output.kind === 'delegate') return renderDelegation(output.report).join('\n');
  return inFile ? null : output.answer;
}

async function printGroup(id: string, json: boolean | undefined): Promise<number> {
  const { results, report } = await groupResult(id);
  await printResult(report, json, () =>
    results.map((result) => {
      const { reason, advice } = result.output.report;
      return `== ${printable(result.name)}: ${result.state}\n${endLine(stdoutOf(result) ?? `${reason}. ${advice}`)}`;
    }),
  );
  return report.exit_code;
}
