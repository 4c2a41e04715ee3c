import { textFrom, textOf } from './content.js';

/** OpenAI's Responses API, as Codex speaks it. */
export const responses = { name: 'responses', read, write };

function read({ instructions, input, tools = [], text }) {
  const added = input.filter((item) => item.type === 'additional_tools').flatMap((item) => item.tools);
  return {
    system: [textOf(instructions), textFrom(input, 'system', 'developer')].join('\n'),
    user: textFrom(input, 'user'),
    // A namespace holds further tools, and a built-in tool has only a type.
    tools: [...tools, ...added].flatMap((tool) => tool.tools ?? tool).map((tool) => tool.name ?? tool.type),
    toolResults: input
      .filter((item) => item.type?.endsWith('call_output'))
      .map((item) => textOf(item.output)),
    schema: text?.format?.schema ?? null,
  };
}

function write(reply, _request, id) {
  const response = { id: `resp_${id}` };
  const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
  return [
    { type: 'response.created', response },
    { type: 'response.output_item.done', item: reply.tool ? toolCall(reply, id) : message(reply) },
    { type: 'response.completed', response: { ...response, usage } },
  ];
}

/** A tool whose input is text, such as `exec` or `apply_patch`, is a custom tool. */
function toolCall({ tool, input, namespace }, id) {
  const call = { call_id: `call_${id}`, name: tool, namespace };
  return typeof input === 'string'
    ? { type: 'custom_tool_call', ...call, input }
    : { type: 'function_call', ...call, arguments: JSON.stringify(input) };
}

function message(reply) {
  const text = 'structured' in reply ? JSON.stringify(reply.structured) : reply.text;
  return { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] };
}
