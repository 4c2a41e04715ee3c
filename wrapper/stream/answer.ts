import { isTooDeep, parseObject, unfence } from '../../base/json.ts';
import type { Evidence } from '../../classifier/evidence.ts';
import { isFolded } from '../../classifier/notice.ts';
import type { AnswerSchema } from '../call/request.ts';
import type { Result } from './facts.ts';

export interface Answer {
  /** What the caller gets after `ok`, and otherwise whatever text there was. */
  text: string;
  /** The last thing that the model said, without its remarks between tool calls. */
  reply: string;
  present: boolean;
  flaw: Evidence['answer']['flaw'];
  /** A schema was given, and the model delivered an object, valid or not. */
  isObject?: boolean;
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
  if (!present) return { text: replies.all(), reply: '', present, flaw: null };

  const reply = replies.isEmpty || replies.overflowed ? response : replies.final();
  const flaw = !(schema && structured !== undefined) && isFolded(response) ? 'cut' : null;
  if (flaw || !schema) return { text: response, reply, present, flaw };

  const candidate = structured ?? parseObject(unfence(reply));
  const given = { reply, present, isObject: candidate !== undefined };
  if (isTooDeep(candidate))
    return { ...given, text: response, flaw: 'invalid-answer', problems: 'the reply is nested too deeply' };
  const checked =
    candidate === undefined ? { problems: 'the reply is not a JSON object' } : schema.check(candidate);
  if ('value' in checked) return { ...given, text: JSON.stringify(checked.value), flaw: null, ...checked };
  const text = structured === undefined ? response : JSON.stringify(structured);
  return { ...given, text, flaw: 'invalid-answer', ...checked };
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
