import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Build } from './build.ts';
import type { Need } from './permissions.ts';
import { streamName } from './registry.ts';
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
