import { UsageError } from '../../base/errors.ts';
import { portable } from '../../base/options.ts';
import { newId } from '../../base/store/files.ts';
import { bookkeep, withWarnings } from '../../base/warnings.ts';
import { makeCall } from '../../workflows/call/call.ts';
import type { CallInput } from '../../workflows/call/options.ts';
import { wentToOutput } from '../../workflows/call/output-file.ts';
import { type Context, withConfig } from '../../workflows/context.ts';
import { background } from '../../workflows/jobs/options.ts';
import { compactDigest } from '../../wrapper/call/read-audit.ts';
import type { Report } from '../../wrapper/call/report-schema.ts';
import type { Outcome } from '../../wrapper/dispatch.ts';
import { removeStaleReadAudit, writeAnswer } from '../../wrapper/state/logs.ts';
import { installAgents } from '../../wrapper/vendors/agy/agents.ts';
import { type CallValues, callFlags, callPositionals, readInput } from '../cli/call-input.ts';
import { defineCommand } from '../cli/command.ts';
import { isPersonLooking, log, print, printJson, tell } from '../cli/output.ts';
import { catchSignals } from '../cli/signals.ts';

export const askCommand = defineCommand({
  summary: 'Ask a question; the agent can read files but not change them',
  example: 'ask "Where is the retry logic?"',
  positionals: callPositionals,
  // Skills approve `ask` in advance, so none of its flags may change a user's files or run a command.
  options: {
    ...portable(callFlags),
    sandbox: {
      type: 'string',
      choices: ['read-only'],
      group: 'rare',
      describe: 'What the agent may do; `ask` is always read-only',
    },
    schema: {
      type: 'string',
      group: 'output',
      value: 'FILE',
      describe: 'A JSON Schema file that the answer must match',
    },
    background,
  },
  before: clearStaleAudit,
  async run({ background, ...values }, caller) {
    const context = await withConfig(caller, { cache: true });
    const request = await readInput(values, context, { alwaysPiped: true });
    if (request.schema && 'module' in request.schema)
      throw new UsageError(
        'ask does not load a schema module, because that would run code',
        'Give --schema a JSON Schema file, or use `call`.',
      );
    if (!background) return runCall(request, context, values);
    const { runInBackground } = await import('../cli/background.ts');
    return runInBackground({ kind: 'call', request }, context, values.json);
  },
});

export const callCommand = defineCommand({
  summary: 'Send a request; with --sandbox, the agent may change files',
  example: 'call --sandbox workspace-write --prompt "Fix the typos"',
  positionals: callPositionals,
  options: {
    ...callFlags,
    setupAgents: {
      type: 'boolean',
      group: 'rare',
      describe: "Only write the agent files that limit agy's tools; make no call",
    },
  },
  before: clearStaleAudit,
  async run({ setupAgents, ...values }, caller) {
    if (!setupAgents) {
      const context = await withConfig({ ...caller, mayWrite: true }, { cache: true });
      return runCall(await readInput(values, context), context, values);
    }
    if ((values.text ?? values.prompt ?? values.promptFile) !== undefined)
      throw new UsageError(
        '--setup-agents makes no call, so it takes no prompt',
        'Run `agy-dispatch --setup-agents` first, then make the call.',
      );
    return { agents: installAgents() };
  },
  render: ({ agents }) => agents,
});

/** With the time and the label in front, the line stays within 4 KB. */
const MAX_DIGEST_BYTES = 3900;

/** Makes the call for `call` and `ask`, then prints the answer and the lines that callers parse. */
async function runCall(
  input: CallInput,
  context: Context,
  values: Pick<CallValues, 'json' | 'debug'>,
): Promise<number> {
  const interruption = catchSignals();
  const { signal } = interruption;
  const outcome = await makeCall(input, { ...context, ...(values.debug && (await echoVendor())), signal });
  const { answer } = outcome;

  const report = {
    ...outcome.report,
    exit_code: (answer === null && interruption.exitCode) || outcome.report.exit_code,
  };
  const isSaved = wentToOutput(report, input.output);
  const shown = values.json ? await printJson(report) : answer === null || isSaved || (await print(answer));
  if (!shown && answer !== null) {
    const saved =
      report.answer_file ??
      (await bookkeep('save the answer', () => writeAnswer(outcome.call.vendor, `${newId()}.txt`, answer)));
    if (saved) log(`writing to stdout failed, so the answer is in ${saved}`);
  }
  // What a warning has said already is not said twice.
  const note = withWarnings({}).warnings.reduce(
    (rest, { message }) => rest.replace(` ${message}`, ''),
    report.advice,
  );
  if (isPersonLooking(process.stderr)) {
    const { callScreen } = await import('../cli/call-screen.ts');
    const gap = answer !== null && !isSaved && process.stdout.isTTY ? [''] : [];
    tell([...gap, ...callScreen({ ...outcome, report }, note, isSaved ? input.output : undefined)]);
  } else logEnding({ ...outcome, report }, note, values.json);
  return report.exit_code;
}

/** A leader reads our stderr, so a vendor's own lines go there only on request. */
async function echoVendor(): Promise<Pick<Context, 'onFact' | 'onStderr'>> {
  const { visibleLine } = await import('../cli/terminal.ts');
  const echo = (line: string) => tell([`vendor| ${visibleLine(line)}`]);
  return {
    onStderr: echo,
    onFact: (fact) => fact.type === 'failure' && fact.resultError && echo(fact.resultError),
  };
}

export function clearStaleAudit() {
  return bookkeep('remove the stale read audit', removeStaleReadAudit);
}

/** These come after the answer, so the last line that looks like a summary is ours, whatever the answer holds. */
function logEnding({ report, verdict, digest, call, attempt }: Outcome, note: string, json = false): void {
  const wrapper = `[wrapper] ${call.vendor.label}`;
  if (verdict.cause === 'errored-reads' && attempt) {
    const { erroredTools, evidence, exitCode } = attempt;
    log(
      `${wrapper} admitted-with-errored-steps n=${erroredTools.length} tools=${JSON.stringify(erroredTools)} status='${evidence.status?.replace(/\W/g, '')}' rc=${exitCode}`,
    );
  }
  if (verdict.token === 'ok' && note !== verdict.advice) log(`note: ${note}`);
  if (!json) log(`${wrapper} read-audit ${compactDigest(digest, MAX_DIGEST_BYTES)}`);
  if (report.read_audit_file) log(`read-audit-file: ${report.read_audit_file}`);
  log(
    `${wrapper} ${report.classification} exit=${report.exit_code} vendor=${report.vendor_exit_code ?? -1} elapsed=${report.elapsed_s.toFixed(1)}s`,
  );
  if (verdict.token !== 'ok') logFailure(report);
}

type Failure = Pick<Report, 'reason' | 'advice'> & Partial<Pick<Report, 'run_log' | 'partial_answer_file'>>;

export function logFailure({ run_log, partial_answer_file, reason, advice }: Failure): void {
  if (run_log) log(`run-log: ${run_log}`);
  if (partial_answer_file) log(`partial-answer-file: ${partial_answer_file}`);
  log(`advice: ${reason}. ${advice}`);
}
