import { textFrom, textOf } from './content.js';

const ANSWER_TOOL = 'StructuredOutput';

/** Anthropic's Messages API, as Claude Code speaks it. */
export const messages = { name: 'messages', read, write };

function read({ system, messages, tools = [] }) {
  return {
    system: [textOf(system), textFrom(messages, 'system')].join('\n'),
    user: textFrom(messages, 'user'),
    tools: tools.map((tool) => tool.name),
    toolResults: messages
      .flatMap((message) => message.content)
      .filter((block) => block.type === 'tool_result')
      .map((block) => textOf(block.content)),
    schema: tools.find((tool) => tool.name === ANSWER_TOOL)?.input_schema ?? null,
  };
}

function write(reply, request, id) {
  const { text, tool, input } =
    'structured' in reply ? { tool: ANSWER_TOOL, input: reply.structured } : reply;
  const [content_block, delta] = tool
    ? [
        { type: 'tool_use', id: `toolu_${id}`, name: tool, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text },
      ];
  const usage = { input_tokens: 10, output_tokens: 5 };
  const { model } = request.body;
  return [
    {
      type: 'message_start',
      message: { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage },
    },
    { type: 'content_block_start', index: 0, content_block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
}
