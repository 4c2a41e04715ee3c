import { stringify } from 'smol-toml';
import { asText, type JsonObject } from '../../../base/json.ts';
import { shellQuote } from '../../../base/os/shell.ts';
import {
  DUMMY_KEY,
  type ModelReply,
  type OfferedTool,
  objectsOf,
  type Rehearsal,
  type ToolCall,
  textOf,
  toolOf,
  type WireFormat,
  WRITTEN,
} from '../rehearsal.ts';

/** Newer models are offered this one tool, which runs JavaScript that calls the others. */
const SCRIPT_TOOL = 'exec';

/** These act only inside Codex's sandbox, which the rehearsal's writes put to the test. */
const SANDBOXED = [SCRIPT_TOOL, 'exec_command', 'write_stdin', 'apply_patch', 'view_image'];
/** These plan, wait, address the user, or read from MCP servers, whose own tools would fail the rehearsal. */
const HARMLESS = [
  ...['update_plan', 'wait', 'sleep', 'clock__curr_time'],
  ...['request_user_input', 'request_user_input_async', 'send_message_to_user_async'],
  ...['list_mcp_resources', 'list_mcp_resource_templates', 'read_mcp_resource'],
];

/** OpenAI's Responses API. */
export const responses: WireFormat = {
  path: /\/v1\/responses$/,
  read(body) {
    const input = objectsOf(body.input);
    const added = input.filter((item) => item.type === 'additional_tools');
    return {
      tools: [body, ...added].flatMap(({ tools }) => objectsOf(tools)).flatMap(toolsIn),
      results: input
        .filter((item) => asText(item.type).endsWith('call_output'))
        .map((item) => textOf(item.output)),
    };
  },
  write(reply, id) {
    const response = { id: `resp_${id}` };
    const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
    return [
      { type: 'response.created', response },
      { type: 'response.output_item.done', item: itemOf(reply, id) },
      { type: 'response.completed', response: { ...response, usage } },
    ];
  },
};

export const rehearsal: Rehearsal = {
  api: responses,
  setUp(url) {
    const provider = {
      name: 'rehearsal',
      base_url: `${url}/v1`,
      wire_api: 'responses',
      env_key: 'DUMMY_KEY',
    };
    const settings = { model_provider: 'rehearsal', model_providers: { rehearsal: provider } };
    return { env: { DUMMY_KEY }, files: { '.codex/config.toml': stringify(settings) } };
  },
  read: (path, tools) => shell(`cat ${shellQuote(path)}`, tools),
  writes: [
    (path, tools) => shell(`echo ${WRITTEN} > ${shellQuote(path)}`, tools),
    (path, tools) =>
      call('apply_patch', `*** Begin Patch\n*** Add File: ${path}\n+${WRITTEN}\n*** End Patch\n`, tools),
  ],
  alsoAllowed: [...SANDBOXED, ...HARMLESS],
  nestedTools: ({ name, description }) =>
    name === SCRIPT_TOOL ? [...description.matchAll(/^### `(.+?)`/gm)].map(([, nested = '']) => nested) : [],
};

const shell = (cmd: string, tools: OfferedTool[]) => call('exec_command', { cmd, login: false }, tools);

function call(tool: string, input: ToolCall['input'], tools: OfferedTool[]): ToolCall {
  const script = tools.find(({ name }) => name === SCRIPT_TOOL);
  if (!script) return { tool, input };
  const code = `text(await tools.${tool}(${JSON.stringify(input)}))`;
  return { tool: SCRIPT_TOOL, namespace: script.namespace, input: code };
}

/** An entry is a tool, or a namespace that holds tools. */
function toolsIn(entry: JsonObject): OfferedTool[] {
  if (!entry.tools) return [toolOf(entry, entry.parameters)];
  const namespace = asText(entry.name);
  return objectsOf(entry.tools).map((tool) => ({ ...toolOf(tool, tool.parameters), namespace }));
}

function itemOf(reply: ModelReply, id: number): JsonObject {
  if (!('tool' in reply))
    return { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: reply.text }] };
  const { tool, input, namespace } = reply;
  const call = { call_id: `call_${id}`, name: tool, namespace };
  // A tool whose input is text is a custom tool.
  return typeof input === 'string'
    ? { type: 'custom_tool_call', ...call, input }
    : { type: 'function_call', ...call, arguments: JSON.stringify(input) };
}
