import { asCount, asList, asObject, asText, isObject, type JsonObject } from '../../../base/json.ts';
import type { Usage } from '../../call/report-schema.ts';
import type { Fact, Failure, Reader, Step } from '../../stream/facts.ts';
import { kindIn, readsAsError, withoutFalseType } from './errors.ts';
import { conversationOfResult } from './home.ts';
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
    return isEmptyTurn(event, turn) ? [] : readResult(event, turn);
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

/** Older builds have only these words for a conversation that they cannot resume. */
const NO_CONVERSATION = /^(?:Error: )?No conversation found (?:with session ID|to continue)/;

/** A reply that stops for one of these reasons is not whole, although Claude Code may call the run a success. */
const UNFINISHED = ['none', 'max_tokens', 'model_context_window_exceeded', 'pause_turn', 'refusal'];

const ENDINGS: Partial<Record<string, Failure['ended']>> = {
  prompt_too_long: 'overflow',
  aborted_streaming: 'interrupted',
  aborted_tools: 'interrupted',
};

/** On a resume, Claude Code may first close a turn in which it only noted that an earlier task was stopped. */
function isEmptyTurn(
  { subtype, is_error, num_turns, result, structured_output }: JsonObject,
  turn: Turn,
): boolean {
  const saidNothing = !result && !structured_output && !turn.hasReplied && !turn.notice;
  return subtype === 'success' && !is_error && num_turns === 0 && saidNothing;
}

function readResult(result: JsonObject, turn: Turn): Fact[] {
  const errors = asList(result.errors).map(asText).join('\n');
  if (result.startup_failure_reason === 'resume_target_not_found' || NO_CONVERSATION.test(errors))
    return [{ type: 'lost' }];
  const usage = conversationUsage(result) ?? (isObject(result.usage) ? readUsage(result.usage) : undefined);
  const cost = typeof result.total_cost_usd === 'number' ? result.total_cost_usd : 0;
  const text = asText(result.result);
  // A failed API call also says "success", and puts its error where the answer would be.
  const isOwnText = turn.notice || (!turn.hasReplied && isUnflaggedError(result, usage));
  const failed =
    Boolean(result.is_error || result.api_error_status || isOwnText) || result.subtype !== 'success';
  const error = failed ? withoutFalseType([text, errors].filter(Boolean).join('\n')) : undefined;
  return [
    { type: 'failure', ...readFailure(turn.fieldsWith(result), error) },
    {
      type: 'result',
      status: failed && result.subtype === 'success' ? 'error' : asText(result.subtype),
      claimsSuccess: !failed,
      response: failed ? '' : turn.replyEndingIn(text),
      structured: result.structured_output,
      usage: usage && cost > 0 ? { ...usage, cost_usd: cost } : usage,
      isUnbilled: asObject(result.usage).output_tokens === 0,
      durationSeconds: asCount(result.duration_ms) / 1000 || undefined,
    },
  ];
}

/**
 * Some builds do not set `is_error`, and show only that the model wrote no tokens. A caller's stand-in may report
 * zero tokens for a good answer, so the run must also have had no turn, or its text must read as an error.
 */
function isUnflaggedError(result: JsonObject, usage: Usage | undefined): boolean {
  const text = asText(result.result);
  if (text === '' || usage?.output_tokens !== 0) return false;
  return result.num_turns === 0 || ('output_tokens' in asObject(result.usage) && readsAsError(text));
}

function readFailure(fields: JsonObject, error: string | undefined): Failure {
  const reason = asText(fields.terminal_reason) || 'completed';
  // Its message quotes the schema and the model's answer, which could pass for another cause.
  if (
    fields.subtype === 'error_max_structured_output_retries' ||
    reason === 'structured_output_retry_exhausted'
  )
    return { ended: 'bad-schema-reply' };
  const failure: Failure = { ended: ENDINGS[reason] ?? 'error', kind: kindIn(fields) };
  if (error !== undefined)
    return { ...failure, resultError: error, httpStatus: asCount(fields.api_error_status) };
  if (reason !== 'completed') return failure;
  return isUnfinished(fields) ? { ...failure, typedError: `stop_reason ${fields.stop_reason}` } : {};
}

function isUnfinished({ stop_reason, result, structured_output }: JsonObject): boolean {
  // An answer to a schema is itself a tool call. Any other text before a tool call is only a remark.
  if (stop_reason === 'tool_use') return Boolean(result) && !structured_output;
  return UNFINISHED.includes(asText(stop_reason));
}

/** `usage` covers one run, but `modelUsage` covers the whole conversation, as the other vendors' figures do. */
function conversationUsage({ modelUsage }: JsonObject): Usage | undefined {
  const models = Object.values(asObject(modelUsage)).map(asObject);
  if (models.length === 0) return undefined;
  const sum = (key: string) => models.reduce((total, model) => total + asCount(model[key]), 0);
  return readUsage({
    input_tokens: sum('inputTokens'),
    output_tokens: sum('outputTokens'),
    cache_read_input_tokens: sum('cacheReadInputTokens'),
    cache_creation_input_tokens: sum('cacheCreationInputTokens'),
    output_tokens_details: { thinking_tokens: sum('thinkingTokens') },
  });
}

function readUsage(usage: JsonObject): Usage {
  const cached = asCount(usage.cache_read_input_tokens);
  const input = asCount(usage.input_tokens) + asCount(usage.cache_creation_input_tokens) + cached;
  const output = asCount(usage.output_tokens);
  return {
    input_tokens: input,
    output_tokens: output,
    thinking_tokens: asCount(asObject(usage.output_tokens_details).thinking_tokens),
    cache_read_tokens: cached,
    total_tokens: input + output,
  };
}
