import { shellQuote } from '../../base/os/shell.ts';
import { clip, plural } from '../../base/text.ts';
import { CAUSES } from '../../classifier/causes.ts';
import type { Evidence } from '../../classifier/evidence.ts';
import { type Token, UNAVAILABLE_TOKENS } from '../../classifier/tokens.ts';
import type { Report } from '../../wrapper/call/report-schema.ts';
import type { Outcome } from '../../wrapper/dispatch.ts';
import { latestRunLog } from '../../wrapper/state/run-logs.ts';
import { capitalised, UNAVAILABLE_WORDS, widthOf, withoutAsides, wrap } from './output.ts';
import { detail, dim, dotted, duration, headline, nextSteps, shortPath, spent } from './screen.ts';
import { visibleLine } from './terminal.ts';

const WORDS: Record<Token, string> = {
  ok: 'answered',
  ...UNAVAILABLE_WORDS,
  'config-conflict': 'cannot run as it is set up',
  'vendor-error': 'failed',
  'token-limit': 'was sent more than it can take',
  'truncated-answer': 'gave an answer that was cut short',
  'schema-fail': 'answered in the wrong form',
  timeout: 'ran out of time',
  'extraction-error': 'ended without an answer',
  unknown: 'failed with an error that is not known yet',
};

/** A classification in plain words, which follow a vendor's name. */
export const failureWords = (classification: Token | null): string => WORDS[classification ?? 'vendor-error'];

/** What a person sees on stderr once a call has ended. `note` is advice that no warning has given yet. */
export function callScreen(
  { report, verdict, call, attempt }: Outcome,
  note: string,
  savedTo?: string,
): string[] {
  const { stderr } = process;
  if (verdict.cause === 'interrupted' && report.exit_code > 128)
    return headline('failed', dotted('Interrupted', costOf(report)), '', stderr);
  if (verdict.token !== 'ok')
    return failureScreen(
      { ...report, advice: note },
      attempt?.evidence.halt ? undefined : attempt?.evidence.errors,
    );

  const isTotal = call.conversation !== undefined && !attempt?.result?.usageIsOfRun;
  const doubt = note.replace(verdict.advice, '').trim();
  return [
    ...(doubt ? headline('look', withoutAsides(doubt), '', stderr) : []),
    ...answerScreen(report, isTotal),
    ...(savedTo ? detail(`The answer is in ${shortPath(savedTo)}`, 2, stderr) : []),
  ];
}

/** What follows an answer, in the foreground or from a job. */
export function answerScreen(report: Report, isTotal = false): string[] {
  const { stderr } = process;
  const { vendor, files_read, web_steps, usage } = report;
  const closing = dotted(
    vendor,
    duration(report.elapsed_s),
    files_read > 0 && `${plural(files_read, 'file')} read`,
    web_steps > 0 && plural(web_steps, 'web request'),
    spent(usage) + (isTotal && usage?.total_tokens ? ' in this conversation' : ''),
  );
  return [
    ...(report.reason.startsWith(CAUSES['errored-reads'].reason)
      ? headline('look', 'A read failed, so the answer may have missed a file.', '', stderr)
      : []),
    ...headline('good', closing, '', stderr),
  ];
}

const costOf = ({ elapsed_s, usage }: Partial<Report>) =>
  dotted(elapsed_s && duration(elapsed_s), spent(usage));

type Failure = Pick<Report, 'reason' | 'advice'> & Partial<Report>;

/** Our own words say all that there is to say about these, so the vendor's would only repeat them. */
const EXPLAINED: Token[] = [...UNAVAILABLE_TOKENS, 'timeout'];

/** The advice for an unknown failure says in prose what the screen gives as commands. */
const REPAIR_ADVICE = /^Run `agy-dispatch repair .*? `agy-dispatch show`\. ?/;

/** A failed call in plain words, with what to do next. Only a person may be shown the vendor's `errors`. */
export function failureScreen(
  report: Failure,
  errors?: Evidence['errors'],
  stream = process.stderr as NodeJS.WriteStream,
): string[] {
  const { classification, vendor, run_log, partial_answer_file: partial } = report;
  const isExplained = EXPLAINED.some((token) => token === classification);
  const said = errors && !isExplained ? errorLines(errors, stream) : [];
  const isUnknown = classification === 'unknown' && vendor;
  const title = isUnknown
    ? `${vendor} ${WORDS.unknown}${said.length > 0 ? ':' : ''}`
    : capitalised(report.reason);
  const advice = withoutAsides(report.advice.replace(REPAIR_ADVICE, ''));
  const names = (text: string) => advice.includes(text);
  // A job's failure may not be the latest.
  const which = run_log && run_log !== latestRunLog() ? ` ${shellQuote(run_log)}` : '';
  const note = dotted(vendor && !title.includes(vendor) && vendor, costOf(report));
  return [
    ...headline('failed', title, note, stream),
    ...said,
    // That file's path is wider than a screen, and `show` gives it.
    ...detail(advice.replace('partial_answer_file', 'a saved file'), 2, stream),
    ...nextSteps(
      [
        run_log && !names('agy-dispatch show')
          ? [`show${which}`, partial ? 'see the run, and where its text is saved' : 'see the run']
          : null,
        run_log && report.next_action === 'repair'
          ? [`repair${which}`, 'have a model learn this error']
          : null,
        classification === 'oauth-env' && !names('agy-dispatch doctor') && ['doctor', 'check the sign-in'],
      ],
      stream,
    ),
  ];
}

const MAX_ERROR_LINES = 8;

/** The vendor's best account of its error. It stands behind a bar, so that no line of it can pass for ours. */
function errorLines({ result, typed, stderr }: Evidence['errors'], stream: NodeJS.WriteStream): string[] {
  const fromFatal = stderr.slice(Math.max(0, stderr.search(/^(?:error|panic): /im)));
  const lines = (result || typed || fromFatal)
    .replace(/^(?:error: |[A-Z_]+ \(code \d+\): )+/i, '')
    .split('\n', 100)
    .flatMap((line) => wrap(visibleLine(line), 4, stream, false))
    .map((line) => clip(line, widthOf(stream) - 4));
  const shown = lines.length > MAX_ERROR_LINES ? [...lines.slice(0, MAX_ERROR_LINES - 1), '…'] : lines;
  return shown.map((line) => `  ${dim('│', stream)} ${line}`);
}
