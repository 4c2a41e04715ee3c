import { asCount, asObject, asText, isObject, type JsonObject } from '../../../base/json.ts';
import { warn } from '../../../base/warnings.ts';
import type { Usage } from '../../call/report-schema.ts';
import type { Fact, Reader, Step } from '../../stream/facts.ts';
import { type Reply, readError, readErrorEvent, readFinish, readStderr } from './errors.ts';
import { kindOf, TARGET_PARAMETERS } from './tools.ts';

/** What we know of a run that we started, and not of a saved stream. */
interface Live {
  tools?: readonly string[];
  lastReply(): Reply | undefined;
}

export class GeminiReader implements Reader {
  readonly #live: Live | undefined;
  /** A tool's result names only the id of its call. */
  readonly #open = new Map<string, Step>();
  /** Text has no id, so each stretch between two tool calls counts as one reply. */
  #turn = 0;
  #replied = false;
  #model = '';

  constructor(live?: Live) {
    this.#live = live;
  }

  event(event: JsonObject): Fact[] {
    const { type, session_id, model } = event;
    if (type === 'init') {
      this.#model = asText(model);
      return [{ type: 'start', conversationId: asText(session_id), model: this.#model }];
    }
    if (type === 'message') return event.role === 'user' ? [{ type: 'heard' }] : this.#text(event);
    if (type === 'tool_use') return this.#begin(event);
    if (type === 'tool_result') return this.#close(event);
    if (type === 'error') return [{ type: 'failure', ...readErrorEvent(event) }];
    return type === 'result' ? this.#result(event) : [];
  }

  stderr = readStderr;

  #text({ content }: JsonObject): Fact[] {
    const text = asText(content);
    this.#replied ||= text.trim() !== '';
    return [{ type: 'text', stepId: String(this.#turn), text }];
  }

  #begin({ tool_id, tool_name, parameters }: JsonObject): Fact[] {
    this.#turn++;
    this.#replied = false;
    const tool = asText(tool_name);
    const params = asObject(parameters);
    const step: Step = {
      id: asText(tool_id),
      tool,
      kind: kindOf(tool),
      state: 'active',
      params,
      target: TARGET_PARAMETERS.map((key) => asText(params[key])).find(Boolean),
      // The stream does not say what was offered. For a saved one, only the tool's result can tell.
      unavailable: !this.#live?.tools?.includes(tool),
    };
    this.#open.set(step.id, step);
    return [{ type: 'step', step }];
  }

  #close({ tool_id, status, error }: JsonObject): Fact[] {
    const step = this.#open.get(asText(tool_id));
    if (!step) return [];
    this.#open.delete(step.id);
    if (status === 'success') return [{ type: 'step', step: { ...step, state: 'done', unavailable: false } }];
    const { type, message } = asObject(error);
    const unavailable = type === 'tool_not_registered';
    const deniedByRule = type === 'policy_violation';
    const denied = unavailable || deniedByRule || /^Path not in workspace/.test(asText(message));
    const failed = { error: asText(message), denied, deniedByRule, unavailable };
    return [{ type: 'step', step: { ...step, state: 'error', ...failed } }];
  }

  #result({ status, error, stats }: JsonObject): Fact[] {
    const claimsSuccess = status === 'success' && !error;
    if (claimsSuccess && this.#live) noteOtherModel(this.#model, asObject(asObject(stats).models));
    const reply = claimsSuccess ? this.#live?.lastReply() : undefined;
    const failure = claimsSuccess
      ? this.#live && readFinish(reply, this.#replied)
      : readError(asObject(error));
    return [
      { type: 'failure', ...failure },
      {
        type: 'result',
        status: asText(status),
        claimsSuccess,
        // What the model said before a tool call is no answer.
        response: claimsSuccess && this.#replied ? reply?.text : '',
        usage: isObject(stats) ? readUsage(stats) : undefined,
        usageIsOfRun: true,
        isUnbilled: asObject(stats).output_tokens === 0,
        durationSeconds: asCount(asObject(stats).duration_ms) / 1000 || undefined,
      },
    ];
  }
}

/** Gemini CLI replaces a model that is superseded, or closed to the account, and still announces the first. */
function noteOtherModel(announced: string, models: JsonObject): void {
  const used = Object.keys(models).filter((name) => asCount(asObject(models[name]).total_tokens) > 0);
  const isAlias = !/^gemini-\d/.test(announced);
  if (isAlias || used.length === 0 || used.some((name) => name.replace(/-customtools$/, '') === announced))
    return;
  warn('other-model', `gemini was asked for ${announced}, but it used ${used.join(', ')}.`);
}

/** Thinking is counted only in the total. */
function readUsage(stats: JsonObject): Usage {
  const input = asCount(stats.input_tokens);
  const said = asCount(stats.output_tokens);
  const thinking = Math.max(0, asCount(stats.total_tokens) - input - said);
  return {
    input_tokens: input,
    output_tokens: said + thinking,
    thinking_tokens: thinking,
    cache_read_tokens: asCount(stats.cached),
    total_tokens: input + said + thinking,
  };
}
