import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { streamName } from './agents.ts';
import type { Build } from './flags.ts';
import type { Invocation } from './invocation.ts';
import type { ToolStep } from './script.ts';

type Tool = {
  name: string;
  parameters: object;
  need?: Need;
  act?: () => string | undefined | Promise<string>;
  /** Replaces the fields of the step's last update. */
  ending?: object;
};
type FileAction = (path: string) => string | undefined;

export function describeTool(step: ToolStep, build: Build): Tool {
  const onFile = (name: string, oldKey: string, file: string, act: FileAction): Tool => ({
    name: streamName(name, build),
    parameters: { [build.renamedTools ? 'Path' : oldKey]: resolve(file) },
    need: { action: name === 'view_file' ? 'read_file' : 'write_file', target: resolve(file) },
    act: () => act(resolve(file)),
  });
  if ('read' in step)
    return onFile('view_file', 'AbsolutePath', step.read, (path) => readFileSync(path, 'utf8'));
  if ('write' in step)
    return onFile('write_to_file', 'TargetFile', step.write, (path) => write(path, step.content));
  if ('edit' in step)
    return onFile('replace_file_content', 'TargetFile', step.edit, (path) => edit(path, step.content));
  if ('search' in step)
    return { name: 'grep_search', parameters: { Query: step.search, SearchPath: process.cwd() } };
  if ('web' in step) return { name: 'search_web', parameters: { query: step.web } };
  if ('fetch' in step) {
    const target = URL.canParse(step.fetch) ? new URL(step.fetch).hostname : step.fetch;
    const need: Need = { action: 'read_url', target };
    return { name: 'read_url_content', parameters: { Url: step.fetch }, need };
  }
  if ('command' in step) {
    const { command } = step;
    const need: Need = { action: 'command', target: command };
    return { name: 'run_command', parameters: { CommandLine: command }, need, act: () => run(command) };
  }
  if ('subagent' in step) {
    const subagent = {
      type_name: 'research',
      role: 'Helper',
      initial_prompt: step.subagent,
      conversation_id: randomUUID(),
    };
    return {
      name: 'invoke_subagent',
      parameters: { Subagents: [{ Prompt: step.subagent, Role: 'Helper', TypeName: 'research' }] },
      ending: { step_type: 'subagent', tool_info: undefined, subagent_info: { subagents: [subagent] } },
    };
  }
  const { tool: name, parameters = {} } = step;
  const target = `${parameters.ServerName}/${parameters.ToolName}`;
  return { name, parameters, need: name === 'call_mcp_tool' ? { action: 'mcp', target } : undefined };
}

function write(path: string, content: string): undefined {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

function edit(path: string, content: string): undefined {
  // Unlike a write, an edit fails on a file that is not there.
  readFileSync(path);
  writeFileSync(path, content);
}

/** As in agy, a command gets a process group of its own, and its exit code does not fail the step. */
async function run(line: string) {
  const shell = spawn('/bin/sh', ['-c', line], { detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
  const [output] = await Promise.all([text(shell.stdout), once(shell, 'exit')]);
  return output;
}

export type Need = { action: 'read_file' | 'write_file' | 'command' | 'read_url' | 'mcp'; target: string };

/** `ask` is a soft denial, since a headless run has nobody to ask. */
export function decide(need: Need, invocation: Invocation): 'allow' | 'ask' | 'deny' {
  const { flags, build, settings } = invocation;
  const isRuled = (list: 'allow' | 'ask' | 'deny', action = need.action) =>
    settings.permissions?.[list]?.some((rule) => matches(rule, { ...need, action }));
  // What may not be read may not be written, and what may be written may be read.
  if (isRuled('deny') || (need.action === 'write_file' && isRuled('deny', 'read_file'))) return 'deny';
  if (!build.softDenials || flags['dangerously-skip-permissions']) return 'allow';
  if (settings.toolPermission === 'always-proceed') return 'allow';
  if (isRuled('ask') || settings.toolPermission === 'strict') return 'ask';
  const isAllowed = isRuled('allow') || (need.action === 'read_file' && isRuled('allow', 'write_file'));
  return isAllowed || isFree(need, invocation) ? 'allow' : 'ask';
}

/** The cwd counts as a workspace only with --add-dir. Tests live in /tmp, so only $TMPDIR counts as temporary. */
function isFree({ action, target }: Need, { flags, build, settings }: Invocation) {
  const mode = settings.agentMode ?? flags.mode ?? 'auto';
  const isInAny = (folders: (string | undefined)[]) =>
    folders.some((folder) => folder && contains(realPath(resolve(folder)), target));
  const isInWorkspace = () => isInAny(flags.folders);
  const exempt = [process.env.TMPDIR, join(homedir(), '.gemini/antigravity-cli/brain')];
  if (action.endsWith('_file') && isInAny(exempt)) return true;
  if (action === 'read_file')
    return settings.allowNonWorkspaceAccess || (mode === 'auto' && build.autoReadsOutside) || isInWorkspace();
  if (action === 'write_file' && mode === 'accept-edits') return isInWorkspace();
  return action !== 'read_url' && mode === 'auto';
}

function matches(rule: string, { action, target }: Need) {
  const [, ruled, pattern = ''] = /^(\w+)\((.+)\)$/s.exec(rule) ?? [];
  if (ruled !== action) return false;
  if (pattern === '*') return true;
  if (action === 'command') return `${target} `.startsWith(`${pattern} `);
  if (action === 'read_url') return `.${target}`.endsWith(`.${pattern}`);
  if (action === 'mcp') return pattern === target || pattern === `${dirname(target)}/*`;
  // agy takes no glob, and needs the rule to name the real path, so links in it stay unresolved.
  return !/[*?[]/.test(pattern) && contains(resolve(pattern), target);
}

function contains(folder: string, path: string) {
  return join(realPath(path), '/').startsWith(join(folder, '/'));
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}
