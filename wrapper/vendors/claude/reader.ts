import { asList, asObject, asText, type JsonObject } from '../../../base/json.ts';
import type { Fact, Reader, Step } from '../../stream/facts.ts';
import { conversationOfResult } from './home.ts';
import { NO_CONVERSATION, readResult } from './result.ts';
import { ANSWER_TOOL, kindOf, TARGET_PARAMETERS } from './tools.ts';
import { Turn } from './turn.ts';

/** Claude Code changes model when the first is overloaded, refuses the prompt, or needs credits. */
const FALLBACK = /^model_(?:refusal_|consent_)?fallback$/;
/** Claude Code adds this guess to any failure to connect. */
const COUNTRY_NOTE = /^Note: Claude Code might not be available in your country/;

/** A deny rule that names the file itself gives only these words, and no `permission_denied` event. */
const DENIED = /^<tool_use_error>File is (?:in a directory that is denied|covered by a \w+ deny rule)/;

export class ClaudeReader implements Reader {
  /** A tool's result names only the id of its call. */
  readonly #open = new Map<string, Step>();
  #offered: unknown[] | undefined;
  #turn = new Turn();

  event(event: JsonObject): Fact[] {
    if (event.type === 'system') return this.#system(event);
    if (event.type === 'assistant') return this.#assistant(event);
    if (event.type === 'user' && event.isReplay) return [{ type: 'heard', id: asText(event.uuid) }];
    if (event.type === 'user') return this.#user(event);
    if (event.type === 'result') return this.#result(event);
    return event.type === 'rate_limit_event' ? this.#limit(event) : [];
  }

  stderr(line: string): Fact[] {
    if (COUNTRY_NOTE.test(line)) return [{ type: 'aside' }];
    return NO_CONVERSATION.test(line) ? [{ type: 'lost' }] : [];
  }

  #system(event: JsonObject): Fact[] {
    const { subtype, tools, tool_use_id, session_id, model, cwd } = event;
    if (subtype === 'api_retry') return [{ type: 'retry', ...retriedError(event) }];
    // A suffix such as `[1m]` or `@20250929` is no part of the model's name.
    if (FALLBACK.test(asText(subtype)))
      return [{ type: 'switched', model: asText(event.fallback_model).replace(/[[@].*/, '') }];
    const step = this.#open.get(asText(tool_use_id));
    if (subtype === 'permission_denied' && step) this.#open.set(step.id, { ...step, denied: true });
    if (subtype !== 'init') return [];
    this.#offered = Array.isArray(tools) ? tools : undefined;
    const hasSchema = this.#offered?.includes(ANSWER_TOOL);
    const conversationId = asText(session_id);
    return [{ type: 'start', conversationId, model: asText(model), cwd: asText(cwd), hasSchema }];
  }

  #assistant(event: JsonObject): Fact[] {
    const { model, content } = asObject(event.message);
    const isNotice = event.error || event.is_api_error_message || model === '<synthetic>';
    const text = textOf(content);
    const facts = isNotice ? this.#turn.noticed(event, text) : this.#turn.replied(event, text);
    const calls = blocksOf(event).filter(({ type }) => asText(type).endsWith('tool_use'));
    return [...facts, ...calls.map((call) => this.#begin(call))];
  }

  #user(event: JsonObject): Fact[] {
    this.#turn.prompted(event, textOf(asObject(event.message).content));
    return blocksOf(event).flatMap((block) => this.#close(block));
  }

  #result(event: JsonObject): Fact[] {
    const turn = this.#turn;
    this.#turn = new Turn();
    return readResult(event, turn);
  }

  #limit({ rate_limit_info, written_at }: JsonObject): Fact[] {
    const { status, resetsAt, isUsingOverage } = asObject(rate_limit_info);
    // The same event also warns of a limit that is only near, or that paid usage has taken over from.
    this.#turn.plan = isUsingOverage ? undefined : status;
    if (this.#turn.plan !== 'rejected' || typeof resetsAt !== 'number') return [];
    // The reset moves forward by a saved stream's age. Otherwise an old quota wall would look like throttling.
    const age = Date.now() - Date.parse(asText(written_at)) || 0;
    return [{ type: 'failure', resetsAt: new Date(resetsAt * 1000 + age) }];
  }

  #begin({ type, id, name, input }: JsonObject): Fact {
    const tool = asText(name);
    const params = asObject(input);
    const target = TARGET_PARAMETERS.map((key) => asText(params[key])).find(Boolean);
    const step: Step = {
      id: asText(id),
      tool,
      kind: kindOf(tool),
      state: 'active',
      params,
      target,
      noteOf: target && kindOf(tool) === 'read' ? conversationOfResult(target) : undefined,
      // A `server_tool_use` runs on the server, whatever the client offered.
      unavailable: type === 'tool_use' && this.#offered?.includes(tool) === false,
    };
    this.#open.set(step.id, step);
    return { type: 'step', step };
  }

  #close({ type, tool_use_id, is_error, content }: JsonObject): Fact[] {
    const step = this.#open.get(asText(tool_use_id));
    if (type !== 'tool_result' || !step) return [];
    this.#open.delete(step.id);
    const error = textOf(content);
    // A tool that worked was available after all.
    const ending: Partial<Step> = is_error
      ? { state: 'error', error, denied: step.denied || step.unavailable || DENIED.test(error) }
      : { state: 'done', unavailable: false };
    return [{ type: 'step', step: { ...step, ...ending } }];
  }
}

/** A retry gives no message, and no status either if the server never answered. */
const retriedError = ({ error_status }: JsonObject) => ({
  error: typeof error_status === 'number' ? `API Error: ${error_status}` : undefined,
});

const blocksOf = (event: JsonObject) => asList(asObject(event.message).content).map(asObject);

function textOf(content: unknown): string {
  const blocks = asList(content).map(asObject);
  return asText(content) || blocks.map(({ type, text }) => (type === 'text' ? asText(text) : '')).join('');
}
