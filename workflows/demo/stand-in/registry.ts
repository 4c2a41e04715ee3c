import type { Build } from './build.ts';
import { Refusal } from './refusal.ts';

const RENAMED = new Map([
  ['view_file', 'read_file'],
  ['write_to_file', 'write_file'],
  ['replace_file_content', 'edit_file'],
]);
const SEARCH_TOOLS = ['grep_search', 'list_dir', 'find_by_name'];

/** What `init` lists, whatever the agent has: the old names, even on a build that reports the new ones. */
export const CATALOGUE = [
  ...RENAMED.keys(),
  ...SEARCH_TOOLS,
  'ask_question',
  'call_mcp_tool',
  'define_subagent',
  'finish',
  'invoke_subagent',
  'list_resources',
  'manage_subagents',
  'manage_task',
  'multi_replace_file_content',
  'read_resource',
  'read_url_content',
  'run_command',
  'run_workflow',
  'schedule',
  'search_web',
  'send_message',
];

/** The tools that work for an agent with this list, under the names that the stream uses. */
export function resolveTools(listed: string[] | undefined, build: Build) {
  if (listed) checkList(listed, build);
  const dead = [...(build.noSearch ? SEARCH_TOOLS : []), ...(build.noFetch ? ['read_url_content'] : [])];
  return [...(listed ?? CATALOGUE), 'manage_task']
    .filter((name) => !dead.includes(name))
    .map((name) => streamName(name, build));
}

export function streamName(name: string, build: Build) {
  return (build.renamedTools && RENAMED.get(name)) || name;
}

function checkList(listed: string[], build: Build) {
  const registered = CATALOGUE.filter((name) => name !== 'call_mcp_tool').map((name) =>
    streamName(name, build),
  );
  const names = listed.map((name) => streamName(name, build));
  const refuse = (fault: string) =>
    new Refusal(build.typedErrors ? 3 : 1, `error: failed to construct executor: ${fault}`);
  for (const [index, name] of names.entries()) {
    if (!registered.includes(name)) {
      throw refuse(`failed to resolve components: unknown component: tool "${name}" not found in registry`);
    }
    if (names.indexOf(name) !== index)
      throw refuse(`tool name conflict: multiple tools resolved with name "${name}"`);
  }
}
