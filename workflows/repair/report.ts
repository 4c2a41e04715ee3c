import * as z from 'zod/mini';
import { VERSION } from '../../base/installation.ts';
import { scrub } from '../../base/secrets/scrub.ts';
import { clip, printable } from '../../base/text.ts';
import { BLANK, type Channel, errorChannels, normalize } from '../../classifier/channels.ts';
import { evidenceSchema } from '../../classifier/evidence.ts';
import { type RunLog, runLogSchema } from '../../wrapper/state/run-logs.ts';
import { anonymize } from './privacy/anonymize.ts';
import { blankEchoes, textsOf } from './privacy/echoes.ts';

const CHANNELS = ['result', 'typed', 'stderr'] as const;
const MAX_CHANNEL_CHARS = 4000;

/** Places where an error quotes a request, a reply or a file, besides those that the classifier blanks. */
const QUOTATIONS = [
  /([“«„]|(?<!\p{L})‘)(?:[^“”«»„‘’]|’(?=\p{L}))*/gu,
  /(\b(?:text|body|answer|reply|response|completion|snippet|data|value|instructions)\\?"?\s*[:=]\s*)\\?"(?:[^"\\]|\\.)*"/gi,
  /(\b(?:prompt|answer|reply|contents?|request body|user message)(?: was)?: )(?!["…])[\s\S]*/gi,
];

const FIELD_VALUE = /(?<=[:=] ?)"((?:[^"\\]|\\.)*)"/g;

const maybeText = z.nullable(z.string());

/** What `show --report --json` prints. */
export const failureReportSchema = z.object({
  version: z.string(),
  platform: z.string(),
  node: z.string(),
  vendor: maybeText,
  vendor_version: maybeText,
  model: maybeText,
  sandbox: maybeText,
  classification: runLogSchema.shape.classification,
  reason: maybeText,
  decided_by: z.object({ basis: z.string(), text: maybeText }),
  status: maybeText,
  vendor_exit_code: evidenceSchema.shape.exit_code,
  http_status: evidenceSchema.shape.http_status,
  kind: maybeText,
  ended: evidenceSchema.shape.ended,
  elapsed_s: z.number(),
  attempts: z.int(),
  errored_steps: z.int(),
  errors: z.array(z.object({ channel: z.enum(CHANNELS), text: z.string() })),
  markdown: z.string(),
});

export type FailureReport = Omit<z.infer<typeof failureReportSchema>, 'markdown'>;

/** What can be published of a failed run. Fields are picked one by one, so a new one in the run-log stays private. */
export function failureReport(runLog: RunLog): FailureReport {
  const { evidence, decided_by: decided, cwd } = runLog;
  const sources = textsOf(runLog);
  const line = (text: string | null) => text && clip(anonymize(plainText(text), cwd), 500);

  const errors = CHANNELS.flatMap((channel) => {
    const whole = anonymize(plainText(evidence.errors[channel]), cwd);
    const text = blankEchoes(clip(blankQuotations(whole, channel).trim(), MAX_CHANNEL_CHARS), sources);
    return text ? [{ channel, text }] : [];
  });
  // A match may span a name that is known only by its surroundings, so it is given only if it survived the scrubbing.
  const match = errors.some(({ text }) => normalize(text).includes(normalize(decided.text ?? '')))
    ? line(decided.text ?? null)
    : null;

  return {
    version: VERSION,
    platform: `${process.platform} ${process.arch}`,
    node: process.versions.node,
    vendor: line(evidence.vendor),
    vendor_version: line(runLog.vendor_version),
    model: line(runLog.model),
    sandbox: line(runLog.sandbox),
    classification: runLog.classification,
    // What follows the colon is the detail of a halt, which names the user's files and tools.
    reason: line(runLog.reason.replace(`: ${evidence.halt?.detail}`, '')),
    decided_by: { basis: line(decided.basis) ?? '', text: match },
    status: line(evidence.status),
    vendor_exit_code: evidence.exit_code,
    http_status: evidence.http_status,
    kind: evidence.kind?.cause ?? null,
    ended: evidence.ended,
    elapsed_s: runLog.elapsed_s,
    attempts: runLog.attempts,
    errored_steps: evidence.steps.errored,
    errors,
  };
}

/** A field's value is a message of its own, which may quote things in its turn. */
function blankQuotations(text: string, channel: Channel['name']): string {
  const errors = { result: '', typed: '', stderr: '', [channel]: text };
  // The last channel is the whole of stderr, where an earlier one is only its end.
  const searched = errorChannels({ errors }).at(-1)?.text ?? '';
  return QUOTATIONS.reduce((rest, place) => rest.replace(place, `$1${BLANK}`), searched).replace(
    FIELD_VALUE,
    (_value, inner: string) =>
      `"${blankQuotations(inner.replaceAll('\\n', ' ').replace(/\\(["\\])/g, '$1'), 'result')}"`,
  );
}

/** Keys are masked first, since dropping a control character could hide the start of one. */
function plainText(text: string): string {
  return scrub(text)
    .split(/\r?\n/)
    .map(printable)
    .join('\n')
    .replace(/\p{Cf}/gu, '');
}
