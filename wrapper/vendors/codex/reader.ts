import { asCount, asList, asObject, asText, isObject, type JsonObject } from '../../../base/json.ts';
import type { Usage } from '../../call/report-schema.ts';
import type { Fact, Reader, Step } from '../../stream/facts.ts';
import { readError, readFatalError } from './errors.ts';
import { signOfItem, signOfLog } from './sandbox.ts';

const KINDS = new Map<string, Step['kind']>([
  ['command_execution', 'command'],
  ['file_change', 'write'],
  ['web_search', 'web'],
  ['mcp_tool_call', 'other'],
  ['collab_tool_call', 'subagent'],
  ['todo_list', 'harmless'],
]);

/** Codex logs what a command printed, and why a tool failed. Neither ends a run. */
const TOOL_LOG =
  /^(?:\S+ +)?(?:ERROR|WARN) (?:codex_sandboxing|codex_core::(?:tools|exec|unified_exec)|rmcp)\b/;

export const codexReader: Reader = { event: readEvent, stderr: readStderr };

function readEvent(event: JsonObject): Fact[] {
  const type = asText(event.type);
  if (type.startsWith('item.')) {
    const item = asObject(event.item);
    const facts = readItem(item, type === 'item.completed');
    const sign = signOfItem(item);
    return sign ? [...facts, { type: 'sandbox', sign }] : facts;
  }
  if (type === 'thread.started') return [{ type: 'start', conversationId: asText(event.thread_id) }];
  if (type === 'turn.started') return [{ type: 'heard' }];
  if (type === 'error') return [readError(asText(event.message))];
  if (type === 'turn.failed') {
    return [
      readFatalError(asText(asObject(event.error).message)),
      { type: 'result', status: 'failed', claimsSuccess: false, response: '' },
    ];
  }
  if (type !== 'turn.completed') return [];
  const usage = isObject(event.usage) ? readUsage(event.usage) : undefined;
  const isUnbilled = asObject(event.usage).output_tokens === 0;
  return [{ type: 'result', status: 'completed', claimsSuccess: true, usage, isUnbilled }];
}

function readStderr(line: string): Fact[] {
  const sign = signOfLog(line);
  const signs: Fact[] = sign ? [{ type: 'sandbox', sign }] : [];
  if (TOOL_LOG.test(line)) return [...signs, { type: 'aside' }];
  if (sign) return signs;
  // This would otherwise read as a model that was not found.
  if (/^Error\b.*Model provider \S+ not found/.test(line))
    return [{ type: 'failure', kind: { cause: 'settings', sure: true } }];
  if (/^Error: .*Cannot change this thread's model provider/.test(line))
    return [{ type: 'lost', cause: 'other-provider' }];
  return /^Error: thread\/resume\b.*no rollout found/.test(line) ? [{ type: 'lost' }] : [];
}

function readItem(item: JsonObject, completed: boolean): Fact[] {
  const id = asText(item.id);
  const tool = asText(item.type);
  // An `error` item is a warning: one that ends the run is an event of its own.
  if (tool === 'reasoning' || tool === 'error') return [];
  if (tool === 'agent_message')
    return completed ? [{ type: 'text', stepId: id, text: asText(item.text) }] : [];

  const denied = item.status === 'declined';
  // A command with an exit code has run, even a search that found nothing.
  const failed = denied || (item.status === 'failed' && typeof item.exit_code !== 'number');
  const state = !completed ? 'active' : failed ? 'error' : 'done';
  // One patch may change several files, and each must be admitted.
  const paths = asList(item.changes).map((change) => ['path', asText(asObject(change).path)]);
  const subject = item.command ? ['command', asText(item.command)] : ['query', asText(item.query)];
  const kind = KINDS.get(tool) ?? 'unknown';
  return (paths.length > 0 ? paths : [subject]).map(([name = '', target]) => {
    const params = target ? { [name]: target } : {};
    return { type: 'step', step: { id, tool, kind, state, params, target: target || undefined, denied } };
  });
}

function readUsage(usage: JsonObject): Usage {
  const input = asCount(usage.input_tokens);
  const output = asCount(usage.output_tokens);
  return {
    input_tokens: input,
    output_tokens: output,
    thinking_tokens: asCount(usage.reasoning_output_tokens),
    cache_read_tokens: asCount(usage.cached_input_tokens),
    total_tokens: input + output,
  };
}
