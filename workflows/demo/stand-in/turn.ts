import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Invocation } from './invocation.ts';
import { recordCall, type ScriptedTurn } from './script.ts';
import { hang, type Play, playStep, say } from './steps.ts';
import type { Result, Stream } from './stream.ts';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Plays one turn to its result. `isLast` says that agy reads no further prompt. */
export async function playTurn(turn: ScriptedTurn, prompt: string, invocation: Invocation, stream: Stream) {
  const stop = new AbortController();
  const interrupt = () => stop.abort('interrupted');
  process.on('SIGINT', interrupt).on('SIGTERM', turn.ignoreSigterm ? () => {} : interrupt);
  // The call is recorded only after the handlers are set, since a test that sees the record may signal at once.
  recordCall('turn', prompt);
  process.stderr.write(turn.stderr ? turn.stderr.replace(/\n?$/, '\n') : '');
  const exit = turn.raw ? replay(turn.raw) : await perform(turn, invocation, stream, stop);
  process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  const isInterrupted = stop.signal.reason === 'interrupted';
  if (turn.linger && !isInterrupted) await hang();
  return { exit, isLast: isInterrupted || turn.raw !== undefined };
}

function replay({ stdout, stderr = '', exit = 0 }: NonNullable<ScriptedTurn['raw']>) {
  process.stdout.write(stdout);
  process.stderr.write(stderr);
  return exit;
}

async function perform(turn: ScriptedTurn, invocation: Invocation, stream: Stream, stop: AbortController) {
  const play: Play = { invocation, stream, signal: stop.signal, response: '' };
  const timeoutMs = Math.min(invocation.flags.timeoutMs, LONGEST_TIMER_MS);
  if (timeoutMs > 0) play.deadline = setTimeout(() => stop.abort('timeout'), timeoutMs);
  stream.open(invocation, turn.newConversation);
  stream.startStep('user_input')('DONE');
  const stopped = once(stop.signal, 'abort');
  for (const step of turn.steps ?? []) {
    await Promise.race([stopped, playStep(step, play)]).catch((error) => {
      if (!stop.signal.aborted) throw error;
    });
    if (stop.signal.aborted || play.denied) break;
  }
  clearTimeout(play.deadline);
  const { exit, stderr = [], ...result } = endTurn(turn, play);
  for (const line of stderr) process.stderr.write(`${line}\n`);
  stream.writeResult({ response: play.response, ...result });
  return exit;
}

const STATUSES: Record<number, string> = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  500: 'INTERNAL',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
};
const DISPLAY_NAMES = {
  read_file: 'Read',
  write_file: 'Write',
  command: 'Bash',
  read_url: 'Fetch',
  mcp: 'MCP',
};

type Ending = Omit<Result, 'response'> & { exit: number; stderr?: string[] };

function endTurn(turn: ScriptedTurn, play: Play): Ending {
  if (play.signal.reason === 'interrupted') {
    return { exit: 1, error: 'interrupted', finished_reason: 'interrupted', stderr: ['error: interrupted'] };
  }
  // A scripted error survives the timeout, as a quota wall does in agy.
  if (play.signal.aborted) return { ...timeOut(play), ...(turn.error && { error: turn.error }) };
  const ending = play.denied ? deny(play.denied.action) : conclude(turn, play);
  return { ...ending, exit: turn.exit ?? ending.exit };
}

function conclude(turn: ScriptedTurn, play: Play): Ending {
  const { build, schema } = play.invocation;
  if (turn.error !== undefined) return fail(turn.error, turn.code, play);
  const delivers =
    schema && turn.structured !== undefined && play.stream.conversation?.tools.includes('finish');
  if (delivers) {
    // The stray key is agy's, and is why `response` cannot be trusted as the JSON answer.
    say(JSON.stringify({ ...(turn.structured as object), toolAction: 'Completing task' }), play);
    play.stream.startStep('finish')('DONE');
  }
  const error = build.survivesToolErrors ? undefined : play.toolError;
  return {
    exit: error ? 1 : 0,
    error,
    json_schema: schema,
    structured_output: delivers ? turn.structured : undefined,
  };
}

function fail(error: string, code: number | undefined, { stream, invocation }: Play): Ending {
  stream.startStep('error_message')('DONE');
  if (!invocation.build.typedErrors) return { exit: 1, error };
  const status = STATUSES[code ?? 0] ?? 'UNKNOWN';
  const typed = {
    short_error: code ? `${status} (code ${code}): ${error}` : error,
    status,
    ...(code && { error_code: code, code_kind: 'http' }),
    retryable: code === 429 || code === 503,
    error_id: randomUUID(),
  };
  return {
    exit: 3,
    error,
    finished_reason: 'error',
    stderr: [`error: ${error}`, `AGY_ERROR: ${JSON.stringify(typed)}`],
  };
}

function deny(action: keyof typeof DISPLAY_NAMES): Ending {
  const notice = `jetski: no output produced — a tool required the "${action}" permission that headless mode cannot prompt for, so it was auto-denied.`;
  return { exit: 0, denied_actions: [{ action, display_name: DISPLAY_NAMES[action] }], stderr: [notice] };
}

function timeOut({ invocation: { build, flags, isStreamed } }: Play): Ending {
  if (!build.partialOnTimeout) return { exit: 1, error: 'timeout waiting for response' };
  const after = `print timeout after ${flags['print-timeout']}`;
  const notice = `[agy] ${after} with turn in progress; returning partial output`;
  const finished_reason = 'print_timeout';
  if (!build.typedTimeout) return { exit: 0, finished_reason, stderr: [notice] };
  const error = `${after} with the turn still in progress; the response is partial`;
  const typed = {
    short_error: error,
    status: 'DEADLINE_EXCEEDED',
    retryable: false,
    reason: finished_reason,
  };
  const stderr = [`error: ${error}`, `AGY_ERROR: ${JSON.stringify(typed)}`];
  return isStreamed
    ? { exit: 0, finished_reason, stderr }
    : { exit: 3, error, finished_reason, stderr: [notice, ...stderr] };
}
