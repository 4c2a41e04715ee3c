import type { Supervised } from '../../base/os/processes/supervise.ts';
import type { Halt } from '../../classifier/evidence.ts';
import { isIdentifier } from '../stream/fold.ts';
import type { Call } from '../vendors/vendor.ts';
import { type Attempt, type Steer, toolCallsLeft } from './attempt.ts';
import type { Inbox, Message } from './request.ts';
import { maskRequest } from './resolve.ts';

const RESUMPTION =
  'Your turn was interrupted so that you could read a new message. What you have already changed is still on disk, but your last step may not have finished. Go on with the request, and give your whole answer in the form that it asked for.';

/**
 * Brings the messages of an inbox to one call, over all of its attempts. A vendor that reads its input during a turn
 * gets them there. Any other is interrupted, and its conversation is resumed with them.
 */
export class Steering {
  readonly #call: Call;
  readonly #inbox: Inbox;
  readonly #onSteered?: (text: string) => void;
  readonly #taken: Message[] = [];
  /** The call that the last attempt was made from, and how many messages had been taken before its first attempt. */
  #last?: { call: Call; known: number };
  #isInterrupted = false;
  #hasResumed = false;

  constructor(call: Call, inbox: Inbox, onSteered?: (text: string) => void) {
    this.#call = call;
    this.#inbox = inbox;
    this.#onSteered = onSteered;
  }

  /** Adds the waiting messages to the next attempt's prompt, and says how later ones will reach it. */
  prepare(next: Call): { prompt: string; steer: Steer } | Halt {
    if (this.#last?.call !== next) this.#last = { call: next, known: this.#taken.length };
    this.#isInterrupted = false;
    // A prompt that is sent again would undo the messages that followed it, so they go with it.
    const restates = !next.conversation || next.prompt.includes(this.#call.prompt);
    const first = restates && next.prompt !== RESUMPTION ? 0 : this.#last.known;
    const promptWith = (messages: Message[]) =>
      [next.prompt, ...[...this.#taken.slice(first), ...messages].map(introduce)].join('\n\n');
    const fits = (messages: Message[]) =>
      Buffer.byteLength(promptWith(messages)) <= next.vendor.maxPromptBytes;
    if (!fits([])) return { cause: 'not-steered', detail: 'the messages no longer fit in the prompt' };

    const waiting = () => this.#waiting().filter((_, index, all) => fits(all.slice(0, index + 1)));
    const carried = waiting();
    const line = next.vendor.steering?.line;
    const steer: Steer = (child) =>
      line
        ? this.#byInput(child, waiting, carried.at(-1), line)
        : this.#byInterrupting(child, waiting, carried.at(-1));
    return { prompt: promptWith(carried), steer };
  }

  /** If the attempt was ended for a message, returns the call that resumes it, or the reason why it cannot be resumed. */
  async resume(last: Call, attempt: Attempt): Promise<Call | Halt | undefined> {
    const { evidence, conversationId: conversation } = attempt;
    if (evidence.halt) return undefined;
    if (this.#hasResumed && evidence.claims_success && !conversation)
      return { cause: 'not-steered', detail: 'the resumed run did not name its conversation' };
    if (!this.#isInterrupted) return undefined;
    // A line that cannot be read may hide any step.
    if (attempt.strayOutput !== '' && last.profile !== 'permissive') return { cause: 'stray-output' };
    if (!(await attempt.swept).gone)
      return { cause: 'not-steered', detail: 'a process of the interrupted run would not end' };

    this.#hasResumed = true;
    return { ...last, conversation, maxToolCalls: toolCallsLeft(last, attempt), prompt: RESUMPTION };
  }

  /** Writes each message to the vendor's open input, and takes it when the vendor echoes it. */
  #byInput(
    child: Supervised,
    waiting: () => Message[],
    lastInPrompt: Message | undefined,
    line: (text: string, id: string) => string,
  ): ReturnType<Steer> {
    let unheard: { id: string; message: Message }[] = [];
    let newest = lastInPrompt;
    let hasStarted = false;
    let hasResult = false;

    function send(): void {
      if (!hasStarted || hasResult || child.isStopping()) return;
      for (const message of waiting()) {
        if (newest && message.number <= newest.number) continue;
        const id = crypto.randomUUID();
        newest = message;
        unheard.push({ id, message });
        child.write(line(introduce(message), id));
      }
    }

    return {
      close: this.#inbox.watch(send),
      expectsTurn: () => unheard.length > 0,
      observe: (fact) => {
        if (fact.type === 'start' && !hasStarted && !child.isStopping()) {
          hasStarted = true;
          if (lastInPrompt) this.#take(lastInPrompt);
          send();
        }
        const heard = fact.type === 'heard' && unheard.find(({ id }) => id === fact.id)?.message;
        if (heard) {
          this.#take(heard);
          unheard = unheard.filter(({ message }) => message.number > heard.number);
        }
        // The vendor still answers what it has been sent, and then exits. Later messages stay in the inbox.
        if (fact.type === 'result') {
          hasResult = true;
          child.endInput();
        }
      },
    };
  }

  /** Ends the attempt when a message comes, as soon as its conversation could be resumed. */
  #byInterrupting(child: Supervised, waiting: () => Message[], lastInPrompt?: Message): ReturnType<Steer> {
    let hasStarted = false;
    let isOver = false;
    // A run that is ended before it has stored its prompt would lose it.
    let hasStored = false;
    let storing: NodeJS.Timeout | undefined;

    const check = () => {
      if (!hasStarted || !hasStored || isOver || child.isStopping() || waiting().length === 0) return;
      this.#isInterrupted = true;
      child.stop('SIGTERM');
    };
    function stored(): void {
      hasStored = true;
      // The lines that came with this one are read first, since they may hold the result.
      setImmediate(check);
    }

    const unwatch = this.#inbox.watch(check);
    return {
      close() {
        isOver = true;
        clearTimeout(storing);
        unwatch();
      },
      observe: (fact) => {
        isOver ||= fact.type === 'result' || (fact.type === 'failure' && Boolean(fact.ended));
        // The run is already being stopped if it started in another conversation.
        if (child.isStopping()) return;
        if (fact.type === 'start' && !hasStarted && isIdentifier(fact.conversationId)) {
          hasStarted = true;
          if (lastInPrompt) this.#take(lastInPrompt);
        }
        if (fact.type === 'heard') storing ??= setTimeout(stored, this.#call.vendor.steering?.storingMs ?? 0);
        if ((fact.type === 'step' || fact.type === 'text') && !hasStored) stored();
      },
    };
  }

  #waiting(): Message[] {
    return this.#inbox.waiting().map((message) => ({ ...message, text: maskRequest(message.text) }));
  }

  /** The caller hears of a message first, so a kill between the two steps may repeat it, but never loses it. */
  #take(last: Message): void {
    const messages = this.#waiting().filter(({ number }) => number <= last.number);
    if (messages.length === 0) return;
    this.#taken.push(...messages);
    for (const { text } of messages) this.#onSteered?.(text.trim());
    this.#inbox.take(last);
  }
}

/** The fixed opening keeps a message from being taken for a slash command. */
const introduce = ({ text }: Message): string =>
  `The caller adds this message, which wins where it differs from the request:\n\n${text}`;
