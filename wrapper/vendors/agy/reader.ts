import {
  asCount,
  asList,
  asObject,
  asText,
  isObject,
  isTooDeep,
  type JsonObject,
  parseObject,
} from '../../../base/json.ts';
import { GRPC_STATUSES } from '../../../classifier/codes.ts';
import type { Usage } from '../../call/report-schema.ts';
import type { Fact, Failure, Reader, Step } from '../../stream/facts.ts';
import { conversationOfNote } from './home.ts';
import { kindOf, TARGET_PARAMETERS } from './tools.ts';

export const SUCCESS = 'SUCCESS';
const TYPED_ERROR = 'AGY_ERROR:';

/** agy fails in these ways before it asks the model, so such an error cannot belong to a turn with a reply. */
const BEFORE_THE_MODEL = /^failed to construct executor\b/;
const COMPLAINT = /^(?:error: |warning: .*(?:turn|fail|error))/i;

/** What we know of a run that we started, and not of a saved stream. */
export interface History {
  isResumed: boolean;
  /** Whether an earlier turn of the conversation ended with this error. */
  had(error: string): boolean;
  keep(conversationId: string, error: string): void;
}

/** The result of a resumed turn may repeat the structured output or the error of an earlier one. Its steps tell. */
export class AgyReader implements Reader {
  readonly #history: History | undefined;
  #isResumed: boolean | undefined;
  #turn = { delivered: false, failed: false, replied: false, spoke: false };
  #hasComplained = false;
  /** The output tokens of the latest reply. A result has only the total of the conversation. */
  #replyTokens: unknown;
  /** An error that was taken for an earlier turn's. It counts after all if stderr reports a failure. */
  #excused: Fact[] = [];

  constructor(history?: History) {
    this.#history = history;
    this.#isResumed = history?.isResumed || undefined;
  }

  event(event: JsonObject): Fact[] {
    if (isObject(event.step_update)) return this.#update(event.step_update);
    if (event.event === 'result') return this.#result(asObject(event.result));
    // `--output-format json` saves the bare result.
    if (event.event === undefined && 'status' in event && 'response' in event) return readResult(event);
    return readInit(event);
  }

