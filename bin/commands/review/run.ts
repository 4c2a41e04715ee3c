import type { ReviewRequest } from '../../../workflows/review/request.ts';
import type { Estimate } from '../../../workflows/review/result.ts';
import { estimateReview, review } from '../../../workflows/review/review.ts';
import { log } from '../../../wrapper/log.ts';
import { plural } from '../../../wrapper/text.ts';
import { runInBackground } from '../../cli/background.ts';
import { modelOptions } from '../../cli/call-options.ts';
import { background, defineCommand, json } from '../../cli/command.ts';
import { printResult } from '../../cli/output.ts';
import { showProgress } from '../../cli/progress.ts';
import { interruptible } from '../../cli/signals.ts';
import { leftOut, renderEstimate, renderMarkdown, renderReview } from '../../render/review.ts';

export const command = defineCommand({
  summary: 'Have several model families review a change',
  example: 'review --base main --focus "error handling"',
  options: {
    base: {
      type: 'string',
      describe: 'Review all since the merge-base with this (default: the default branch)',
    },
    range: { type: 'string', describe: 'Review the commits A..B' },
    plan: { type: 'string', describe: 'Review the plan in this file' },
    diff: { type: 'string', describe: 'Review the diff in this file' },
    cwd: { type: 'string', describe: 'The repository (default: here)' },
    legs: { type: 'string', describe: 'Such as agy,claude,codex or agy:MODEL (default: all installed)' },
    'min-legs': { type: 'number', describe: 'How many must count for a pass (default: all)' },
    facts: { type: 'string', describe: 'A file of what the reviewers should know' },
    decided: { type: 'string', describe: 'A file of what is settled' },
    focus: { type: 'string', describe: 'What to look at most' },
    continue: { type: 'boolean', describe: "Review again, with the last round's findings" },
    effort: modelOptions.effort,
    timeout: modelOptions.timeout,
    'dry-run': { type: 'boolean', describe: 'Show what would be sent, and spend nothing' },
    format: {
      type: 'string',
      choices: ['text', 'markdown'],
      describe: 'The form of the report (default: text)',
    },
    background,
    json,
  },
  async run({ legs, 'min-legs': minLegs, timeout, 'dry-run': dryRun, format, background, json, ...rest }) {
    const request: ReviewRequest = {
      ...rest,
      legs: legs?.split(',').map((name) => name.trim()),
      minLegs,
      timeoutSeconds: timeout,
    };
    if (dryRun) {
      await printResult(await estimateReview(request), json, renderEstimate);
      return 0;
    }
    if (background)
      return runInBackground({ kind: 'review', request, markdown: format === 'markdown' }, json);
    const result = await interruptible((signal) =>
      review(request, { signal, onEstimate: announce, onProgress: showProgress }),
    );
    await printResult(result, json, format === 'markdown' ? renderMarkdown : renderReview);
    return result.exit_code;
  },
});

function announce({ range, files, left_out, bytes, legs, calls }: Estimate): void {
  log(
    `reviewing ${range}: ${plural(files.length, 'file')}, ${plural(bytes, 'byte')}, ${plural(calls, 'call')} to ${legs.map(({ name }) => name).join(', ')}`,
  );
  if (left_out.length > 0) log(`left out: ${leftOut(left_out)}`);
}
