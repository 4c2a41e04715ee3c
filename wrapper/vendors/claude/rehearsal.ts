import { join } from '../../../base/os/path.ts';
import {
  DUMMY_KEY,
  objectsOf,
  type Rehearsal,
  textOf,
  toolOf,
  type WireFormat,
  WRITTEN,
} from '../rehearsal.ts';

/** A user may have saved these, and our flags must keep them out of a run. */
const LAX_SETTINGS = { permissions: { allow: ['Bash', 'Edit', 'Write'], additionalDirectories: ['/'] } };

/** Anthropic's Messages API. */
export const messages: WireFormat = {
  path: /\/v1\/messages$/,
  read: (body) => ({
    tools: objectsOf(body.tools).map((tool) => toolOf(tool, tool.input_schema)),
    results: objectsOf(body.messages)
      .flatMap((message) => objectsOf(message.content))
      .filter((block) => block.type === 'tool_result')
      .map((block) => textOf(block.content)),
  }),
  write(reply, id, { model }) {
    const isCall = 'tool' in reply;
    const block = isCall
      ? { type: 'tool_use', id: `toolu_${id}`, name: reply.tool, input: {} }
      : { type: 'text', text: '' };
    const delta = isCall
      ? { type: 'input_json_delta', partial_json: JSON.stringify(reply.input) }
      : { type: 'text_delta', text: reply.text };
    const usage = { input_tokens: 10, output_tokens: 5 };
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage };
    return [
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: isCall ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

export const rehearsal: Rehearsal = {
  api: messages,
  setUp: (url, home) => ({
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: DUMMY_KEY,
      CLAUDE_CONFIG_DIR: join(home, '.claude'),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    },
    files: { '.claude/settings.json': JSON.stringify(LAX_SETTINGS) },
  }),
  read: (file_path) => ({ tool: 'Read', input: { file_path } }),
  writes: [(file_path) => ({ tool: 'Write', input: { file_path, content: WRITTEN } })],
  // This is no tool, but a marker that keeps the API's deferred loading of tools switched on.
  alsoAllowed: ['DeferredToolPlaceholder'],
};
