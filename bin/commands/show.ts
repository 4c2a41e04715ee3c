import { boundedPath } from '../../base/config/bounds.ts';
import { UsageError } from '../../base/errors.ts';
import { plural } from '../../base/text.ts';
import { failureReport } from '../../workflows/repair/report.ts';
import { nameRunLog } from '../../wrapper/call/make-report.ts';
import { judgeRun } from '../../wrapper/judge-run.ts';
import { latestRunLog, type RunLog, readRunLog } from '../../wrapper/state/run-logs.ts';
import { defineCommand } from '../cli/command.ts';
import { fields, joinPresent, paint, printResult, quote, table } from '../cli/output.ts';
import { BASES, renderReport } from '../render/failure-report.ts';

export const command = defineCommand({
  summary: 'Show why a run failed, with its errors and its last steps',
  example: 'show',
  positionals: {
    run_log: { type: 'string', describe: 'The run-log of a failed call (default: the latest)' },
  },
  options: {
    report: {
      type: 'boolean',
      describe: 'Print a Markdown bug report with private details removed. Nothing is sent',
    },
  },
  async run({ run_log, report, json }) {
    const path = run_log === undefined ? latestRunLog() : boundedPath(run_log, 'RUN_LOG', { orState: true });
    if (!path) throw new UsageError('there is no failed run to show', 'Only a failed call leaves a run-log.');
    const runLog = readRunLog(path);
    if (report) {
      const scrubbed = failureReport(runLog);
      const lines = renderReport(scrubbed);
      await printResult({ ...scrubbed, markdown: lines.join('\n') }, json, () => lines);
      return 0;
    }
    const { escalation } = await judgeRun(runLog.evidence, runLog.vendor_version);
    await printResult(runLog, json, () => render(runLog, path, escalation?.reason));
    return 0;
  },
});

function render(runLog: RunLog, path: string, analysis: string | null = null): string[] {
  const { evidence, decided_by: decided } = runLog;
  const section = (title: string, lines: string[]) =>
    lines.length > 0 ? ['', paint('bold', title), ...lines] : [];
  const quoted = (title: string, text: string | null) => section(title, text ? quote(text) : []);
  const steps = runLog.timeline.map(({ at_s, tool, state, target, error }) => [
    `  ${at_s.toFixed(1)}s`,
    tool,
    state,
    joinPresent([target, error], ': '),
  ]);
  const match = decided.text && `"${decided.text}" in ${decided.channel}`;
  const call = [evidence.vendor, runLog.vendor_version, runLog.model, runLog.sandbox, `in ${runLog.cwd}`];
  return [
    paint(['bold', 'red'], runLog.classification),
    ...fields({
      reason: runLog.reason,
      advice: nameRunLog(runLog.advice, path),
      'decided by': joinPresent([BASES[decided.basis], decided.rule_id, match]),
      call: joinPresent(call, ' '),
      ended: `${evidence.ended_at}, after ${runLog.elapsed_s.toFixed(1)} s and ${plural(runLog.attempts, 'attempt')}`,
      'vendor said': joinPresent([
        evidence.status && `status ${evidence.status}`,
        evidence.exit_code !== null && `exit ${evidence.exit_code}`,
        evidence.ended && `ended by ${evidence.ended}`,
      ]),
      'partial text': runLog.partial_answer_file,
      'run-log': path,
    }),
    ...quoted("The result's error", evidence.errors.result),
    ...quoted('stderr', evidence.errors.stderr),
    ...quoted('Lines on stdout that were not events', runLog.stray_output),
    ...quoted('What did not match the schema', runLog.schema_problems),
    ...quoted('Why the analyzer found no rule', analysis),
    ...section('Timeline of the last steps', table(steps)),
  ];
}
