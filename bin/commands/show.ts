import { boundedPath } from '../../base/config/bounds.ts';
import { UsageError } from '../../base/errors.ts';
import { shellQuote } from '../../base/os/shell.ts';
import { codeSpan, plural } from '../../base/text.ts';
import { callOptions } from '../../workflows/call/options.ts';
import { BASES, type FailureReport, failureReport } from '../../workflows/repair/report.ts';
import { judgeRun } from '../../wrapper/call/judge.ts';
import { nameRunLog } from '../../wrapper/call/report.ts';
import { SANDBOXES } from '../../wrapper/call/request.ts';
import { classify } from '../../wrapper/classify.ts';
import type { RunLog } from '../../wrapper/state/run-log-schema.ts';
import { latestRunLog, readRunLog } from '../../wrapper/state/run-logs.ts';
import { defineCommand } from '../cli/command.ts';
import { fields, isPersonLooking, joinPresent, paint, printResult, quote, table } from '../cli/output.ts';
import { offer, outcome, place, remark } from '../render/adaptive.ts';
import { ageOf } from '../render/job.ts';

export const runLogPositional = {
  run_log: { type: 'string', describe: 'The run-log of a failed call (default: the latest)' },
} as const;

export function latestFailure(purpose: string): string {
  const path = latestRunLog();
  if (!path)
    throw new UsageError(`there is no failed run to ${purpose}`, 'Only a failed call leaves a run-log.');
  return path;
}

export const showCommand = defineCommand({
  summary: 'Show why a run failed, with its errors and its last steps',
  example: 'show',
  positionals: runLogPositional,
  options: {
    report: {
      type: 'boolean',
      describe: "Print a Markdown bug report, without the vendor's own words. Nothing is sent",
    },
  },
  async run({ run_log, report, json }) {
    const path =
      run_log === undefined ? latestFailure('show') : boundedPath(run_log, 'RUN_LOG', { orState: true });
    const runLog = readRunLog(path);
    if (report) {
      const facts = failureReport(runLog);
      const lines = renderReport(facts);
      await printResult({ ...facts, markdown: lines.join('\n') }, json, () => lines);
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
  const call = [
    evidence.vendor,
    runLog.vendor_version,
    runLog.model,
    runLog.sandbox,
    `in ${place(runLog.cwd)}`,
  ];
  const { classification, reason, advice } = runLog;
  const isPerson = isPersonLooking();
  // A person is offered `repair` as a command, and need not be told to run `show`.
  const isOpen = advice.includes('RUN_LOG');
  return [
    ...(isPerson
      ? [...outcome('failed', reason, classification), ...(isOpen ? [] : remark(advice)), '']
      : [classification]),
    ...fields({
      ...(!isPerson && { reason, advice: nameRunLog(advice, path) }),
      'decided by': joinPresent([BASES[decided.basis], decided.rule_id, match]),
      call: joinPresent(call, ' '),
      ended: `${isPerson ? `${ageOf(evidence.ended_at)} ago` : evidence.ended_at}, after ${runLog.elapsed_s.toFixed(1)} s and ${plural(runLog.attempts, 'attempt')}`,
      'vendor said': joinPresent([
        evidence.status && `status ${evidence.status}`,
        evidence.exit_code !== null && `exit ${evidence.exit_code}`,
        evidence.ended && `ended by ${evidence.ended}`,
      ]),
      'partial text': runLog.partial_answer_file && place(runLog.partial_answer_file),
      'run-log': place(path),
    }),
    ...quoted("The result's error", evidence.errors.result),
    ...quoted('stderr', evidence.errors.stderr),
    ...quoted('Lines on stdout that were not events', runLog.stray_output),
    ...quoted('What did not match the schema', runLog.schema_problems),
    ...quoted('Why the analyzer found no rule', analysis),
    ...section('Timeline of the last steps', table(steps)),
    ...offer(
      isOpen && [
        path === latestRunLog() ? 'repair' : `repair ${shellQuote(path)}`,
        'have a model learn this error',
      ],
    ),
  ];
}

/** Markdown for a bug report. */
function renderReport(report: FailureReport): string[] {
  const code = (text: string | null) => text && codeSpan(text);
  const facts = {
    'agy-dispatch': `${report.version}, on ${report.platform} with Node.js ${report.node}`,
    Vendor: joinPresent([code(report.vendor), code(report.vendor_version)], ' '),
    Model: code(report.model),
    Sandbox: code(report.sandbox),
    Reason: code(report.reason),
    'Decided by': BASES[report.decided_by.basis],
    'The vendor said': joinPresent([
      report.status && `status ${code(report.status)}`,
      report.vendor_exit_code !== null && `exit ${report.vendor_exit_code}`,
      report.http_status !== null && `HTTP ${report.http_status}`,
      report.kind && `an error type that means ${report.kind}`,
      report.ended && `ended by ${report.ended}`,
    ]),
    'Error text in': report.error_channels.join(', '),
    Run: `${report.elapsed_s.toFixed(1)} s, ${plural(report.attempts, 'attempt')}, ${plural(report.errored_steps, 'failed step')}`,
  };
  return [
    `## A call ended as ${codeSpan(report.classification)}`,
    '',
    ...Object.entries(facts).flatMap(([label, value]) => (value ? [`- **${label}:** ${value}`] : [])),
    '',
    "The vendor's own words are left out, because they may be private. `agy-dispatch show` prints them.",
  ];
}

export const classifyCommand = defineCommand({
  summary: 'Classify a run from its saved output, without making a call',
  example: 'classify run.ndjson --stderr run.stderr --exit-code 3',
  positionals: {
    file: {
      type: 'string',
      required: true,
      describe: "A file with the vendor's stdout, or a failed call's run-log",
    },
  },
  options: {
    stderr: { type: 'string', value: 'FILE', describe: "A file with the vendor's stderr" },
    exitCode: { type: 'integer', describe: "The vendor's exit code (default: 0)" },
    sandbox: {
      type: 'string',
      choices: SANDBOXES,
      describe: 'The sandbox whose limits the run had to keep (default: permissive)',
    },
    web: { type: 'boolean', describe: 'The run was a --web call' },
    vendor: {
      ...callOptions.vendor,
      group: undefined,
      describe: 'The vendor that produced the output (default: agy)',
    },
  },
  run({ file, stderr, json: _, ...saved }) {
    const stderrPath = stderr === undefined ? undefined : boundedPath(stderr, '--stderr');
    return classify({ ...saved, path: boundedPath(file, 'the file', { orState: true }), stderrPath });
  },
  render: ({ classification, reason, next_action, advice, rule_id }) => [
    `${classification}`,
    ...fields({ reason, 'next action': next_action, advice, rule: rule_id }),
  ],
});
