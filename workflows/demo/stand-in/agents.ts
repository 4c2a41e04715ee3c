import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'yaml';
import * as z from 'zod/mini';
import type { Build, Flags } from './flags.ts';
import { Refusal } from './flags.ts';

const flag = z.optional(z.boolean());
const anything = z.optional(z.unknown());
const Frontmatter = z.strictObject({
  name: z.string().check(z.minLength(1)),
  description: z.string().check(z.minLength(1)),
  tools: z.optional(z.array(z.string())),
  mainAgent: z.optional(z.literal(true)),
  commandExecutionPolicy: z.optional(z.enum(['off', 'auto', 'eager', 'sandbox'])),
  model: z.optional(z.enum(['inherit', 'flash', 'pro'])),
  subagent: flag,
  hidden: flag,
  inheritCustomizations: flag,
  inheritMcp: flag,
  excludeDefaultComponents: flag,
  skills: anything,
  rules: anything,
  agents: anything,
  plugins: anything,
  hooks: anything,
});

export function selectTools({ agent: name, folders }: Flags, build: Build) {
  if (!name) return resolveTools(undefined, build);
  const agents = findAgents(folders, build);
  const agent = agents.find((candidate) => candidate.name === name);
  if (agent || !build.refusesUnknownAgent) return resolveTools(agent?.tools, build);
  const names = agents.map((candidate) => candidate.name).join(', ');
  const hint = names ? `available: ${names}` : 'no custom agents are available';
  throw new Refusal(1, `unknown agent "${name}" (${hint})`, { asResult: true });
}

/** The workspace comes first, since its agent beats a global one of the same name. */
export function findAgents(folders: string[], build: Build) {
  const roots = build.workspaceAgents ? [process.cwd(), ...folders] : [];
  return [
    ...roots.map((root) => join(root, '.agents/agents')),
    join(homedir(), '.gemini/config/agents'),
    join(homedir(), '.gemini/antigravity-cli/agents'),
  ]
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).map((entry) => join(folder, entry)))
    .flatMap((path) => readAgent(path.endsWith('.md') ? path : join(path, 'agent.md')));
}

/** agy drops an agent that it cannot use, without a word. */
function readAgent(path: string) {
  try {
    const [, yaml = ''] = /^---\n(.*?)\n---(\n|$)/s.exec(readFileSync(path, 'utf8')) ?? [];
    return [Frontmatter.parse(parse(yaml))];
  } catch {
    return [];
  }
}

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
