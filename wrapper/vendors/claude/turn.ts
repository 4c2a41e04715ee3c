import { asObject, asText, type JsonObject } from '../../../base/json.ts';
import type { Fact } from '../../stream/facts.ts';
import { kindIn, withoutFalseType } from './errors.ts';

/** The words with which Claude Code has the model go on from where its reply was cut off. */
const RESUME = /\bResume directly\b/;

/** What a turn's result leaves out, and only the events before it tell. */
export class Turn {
  /** The last message, if Claude Code wrote it and the model did not. */
  notice: JsonObject | undefined;
  /** Why the model's last message ended. Old builds say so only there. */
  #stopReason: unknown;
  /** The status of the plan's limit. */
  plan: unknown;
  /** The earlier pieces of a reply that was cut off and resumed. The result holds only the last piece. */
  #earlierPieces = '';
  hasReplied = false;
  /** The text of the latest message. Each of its blocks comes as an event of its own. */
  #piece = '';
  #pieceId: unknown;
  /** The last text that the model wrote. Unlike the piece, it is kept when a tool's result arrives. */
  #lastText = '';
  #replyId = '';

  /** Claude Code reports an API error as an assistant message. */
  noticed(event: JsonObject, text: string): Fact[] {
    this.notice = event;
    // This filler stands for a turn that had no reply. It is a failure only if the run ends on it.
    if (text === 'No response requested.' && !event.error) return [];
    // Such a notice follows a reply that broke off with no stop reason. Any other notice replaces the reply.
    const brokeOff = this.#piece !== '' && /may be incomplete/.test(text);
    const error = withoutFalseType(text);
    const failure = { typedError: brokeOff ? `${error}\nstop_reason none` : error, fatal: !brokeOff };
    return [{ type: 'failure', ...failure, ended: 'error', kind: kindIn(this.fieldsWith({})) }];
  }

  replied(event: JsonObject, text: string): Fact[] {
    const { id, stop_reason } = asObject(event.message);
    this.notice = undefined;
    this.hasReplied = true;
    this.#stopReason = event.aborted ? 'none' : stop_reason;
    if (!text) return [];
    if (!this.#earlierPieces) this.#replyId = asText(id);
    this.#piece = id === this.#pieceId ? this.#piece + text : text;
    this.#pieceId = id;
    this.#lastText = this.#piece;
    return [{ type: 'text', stepId: this.#replyId, text }];
  }

  /** After any user message but a request to resume, such as a tool's result, the model begins a new reply. */
  prompted({ isSynthetic }: JsonObject, text: string): void {
    this.#earlierPieces = isSynthetic && RESUME.test(text) ? this.#earlierPieces + this.#piece : '';
    this.#piece = '';
  }

  /** The whole reply, given the text of the result, which holds only its last block. */
  replyEndingIn(last: string): string {
    if (!this.#earlierPieces) return last;
    if (this.#addsNothing(last)) return this.#earlierPieces;
    return this.#earlierPieces + (this.#piece.endsWith(last) ? this.#piece : last);
  }

  /** The typed fields of a result, together with those that only the earlier events had. */
  fieldsWith(result: JsonObject): JsonObject {
    return { ...this.notice, ...result, stop_reason: this.#stopReasonOf(result), plan: this.plan };
  }

  #stopReasonOf({ stop_reason, result, structured_output }: JsonObject): unknown {
    const text = asText(result);
    if (!this.notice && !structured_output && this.#addsNothing(text)) return 'none';
    // A stream may leave out the reply that followed the last tool call. Then the result holds new text, and the
    // stop reason that we saw belongs to an earlier message.
    const isStale = this.#stopReason === 'tool_use' && !this.#lastText.trim().endsWith(text.trim());
    return stop_reason ?? asObject(this.notice?.message).stop_reason ?? (isStale ? null : this.#stopReason);
  }

  /** The model was asked to resume its reply, and wrote no more. */
  #addsNothing(last: string): boolean {
    return this.#earlierPieces !== '' && this.#piece === '' && this.#earlierPieces.endsWith(last);
  }
}
