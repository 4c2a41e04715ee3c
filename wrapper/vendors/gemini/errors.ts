import { existsSync, readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { asList, asObject, asText, type JsonObject, parseObject } from '../../../base/json.ts';
import type { Fact, Failure } from '../../stream/facts.ts';

/** The names of Gemini CLI's error classes. Most cover several causes, so the wording comes first. */
const KINDS = new Map<string, Failure['kind']>([
  ['TerminalQuotaError', { cause: 'quota', sure: false }],
  ['RetryableQuotaError', { cause: 'throttled', sure: false }],
  ['ModelNotFoundError', { cause: 'model', sure: false }],
  ['ValidationRequiredError', { cause: 'eligibility', sure: false }],
  ['IneligibleTierError', { cause: 'eligibility', sure: false }],
  ['ProjectIdRequiredError', { cause: 'settings', sure: false }],
  ['AccountSuspendedError', { cause: 'suspended', sure: true }],
  ['UnauthorizedError', { cause: 'sign-in', sure: false }],
  ['FatalAuthenticationError', { cause: 'sign-in', sure: false }],
  ['FatalConfigError', { cause: 'settings', sure: false }],
  ['FatalUntrustedWorkspaceError', { cause: 'settings', sure: true }],
  ['FatalSandboxError', { cause: 'host-sandbox', sure: false }],
  ['FatalInputError', { cause: 'invocation', sure: false }],
  ['FatalToolExecutionError', { cause: 'tool-fault', sure: false }],
  ['FatalTurnLimitedError', { cause: 'settings', sure: true }],
  ['FatalCancellationError', { cause: 'interrupted', sure: false }],
]);

/** The error of a result. */
export function readError({ type, message }: JsonObject): Failure {
  const text = asText(message);
  // An API's reply may come as JSON inside JSON, in which its own words would pass for a quotation.
  const resultError = text.includes('\\"') ? text.replace(/\\+n|\\*"/g, ' ') : text;
  return { resultError, kind: KINDS.get(asText(type)), ended: 'error' };
}

/** An error event ends the run whatever its severity: a detected loop is only a "warning", followed by success. */
export function readErrorEvent({ message }: JsonObject): Failure {
  // This guess is added to an error that has another cause.
  return { typedError: asText(message).replace(/ If your context window is near.*/, ''), ended: 'error' };
}

/** Why a run that reports success did not finish its reply, if it did not. */
export function readFinish(reply: Reply | undefined, hasText: boolean): Failure {
  // When the next request would not fit the model, it sends none and says nothing.
  if (reply ? reply.callsTool : !hasText) return { ended: 'overflow' };
  // A program that records no replies, such as a stand-in, is judged by its stream alone.
  if (reply && reply.finish !== 'STOP')
    return { typedError: `finishReason ${reply.finish ?? 'missing'}`, ended: 'error' };
  return hasText ? {} : { kind: { cause: 'model-slip', sure: false }, ended: 'error' };
}

/** The result calls every API error an "Error". Its class and its status are only in this line. */
const REPORT = /^Error when talking to Gemini API\b.*?\.json _?(\w+Error): (?:\{"error":\{"code":(\d{3}))?/;

export function readStderr(line: string): Fact[] {
  if (/^Error resuming session: (No previous sessions|Invalid session identifier)/.test(line))
    return [{ type: 'lost' }];
  if (/^Attempt \d+ failed.*Retrying/.test(line)) return [{ type: 'retry' }];
  const [, name, status] = REPORT.exec(line) ?? [];
  return name ? [{ type: 'failure', kind: KINDS.get(name), httpStatus: Number(status) || undefined }] : [];
}

export interface Reply {
  text: string;
  /** The API's `finishReason`. Only `STOP` means that the model had finished. */
  finish?: string;
  callsTool: boolean;
}

/**
 * The model's last reply, from the file that `--record-responses` writes. The event stream reports success for a
 * reply that was cut or blocked halfway, and it runs the text of a failed try and of the next one together.
 */
export function readLastReply(file: string): Reply | undefined {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  const last = lines.findLast((line) => line.startsWith('{"method":"generateContentStream"'));
  if (!last) return undefined;
  const chunks = asList(parseObject(last)?.response).map((chunk) =>
    asObject(asList(asObject(chunk).candidates)[0]),
  );
  const parts = chunks.flatMap(({ content }) => asList(asObject(content).parts).map(asObject));
  return {
    text: stripVTControlCharacters(parts.map(({ text, thought }) => (thought ? '' : asText(text))).join('')),
    finish: chunks.map(({ finishReason }) => asText(finishReason)).findLast(Boolean),
    callsTool: parts.some(({ functionCall }) => functionCall),
  };
}
