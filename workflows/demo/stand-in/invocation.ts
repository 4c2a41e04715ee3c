import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import * as z from 'zod/mini';
import { homedir, join } from '../../../base/os/path.ts';
import { type Build, type Flags, Refusal } from './flags.ts';
import { type LoadedScript, type Route, recordRoute } from './script.ts';

const strings = z.optional(z.array(z.string()));
const Settings = z.strictObject({
  permissions: z.optional(z.strictObject({ allow: strings, deny: strings, ask: strings })),
  toolPermission: z.optional(z.enum(['request-review', 'proceed-in-sandbox', 'strict', 'always-proceed'])),
  agentMode: z.optional(z.enum(['', 'auto', 'accept-edits', 'plan'])),
  allowNonWorkspaceAccess: z.optional(z.boolean()),
  trustedWorkspaces: strings,
  modelProvider: z.optional(z.string()),
});

export type Invocation = ReturnType<typeof checkInvocation>;

/** Checks everything that agy refuses at startup, before it reads a prompt. */
export function checkInvocation(flags: Flags, script: LoadedScript, build: Build) {
  checkChoice(flags, 'output-format', ['text', 'json', 'stream-json']);
  checkChoice(flags, 'input-format', ['text', 'stream-json']);
  checkChoice(flags, 'mode', ['accept-edits', 'plan', ...(build.autoMode ? ['auto'] : [])]);
  const isStreamed = flags['input-format'] === 'stream-json';
  if (isStreamed && flags['output-format'] !== 'stream-json') {
    throw new Refusal(2, 'Error: --input-format stream-json requires --output-format stream-json');
  }
  if (isStreamed && flags.print) throw new Refusal(2, 'Error: --input-format stream-json takes no -p prompt');
  const settings = readSettings(flags);
  const schema = readSchema(flags);
  if (recordRoute(routeOf(settings)) !== 'api-key' && script.signedOut) {
    process.stderr.write("Error: authentication required. Run 'agy' to log in, then retry.\n");
    throw new Refusal(1, 'authentication failed or timed out', { asResult: true });
  }
  checkModel(flags, script.models, build);
  return { flags, build, isStreamed, settings, schema, tools: selectTools(flags, build) };
}

function checkChoice(flags: Flags, name: 'output-format' | 'input-format' | 'mode', choices: string[]) {
  const value = flags[name];
  if (value && !choices.includes(value)) {
    throw new Refusal(2, `Error: invalid --${name} "${value}" (valid: ${choices.join(', ')})`);
  }
}

/** The settings of this run lie over the saved ones, and each list of rules that they name replaces the saved one. */
export function readSettings(flags: Flags) {
  const { data, error } = Settings.safeParse(
    flags.settings === undefined ? {} : readJson('settings', flags.settings),
  );
  if (error) throw new Refusal(1, `Error: invalid --settings: ${JSON.stringify(error.issues[0])}`);
  const saved = z.object(Settings.shape).safeParse(savedSettings()).data ?? {};
  // --mode wins over a saved mode, but not over one in --settings.
  const agentMode = data.agentMode ?? (flags.mode ? undefined : saved.agentMode);
  return { ...saved, ...data, agentMode, permissions: { ...saved.permissions, ...data.permissions } };
}

function readSchema(flags: Flags) {
  if (flags['json-schema'] === undefined) return undefined;
  const schema = readJson('json-schema', flags['json-schema']);
  if (schema?.type !== 'object')
    throw new Refusal(1, 'Error: invalid --json-schema: the root must be "type":"object"');
  return schema as object;
}

function readJson(flag: string, value: string) {
  try {
    return JSON.parse(/^\s*[{[]/.test(value) ? value : readFileSync(value, 'utf8'));
  } catch (error) {
    throw new Refusal(1, `Error: invalid --${flag}: ${(error as Error).message}`);
  }
}

/** The settings that the user has saved. agy is not known to accept a BOM, so the stand-in does not. */
function savedSettings(): Record<string, unknown> {
  try {
    return { ...JSON.parse(readFileSync(join(homedir(), '.gemini/antigravity-cli/settings.json'), 'utf8')) };
  } catch {
    return {};
  }
}

/** A key in the environment counts only beside the provider. */
export function routeOf({ modelProvider }: { modelProvider?: string }): Route {
  const wantsKey = modelProvider === 'gemini';
  if (wantsKey && process.env.GEMINI_API_KEY) return 'api-key';
  if (process.env.AGY_ADC_AUTH === 'true') return 'cloud';
  if (wantsKey) throw new Refusal(1, 'Error: GEMINI_API_KEY is not set');
  return 'account';
}

/** Help also lists `max`, which no model has been seen to accept. */
const EFFORTS = ['low', 'medium', 'high', 'xhigh'];
const SUFFIX = new RegExp(`-(${EFFORTS.join('|')})$`);

function checkModel({ model = '', effort = '' }: Flags, models: string[], build: Build) {
  const fault = findFault(model, effort, models, build);
  if (!fault) return;
  throw new Refusal(1, `invalid model selection (--model "${model}" --effort "${effort}"): ${fault}`, {
    asResult: true,
  });
}

export function displayName(id: string) {
  return id.replaceAll('-', ' ').replace(/\b\w/g, (letter) => letter.toUpperCase());
}

function findFault(model: string, effort: string, models: string[], build: Build) {
  if (effort && !EFFORTS.includes(effort)) return `effort ${effort} is not supported`;
  if (!model) return undefined;
  const names = models.map(displayName);
  const isBase = build.baseModelIds && models.some((id) => id.replace(SUFFIX, '') === model);
  if (!isBase && !models.includes(model) && !names.includes(model)) {
    return `model ${model} is not recognized as a known model or custom model in settings\nAvailable models:\n  ${names.join('\n  ')}`;
  }
  const conflicts = names.includes(model) || (SUFFIX.exec(model)?.[1] ?? effort) !== effort;
  return effort && conflicts ? `--model ${model} conflicts with --effort=${effort}` : undefined;
}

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

function selectTools({ agent: name, folders }: Flags, build: Build) {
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
function resolveTools(listed: string[] | undefined, build: Build) {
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
