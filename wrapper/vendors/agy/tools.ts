import type { Step } from '../../stream/facts.ts';

// agy renamed its file tools without notice, and either set may show up in any version.
export const CONTENT_TOOLS = ['view_file', 'read_file'];
export const SEARCH_TOOLS = ['grep_search', 'list_dir', 'find_by_name'];
export const WEB_SEARCH_TOOL = 'search_web';
export const FETCH_TOOL = 'read_url_content';
const READ = [...CONTENT_TOOLS, ...SEARCH_TOOLS];
const WEB = [WEB_SEARCH_TOOL, FETCH_TOOL];
const WRITE = [
  'write_to_file',
  'write_file',
  'replace_file_content',
  'multi_replace_file_content',
  'edit_file',
];
// agy adds the first two to every agent, whatever its list says. The last two only record its plan.
export const HARMLESS_TOOLS = ['manage_task', 'list_resources', 'finish', 'update_steps', 'update_focus'];

export const ALLOWED_TOOLS = {
  review: READ,
  research: [...READ, ...WEB],
  edit: [...READ, ...WRITE],
  permissive: [],
};

const KINDS: [Step['kind'], string[]][] = [
  ['read', [...READ, 'code_search', 'codebase_search', 'skill_search']],
  ['web', [...WEB, 'open_browser_url']],
  ['write', [...WRITE, 'sed_file', 'notebook_edit']],
  ['command', ['run_command']],
  ['subagent', ['invoke_subagent', 'browser_subagent', 'swarm']],
  ['harmless', HARMLESS_TOOLS],
];
const KIND_OF = new Map(KINDS.flatMap(([kind, names]) => names.map((name) => [name, kind] as const)));

/** The rest of agy's catalogue. */
const OTHER =
  /^(?:mcp_|ask_|wait)|browser|^(?:call_mcp_tool|command_status|define_subagent|delete_knowledge|generate_image|list_permissions|list_plugin_accounts|manage_inbox|manage_subagents|notebook_execution|read_resource|run_workflow|schedule|search_marketplace|send_command_input|send_message)$/;

export function kindOf(tool: string): Step['kind'] {
  return KIND_OF.get(tool) ?? (OTHER.test(tool) ? 'other' : 'unknown');
}

/** Parameters that name what a tool acts on. */
export const TARGET_PARAMETERS = [
  'TargetFile',
  'Path',
  'AbsolutePath',
  'SearchPath',
  'DirectoryPath',
  'SearchDirectory',
  'CommandLine',
  'Url',
  'query',
];
