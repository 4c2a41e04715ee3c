import { setTimeout as sleep } from 'node:timers/promises';
import { msUntil } from '../../base/extra-time.ts';
import { clip } from '../../base/text.ts';
import { isDoubted } from '../../classifier/doubt.ts';
import type { Halt } from '../../classifier/evidence.ts';
import type { Verdict } from '../../classifier/verdict.ts';
import type { Replies } from '../search/replies.ts';
import type { Call } from '../vendors/vendor.ts';
import { type Attempt, toolCallsLeft } from './attempt.ts';
import type { Confirmation } from './confirmation.ts';
import { withPreamble } from './prompt.ts';
import type { ReadAudit } from './read-audit.ts';
import type { CallContext } from './request.ts';

type Clock = Pick<CallContext, 'signal' | 'onWait'> & { deadline: number };

export const BACKOFF_SECONDS = [15, 45];
/** No run is started with less time left than this. */
const LEAST_RUN_MS = 1000;

/** agy ends its turn when it refuses a read outside the workspace, so the model is asked to go on. */
const MAX_RESUMPTIONS = 2;
const GO_ON =
  'That read was refused, because the file is outside what you may read. Do not try it again, or any other path outside the folders that you were given. Go on with the request without it, and say what you could not check.\n';

/** Decides whether another attempt could change a call's verdict, and keeps count of the attempts of each kind. */
export class Retries {
  readonly #backoff: number[];
  #replies?: Replies;
  #resumptions = 0;
  #isCorrected = false;
  /** Present once the model has been asked about a doubtful reply. */
  confirmation?: Confirmation;

  /** `clock` is read anew each time, because steering moves its deadline. */
  constructor(
    private readonly call: Call,
    private readonly map: string | undefined,
    private readonly audit: ReadAudit,
    private readonly clock: Clock,
  ) {
    this.#backoff = call.repairMode ? [] : [...BACKOFF_SECONDS];
  }

  /**
   * Returns what to attempt after `last`, or a halt that replaces the verdict, or nothing if the verdict stands.
   * `verdict` takes the reply at its word, so that no run is repeated for what a model may have written.
   */
  async after(last: Call, attempts: Attempt[], verdict: Verdict): Promise<Call | Halt | undefined> {
    const { token, cause, retryAfterSeconds } = verdict;
    const attempt = attempts.at(-1) as Attempt;
    const hasActed = attempts.some(({ acted }) => acted);
    if (attempt.endedAtRead && cause === 'denied' && attempt.conversationId && this.#hasTime)
      return ++this.#resumptions > MAX_RESUMPTIONS ? undefined : this.#goOn(last, attempt, GO_ON);
    if (attempt.searchRequests.length > 0 && (token === 'ok' || token === 'schema-fail'))
      return this.#answerRequests(last, attempt);
    if (token === 'schema-fail' && !this.#isCorrected && this.#hasTime)
      return this.#correct(last, attempt, hasActed && last.sandbox !== 'read-only');
    if (this.confirmation) return undefined;
    if (token === 'ok' && isDoubted(attempt.evidence) && attempt.conversationId && this.#hasTime) {
      this.confirmation = new (await import('./confirmation.ts')).Confirmation(attempt);
      return this.#goOn(last, attempt, this.confirmation.question);
    }
    if (token !== 'server-capacity' || hasActed) return undefined;
    return (await backOff(this.#backoff.shift(), retryAfterSeconds, this.clock)) ? last : undefined;
  }

  get #hasTime(): boolean {
    return msUntil(this.clock.deadline) > LEAST_RUN_MS;
  }

  #goOn(last: Call, attempt: Attempt, prompt: string): Call {
    const maxToolCalls = toolCallsLeft(last, attempt);
    return { ...this.call, prompt, conversation: attempt.conversationId, maxToolCalls };
  }

  async #answerRequests(last: Call, attempt: Attempt): Promise<Call | Halt> {
    const { conversationId, searchRequests, answer } = attempt;
    this.#replies ??= new (await import('../search/replies.ts')).Replies(this.call, this.audit, this.clock);
    const reply = conversationId && this.#hasTime && (await this.#replies.to(searchRequests, answer.value));
    return reply && this.#hasTime ? this.#goOn(last, attempt, reply) : { cause: 'still-searching' };
  }

  /**
   * Asks again after an invalid answer, if there is room for that. A run that has edited files must not start over, so
   * it is only asked for its report. A conversation that has received search results is kept too.
   */
  #correct(last: Call, { answer, conversationId }: Attempt, hasEdited: boolean): Call | undefined {
    const { vendor, schema } = last;
    const conversation = (vendor.conversations && hasEdited && conversationId) || last.conversation;
    const problems = answer.problems ?? 'it did not match the schema';
    const prompt = [
      hasEdited && conversation ? '' : `${this.call.prompt}\n\n`,
      hasEdited ? 'The work has been done and is on disk: do not repeat it. ' : '',
      `An earlier answer to this request was not valid: ${clip(problems, 1000)}\n`,
      `Answer with one JSON object that matches this JSON Schema, and nothing else:\n${JSON.stringify(schema?.json)}\n`,
    ].join('');
    if (Buffer.byteLength(prompt) > vendor.maxPromptBytes) return undefined;
    this.#isCorrected = true;
    return { ...last, conversation, prompt: withPreamble({ ...last, prompt }, this.map) };
  }
}

/** Waits before a retry. Returns false if no retry is left, or there would be no time for one. */
export async function backOff(
  seconds: number | undefined,
  resetSeconds: number | null,
  { deadline, signal, onWait }: Clock,
): Promise<boolean> {
  if (seconds === undefined) return false;
  // Jitter keeps parallel calls from coming back together.
  const wanted = Math.max(seconds * (0.9 + Math.random() * 0.2), resetSeconds ?? 0) * 1000;
  const waitMs = process.env.AGY_NO_BACKOFF === '1' ? 0 : wanted;
  if (waitMs + LEAST_RUN_MS > msUntil(deadline)) return false;
  if (waitMs > 0) onWait?.(waitMs / 1000);
  return sleep(waitMs, true, { signal }).catch(() => false);
}
