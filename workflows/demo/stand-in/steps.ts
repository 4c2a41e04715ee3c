import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { basename, dirname, homedir, isAbsolute, join, parse, resolve } from '../../../base/os/path.ts';
import { IS_WINDOWS } from '../../../base/os/system.ts';
import type { Build } from './flags.ts';
import { type Invocation, streamName } from './invocation.ts';
import { recordResult, SCRIPT_PATH, type Step, type ToolStep } from './script.ts';
import type { Stream } from './stream.ts';

const LEAK_DELAY_MS = 1500;
const FLOOD_CHUNK_BYTES = 65_536;
const SLEEPER = 'setInterval(() => fs.existsSync(process.argv[1]) || process.exit(), 500)';

/** A turn in progress. */
export type Play = {
  invocation: Invocation;
  stream: Stream;
  signal: AbortSignal;
  deadline?: NodeJS.Timeout;
  response: string;
  toolError?: string;
  denied?: Need;
};

export async function playStep(step: Step, play: Play) {
  if ('say' in step) return say(step.say, play);
  if ('line' in step) return process.stdout.write(`${step.line}\n`);
  if ('sleep' in step) return sleep(step.sleep);
  if ('awaitFile' in step) return awaitFile(step.awaitFile);
  if ('freeze' in step) clearTimeout(play.deadline);
  if ('hang' in step || 'freeze' in step) return hang();
  if ('flood' in step) return flood(step.flood, play);
  if ('child' in step) return leaveChild(step.child);
  return callTool(step, play);
}

export function hang() {
  return new Promise<never>(() => setInterval(() => {}, 60_000));
}

export function say(text: string, play: Play) {
  const update = play.stream.startStep('agent_response');
  const ending = text === '' || text.endsWith('\n') ? '' : '\n';
  update('ACTIVE', { text_delta: text });
  update('DONE', { text_delta: ending });
  play.response += text + ending;
}

async function callTool(step: ToolStep, play: Play) {
  const { invocation, stream } = play;
  const { name, parameters, need, act, ending } = describeTool(step, invocation.build);
  const isChecked = !step.unchecked && !step.unseen;
  const hasTool = stream.conversation?.tools.includes(streamName(name, invocation.build));
  if (isChecked && !step.leak && !hasTool) return;
  stream.startStep('agent_response')('DONE');
  const update = step.unseen ? () => {} : stream.startStep('tool');
  const report = (info?: object) => ({ tool_name: name, tool_info: { name, parameters, ...info } });
  update('ACTIVE', report());
  if (step.leak) await sleep(LEAK_DELAY_MS, undefined, { signal: play.signal });
  try {
    if (need && isChecked) authorize(need, play, step.leak);
    const result = await act?.();
    recordResult({ tool: name, target: need?.target, result });
    const output = 'read' in step ? summarize(result) : result;
    if (!play.signal.aborted) update('DONE', { ...report({ output }), ...ending });
  } catch (error) {
    play.toolError = (error as Error).message;
    recordResult({ tool: name, target: need?.target, error: play.toolError });
    update('ERROR', report({ error: { type: 'TOOL_ERROR', message: play.toolError } }));
  }
}

/** The model gets a file's content, but the stream does not. */
function summarize(content = '') {
  return `${content.split('\n').length} lines, ${Buffer.byteLength(content)} bytes`;
}

/** A leak gets past the prompt for approval, as writes have been seen to, but not past a deny rule. */
function authorize(need: Need, play: Play, isLeak = false) {
  const { action, target } = need;
  const decision = decide(need, play.invocation);
  const failed = `permission check failed for ${action} "${target}"`;
  if (decision === 'deny') {
    throw new Error(
      `${failed}: Permission denied for ${action}(${target}). Matches user-configured deny rule.`,
    );
  }
  if (decision === 'allow' || isLeak) return;
  play.denied = need;
  throw new Error(`${failed}: user denied permission`);
}

/** Writes well-formed steps that are not part of the answer. */
async function flood(bytes: number, { stream, signal }: Play) {
  for (let left = bytes; left > 0 && !signal.aborted; left -= FLOOD_CHUNK_BYTES) {
    stream.startStep('system_message')('DONE', { text_delta: 'x'.repeat(Math.min(left, FLOOD_CHUNK_BYTES)) });
    await (process.stdout.writableNeedDrain ? once(process.stdout, 'drain') : setImmediate());
  }
}

/** The child exits once the script is deleted, so that a failed test leaves nothing behind. */
function leaveChild(pidFile: string) {
  const child = spawn(process.execPath, ['-e', SLEEPER, SCRIPT_PATH ?? ''], {
    detached: true,
    stdio: 'inherit',
  });
  child.unref();
  writeFileSync(pidFile, String(child.pid));
}

async function awaitFile(path: string) {
  while (!existsSync(path)) await sleep(20);
}

type Tool = {
  name: string;
  parameters: object;
  need?: Need;
  act?: () => string | undefined | Promise<string>;
  /** Replaces the fields of the step's last update. */
  ending?: object;
};
type FileAction = (path: string) => string | undefined;

function describeTool(step: ToolStep, build: Build): Tool {
  const onFile = (name: string, oldKey: string, file: string, act: FileAction): Tool => ({
    name: streamName(name, build),
    parameters: { [build.renamedTools ? 'Path' : oldKey]: inFolder(file) },
    need: { action: name === 'view_file' ? 'read_file' : 'write_file', target: inFolder(file) },
    act: () => act(inFolder(file)),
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
  const shell = spawn(line, {
    shell: true,
    detached: !IS_WINDOWS,
    windowsHide: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [output] = await Promise.all([text(shell.stdout), once(shell, 'exit')]);
  return output;
}

type Need = { action: 'read_file' | 'write_file' | 'command' | 'read_url' | 'mcp'; target: string };

/** `ask` is a soft denial, since a headless run has nobody to ask. */
function decide(need: Need, invocation: Invocation): 'allow' | 'ask' | 'deny' {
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
    folders.some((folder) => folder && contains(realPath(inFolder(folder)), target));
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
  // A relative rule starts from the workspace. On Windows an absolute rule has no drive letter.
  const start = isAbsolute(pattern) ? parse(target).root : '.';
  return !/[*?[]/.test(pattern) && contains(resolve(start, pattern), target);
}

function contains(folder: string, path: string) {
  return join(realPath(path), '/').startsWith(join(folder, '/'));
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

/** Tests play this program inside their own process, where only its `process` knows its folder. */
const inFolder = (path: string) => resolve(process.cwd(), path);