  stderr(line: string): Fact[] {
    this.#hasComplained ||= COMPLAINT.test(line);
    return [...(this.#hasComplained ? this.#excused.splice(0) : []), ...readStderr(line)];
  }

  #update(update: JsonObject): Fact[] {
    const { step_type: type, step_index, state, tool_name, tool_info, usage } = update;
    const turn = this.#turn;
    this.#isResumed ??= type === 'user_input' && asCount(step_index) > 0;
    turn.delivered ||= state === 'DONE' && !asObject(tool_info).error && [type, tool_name].includes('finish');
    turn.failed ||= type === 'error_message';
    turn.spoke ||= type === 'agent_response';
    if (type === 'agent_response') this.#replyTokens = asObject(usage).output_tokens;
    // Only a reply that the model has finished is billed.
    if (type !== 'checkpoint' && type !== 'finish')
      turn.replied =
        type === 'agent_response' && state === 'DONE' && asCount(asObject(usage).output_tokens) > 0;
    return readUpdate(update);
  }

  #result(result: JsonObject): Fact[] {
    const { delivered, failed, replied, spoke } = this.#turn;
    const isResumed = this.#isResumed;
    this.#turn = { delivered: false, failed: false, replied: false, spoke: false };
    this.#isResumed = true;
    const error = asText(result.error);
    const hasText = asText(result.response).trim() !== '';
    const endedWell = (replied || delivered) && hasText && !failed && !this.#hasComplained;
    const isOldError =
      isResumed &&
      endedWell &&
      result.status === 'ERROR' &&
      result.finished_reason === 'error' &&
      (BEFORE_THE_MODEL.test(error) || this.#history?.had(error));
    if (isOldError) this.#excused = [{ type: 'failure', resultError: error, ended: 'error' }];
    else if (error) this.#history?.keep(asText(result.conversation_id), error);

    const isOldOutput = isResumed && !delivered && result.structured_output !== undefined;
    const facts = readResult(
      {
        ...result,
        ...(isOldError && { status: SUCCESS, error: undefined, finished_reason: undefined }),
        ...(isOldOutput && { structured_output: undefined }),
        ...(isOldOutput && !spoke && { response: '' }),
      },
      this.#replyTokens,
    );
    const gaveNothing = isOldOutput && !(hasText && spoke) && result.status === SUCCESS;
    return gaveNothing ? [{ type: 'failure', ended: 'bad-schema-reply' }, ...facts] : facts;
  }
}

function readInit(event: JsonObject): Fact[] {
  if (event.event !== 'init') return [];
  const { model, cwd, json_schema } = asObject(event.init);
  const conversationId = asText(event.conversation_id);
  const hasSchema = isObject(json_schema);
  return [{ type: 'start', conversationId, model: asText(model), cwd: asText(cwd), hasSchema }];
}

function readStderr(line: string): Fact[] {
  if (line.startsWith('[agy] print timeout')) return [{ type: 'failure', ended: 'timeout' }];
  if (/^warning: conversation ".*" not found/.test(line))
    return [{ type: 'lost', cause: 'other-conversation' }];
  // Before `denied_actions` existed, this notice was the only sign.
  if (/^jetski: .*auto-denied/.test(line))
    return [{ type: 'failure', denied: true, deniedRead: line.includes('"read_file"') }];
  if (!line.startsWith(TYPED_ERROR)) return [];
  // Its `retryable` is left unread: it is true for a week-long quota block and false for a 500.
  const { short_error, status, error_code, reason } = parseObject(line.slice(TYPED_ERROR.length)) ?? {};
  const code = asCount(error_code);
  const named = Object.hasOwn(GRPC_STATUSES, asText(status)) ? GRPC_STATUSES[asText(status)] : undefined;
  const httpStatus = code >= 400 ? code : named;
  const ended = reason === 'print_timeout' ? 'timeout' : 'error';
  return [{ type: 'failure', typedError: asText(short_error) || line, httpStatus, ended }];
}

function readUpdate(update: JsonObject): Fact[] {
  const type = update.step_type;
  const id = typeof update.step_index === 'number' ? String(update.step_index) : '';
  const facts: Fact[] = [];
  if (type === 'agent_response' && asText(update.text_delta))
    facts.push({ type: 'text', stepId: id, text: asText(update.text_delta) });
  if (type === 'user_input' && update.state === 'DONE') facts.push({ type: 'heard' });
  if (type === 'error_message' && update.state !== 'ACTIVE') facts.push({ type: 'retry' });

  // A step has two name fields, and both are checked. A tool step that has neither is checked too.
  const names = new Set([asText(update.tool_name), asText(asObject(update.tool_info).name)].filter(Boolean));
  const spawns = type === 'subagent' || isObject(update.subagent_info);
  if (names.size === 0 && (type === 'tool' || spawns)) names.add('');
  for (const tool of names) facts.push({ type: 'step', step: readStep(update, id, tool, spawns) });
  return facts;
}

function readStep(update: JsonObject, id: string, tool: string, spawns: boolean): Step {
  const info = asObject(update.tool_info);
  const params = asObject(info.parameters);
  const kind = spawns ? 'subagent' : kindOf(tool);
  const error = asText(asObject(info.error).message) || asText(info.error) || undefined;
  const state =
    update.state === 'ACTIVE' ? 'active' : update.state === 'DONE' && !info.error ? 'done' : 'error';
  const target = TARGET_PARAMETERS.map((name) => asText(params[name])).find(Boolean);
  const started = asList(asObject(update.subagent_info).subagents).length || 1;
  return {
    id,
    tool,
    kind,
    state,
    params,
    target,
    noteOf: (kind === 'write' || kind === 'read') && target ? conversationOfNote(target) : undefined,
    error,
    denied: error !== undefined && /denied permission|permission denied for|deny rule|denied by/i.test(error),
    deniedByRule: error !== undefined && /deny rule|denied by .{0,30}(?:hook|policy)/i.test(error),
    mayBeRefused: state === 'done' && !info.output,
    subagents: kind === 'subagent' && state === 'done' ? started : 0,
  };
}

function readResult(result: JsonObject, replyTokens?: unknown): Fact[] {
  const status = asText(result.status);
  const error =
    isObject(result.error) && !isTooDeep(result.error) ? JSON.stringify(result.error) : asText(result.error);
  const denials = [result.denied_actions || []].flat();
  const denied = denials.length > 0;
  const deniedRead = denied && denials.every((denial) => asObject(denial).action === 'read_file');
  return [
    { type: 'start', conversationId: asText(result.conversation_id) },
    { type: 'failure', resultError: error, ended: readEnding(status, result), denied, deniedRead },
    {
      type: 'result',
      status,
      claimsSuccess: status === SUCCESS,
      response: asText(result.response),
      structured: result.structured_output,
      usage: isObject(result.usage) ? readUsage(result.usage) : undefined,
      isUnbilled: replyTokens === 0 || asObject(result.usage).output_tokens === 0,
      durationSeconds: Number.isFinite(result.duration_seconds) ? Number(result.duration_seconds) : undefined,
    },
  ];
}

function readEnding(status: string, { finished_reason, error }: JsonObject): Failure['ended'] {
  if (/^CANCELL?ED$/.test(status)) return 'canceled';
  if (finished_reason === 'print_timeout') return 'timeout';
  if (finished_reason === 'interrupted' || status === 'INTERRUPTED') return 'interrupted';
  return finished_reason || error ? 'error' : null;
}

function readUsage(usage: JsonObject): Usage {
  return {
    input_tokens: asCount(usage.input_tokens),
    output_tokens: asCount(usage.output_tokens),
    thinking_tokens: asCount(usage.thinking_tokens),
    cache_read_tokens: asCount(usage.cache_read_tokens),
    total_tokens: asCount(usage.total_tokens),
  };
}
