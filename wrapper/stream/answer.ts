import { isTooDeep, parseObject, unfence } from '../../base/json.ts';
import { scrub } from '../../base/secrets/scrub.ts';
import type { Evidence } from '../../classifier/evidence.ts';
import { findNotice, isFolded } from '../../classifier/notice.ts';
import type { AnswerSchema } from '../call/request.ts';
import type { Result } from './facts.ts';

export interface Answer {
  /** What the caller gets after `ok`, and otherwise whatever text there was. */
  text: string;
  present: boolean;
  flaw: Evidence['answer']['flaw'];
  notice?: string;
  /** With a schema: the valid value, or what is wrong with it. */
  value?: unknown;
  problems?: string;
}

export function extractAnswer(
  result: Result | undefined,
  replies: ReplyBuffer,
  schema: AnswerSchema | undefined,
): Answer {
  const structured = result?.structured ?? undefined;
  const response = result ? (result.response ?? replies.final()) : '';
  const present = response.trim() !== '' || (schema !== undefined && structured !== undefined);
  if (!present) return { text: replies.all(), present, flaw: null };

  const finalReply = replies.isEmpty || replies.overflowed ? response : replies.final();
  const notice = findNotice(finalReply) ?? findUnstreamedNotice(response, finalReply);
  if (notice) return { text: response, present, flaw: null, notice: scrub(notice) };
  const flaw = !(schema && structured !== undefined) && isFolded(response) ? 'cut' : null;
  if (flaw || !schema) return { text: response, present, flaw };

  const candidate = structured ?? parseObject(unfence(finalReply));
  if (isTooDeep(candidate))
    return { text: response, present, flaw: 'invalid-answer', problems: 'the reply is nested too deeply' };
  const checked =
    candidate === undefined ? { problems: 'the reply is not a JSON object' } : schema.check(candidate);
  if ('value' in checked) return { text: JSON.stringify(checked.value), present, flaw: null, ...checked };
  const text = structured === undefined ? response : JSON.stringify(structured);
  return { text, present, flaw: 'invalid-answer', ...checked };
}

/** A vendor may put a notice in its result alone. A response that holds the final reply is judged by that reply. */
function findUnstreamedNotice(response: string, finalReply: string): string | undefined {
  // This test comes first, because a second search would make V8 compile the large patterns to machine code.
  return response.includes(finalReply.trim()) ? undefined : findNotice(response);
}

/** The text that a run has streamed, held outside the heap and up to a limit. */
export class ReplyBuffer {
  // Pages that are never written cost no memory.
  readonly #bytes: Buffer;
  #length = 0;
  #replyStart = 0;
  #stepId: string | undefined;
  overflowed = false;

  constructor(maxBytes: number) {
    this.#bytes = Buffer.allocUnsafeSlow(maxBytes);
  }

  add(stepId: string, text: string): void {
    if (stepId !== this.#stepId && text.trim() !== '') {
      this.#stepId = stepId;
      this.#replyStart = this.#length;
    }
    this.overflowed ||= Buffer.byteLength(text) > this.#bytes.length - this.#length;
    this.#length += this.#bytes.write(text, this.#length);
  }

  get isEmpty(): boolean {
    return this.#stepId === undefined;
  }

  includes(text: string): boolean {
    return this.#bytes.subarray(0, this.#length).includes(text);
  }

  all(): string {
    return this.#bytes.toString('utf8', 0, this.#length);
  }

  /** The text of the last step that had any. */
  final(): string {
    return this.#bytes.toString('utf8', this.#replyStart, this.#length);
  }
}
