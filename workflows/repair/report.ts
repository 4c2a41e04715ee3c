import * as z from 'zod/mini';
import { VERSION } from '../../base/installation.ts';
import { CAUSES } from '../../classifier/causes.ts';
import { evidenceSchema } from '../../classifier/evidence.ts';
import { SANDBOXES } from '../../wrapper/call/request.ts';
import { type RunLog, runLogSchema } from '../../wrapper/state/run-log-schema.ts';
import { VENDOR_NAMES } from '../../wrapper/vendors/index.ts';

/** What a verdict can rest on, in words. */
export const BASES: Partial<Record<string, string>> = {
  wrapper: "agy-dispatch's own check",
  stream: "the run's own events",
  pattern: 'a built-in pattern',
  code: 'an error code from the vendor',
  rule: 'a learned rule',
  default: 'no pattern, code or rule',
};

const CHANNELS = ['result', 'typed', 'stderr'] as const;

/** Any other word in a model's id may name the user's own deployment. */
const PUBLIC_MODEL =
  /^(?:(?:gemini|claude|gpt|codex|oss|pro|flash|lite|opus|sonnet|haiku|mini|nano|preview|thinking|low|medium|x?high|max|\d[\d.]{0,7}[bo]?)(?:-|$))+$/;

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
  /** The channels in which the vendor gave an error. */
  error_channels: z.array(z.enum(CHANNELS)),
  /** This is always empty, and `decided_by.text` is null, because the vendor's words are left out. */
  errors: z.array(z.object({ channel: z.enum(CHANNELS), text: z.string() })),
  markdown: z.string(),
});

export type FailureReport = Omit<z.infer<typeof failureReportSchema>, 'markdown'>;

/** What can be published of a failed run: numbers, our own words, and names of a fixed form. It holds no free text. */
export function failureReport(runLog: RunLog): FailureReport {
  const { evidence } = runLog;
  const oneOf = (names: readonly string[], text: string) => (names.includes(text) ? text : null);
  const shaped = (form: RegExp, text: string | null) => form.exec(text ?? '')?.[0] ?? null;
  const vendor = oneOf(VENDOR_NAMES, evidence.vendor);
  // The stored reason may go on with a detail that names the user's files and tools.
  const reason = Object.values(CAUSES)
    .map((cause) => cause.reason.replaceAll('{vendor}', vendor ?? ''))
    .find((wording) => `${runLog.reason}: `.startsWith(`${wording}: `));
  return {
    version: VERSION,
    platform: `${process.platform} ${process.arch}`,
    node: process.versions.node,
    vendor,
    vendor_version: shaped(/^\d+\.\d+\.\d+$/, runLog.vendor_version),
    model: shaped(PUBLIC_MODEL, runLog.model),
    sandbox: oneOf(SANDBOXES, runLog.sandbox),
    classification: runLog.classification,
    reason: reason ?? null,
    decided_by: { basis: oneOf(Object.keys(BASES), runLog.decided_by.basis) ?? 'default', text: null },
    status: shaped(/^(?:[A-Z_]{1,40}|[a-z_]{1,40})$/, evidence.status),
    vendor_exit_code: evidence.exit_code,
    http_status: evidence.http_status,
    kind: evidence.kind?.cause ?? null,
    ended: evidence.ended,
    elapsed_s: runLog.elapsed_s,
    attempts: runLog.attempts,
    errored_steps: evidence.steps.errored,
    error_channels: CHANNELS.filter((channel) => evidence.errors[channel] !== ''),
    errors: [],
  };
}
