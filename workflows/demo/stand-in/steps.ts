import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { streamName } from './agents.ts';
import type { Invocation } from './invocation.ts';
import { recordResult, SCRIPT_PATH, type Step, type ToolStep } from './script.ts';
import type { Stream } from './stream.ts';
import { decide, describeTool, type Need } from './tools.ts';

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
