import type { Step } from '../../stream/facts.ts';
import type { Profile } from '../vendor.ts';

export const READ_TOOLS = ['read_file', 'list_directory', 'glob', 'grep_search'];
export const WRITE_TOOLS = ['write_file', 'replace'];
export const EDIT_TOOLS = [...READ_TOOLS, ...WRITE_TOOLS];

/** No rule keeps a search or a listing out of a hidden file, so a run gets our map and our searches in their place. */
export const offeredTools = (profile: Profile): string[] => [
  'read_file',
  ...(profile === 'edit' ? WRITE_TOOLS : []),
];

const KINDS: [Step['kind'], string[]][] = [
  ['read', READ_TOOLS],
  ['write', WRITE_TOOLS],
  ['command', ['run_shell_command']],
  ['web', ['google_web_search', 'web_fetch']],
  ['subagent', ['invoke_agent']],
  ['other', ['enter_plan_mode', 'exit_plan_mode', 'activate_skill']],
];

export function kindOf(tool: string): Step['kind'] {
  return KINDS.find(([, names]) => names.includes(tool))?.[0] ?? (/^mcp_/.test(tool) ? 'other' : 'unknown');
}

/** Parameters that name what a tool acts on. */
export const TARGET_PARAMETERS = ['file_path', 'dir_path', 'command', 'query'];
