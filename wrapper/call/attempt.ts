import { type Ending, type Supervised, supervise } from '../../base/os/processes/supervise.ts';
import { warn } from '../../base/warnings.ts';
import type { Evidence } from '../../classifier/evidence.ts';
import type { Verdict } from '../../classifier/verdict.ts';
import { settleSandbox } from '../stream/evidence.ts';
import type { Fact } from '../stream/facts.ts';
import { Fold, type Run } from '../stream/fold.ts';
import { requireBinary } from '../vendors/binary.ts';
import { keepsConversation } from '../vendors/conversations.ts';
import { confine, vendorEnvironment } from '../vendors/launch.ts';
import type { AttemptRequest, Call, Invocation } from '../vendors/vendor.ts';
import { findPlanted } from '../workspace/view.ts';
import type { ReadAudit } from './read-audit.ts';
import type { CallContext } from './request.ts';

export interface Attempt extends Run {
  /** The process's real exit code. Unlike the one in the evidence, it is there even when we ended the process. */
  exitCode: number;
  /** Whether all that the vendor started had ended when the run was judged. */
  gone: boolean;
  swept: Promise<Ending>;
  resumed: boolean;
}

/** How a call ended, and the runs that it took. There are none when it was refused. */
export interface Conclusion {
  verdict: Verdict;
  evidence: Evidence;
  attempts: Attempt[];
  audit: ReadAudit;
  version?: string;
}

/** Steers one attempt, from its start until `close`. */
export type Steer = (child: Supervised) => {
  observe(fact: Fact): void;
  /** Whether the vendor has been sent a message that it has yet to answer. */
  expectsTurn?(): boolean;
  close(): void;
};

export const toolCallsLeft = ({ maxToolCalls }: Call, { toolCalls }: Attempt): number | undefined =>
  maxToolCalls === undefined ? undefined : maxToolCalls - toolCalls;

const LINGER_MS = 2000;

/** Runs the vendor once. */
export async function runAttempt(
  request: AttemptRequest,
  invocation: Invocation,
  context: CallContext,
  steer?: Steer,
): Promise<Attempt> {
  const { vendor, cwd, timeoutMs } = request;
  let linger: NodeJS.Timeout | undefined;
  let answered = false;
  // A vendor that is stopped after its result may print a second, "interrupted" one, which says nothing of the run.
  const isDismissed = () => answered && child.isStopping();

  const fold = new Fold({
    ...request,
    reader: invocation.reader,
    admitsAll: invocation.admitsAll,
    onStderr: context.onStderr,
    // The vendor is killed at once, because the refused step may be about to act.
    onHalt: () => child.stop('SIGKILL'),
    onFact(fact) {
      context.onFact?.(fact);
      if (answered && (fact.type === 'start' || fact.type === 'heard') && steered?.expectsTurn?.()) {
        answered = false;
        fold.beginTurn();
      }
      steered?.observe(fact);
      if (fact.type !== 'result' || answered || child.isStopping()) return;
      answered = true;
      if (!steered?.expectsTurn?.()) linger = setTimeout(child.stop, LINGER_MS, 'SIGTERM');
    },
  });
  let idled = false;
  const idle = watchIdle(request.idleTimeout, () => {
    if (answered || child.isStopping()) return;
    child.stop('SIGTERM');
    idled = child.isStopping();
  });
  const readInto = (lines: Fold['stdout']) => (chunk: Buffer) => {
    idle?.heard();
    context.onOutput?.();
    if (!isDismissed()) lines.push(chunk);
  };
  // agy finds its workspace by $PWD.
  const env = { ...vendorEnvironment(), ...vendor.env, ...invocation.env, PWD: cwd };
  const launch = { ...invocation, file: requireBinary(vendor), cwd, env, timeoutMs, signal: context.signal };
  const { outer } = invocation;
  const start = context.supervise ?? supervise;
  const child = start(confine(launch, outer), readInto(fold.stdout), readInto(fold.stderr));
  const steered = steer?.(child);
  const ending = await child.finished;
  const { exitCode, endedBy } = ending;
  idle?.stop();
  steered?.close();
  const run = fold.finish({
    exit_code: endedBy ? null : exitCode,
    deadline_hit: idled || (endedBy === 'timeout' && !answered),
  });
  clearTimeout(linger);
  // A run that cannot write is judged while its last processes are swept away.
  const canWrite = request.sandbox !== 'read-only';
  const gone = canWrite && (await child.ended).gone;
  if (canWrite && !gone)
    warn(
      'process-left',
      `a process that ${vendor.name} started may still be running, and may write in ${cwd}`,
    );

  await settleSandbox(run.evidence, run.sandboxSign, () => vendor.trySandbox?.(request, launch));
  run.evidence.route = invocation.route;
  if (outer) run.evidence.outer_sandbox = true;
  if (outer?.sandbox.failedToStart(ending)) run.evidence.halt = { cause: 'host-sandbox' };
  const planted = await findPlanted(request);
  run.evidence.halt ??= planted ?? null;
  if (idled) run.evidence.idle = true;
  if (endedBy === 'abort' && !answered) run.evidence.halt ??= { cause: 'interrupted' };
  if (!keepsConversation(request)) run.conversationId = undefined;
  return { ...run, exitCode, gone, swept: child.ended, resumed: request.conversation !== undefined };
}

const LONGEST_TICK_MS = 250;
const FEWEST_TICKS = 4;

/**
 * Calls `onIdle` while nothing has been heard for `seconds`. It counts ticks and reads no clock, so a suspension
 * of any length is one tick, and the output that piled up meanwhile is read before the next.
 */
export function watchIdle(seconds: number | undefined, onIdle: () => void) {
  if (seconds === undefined) return undefined;
  const limit = Math.max(FEWEST_TICKS, Math.ceil((seconds * 1000) / LONGEST_TICK_MS));
  let quiet = 0;
  const timer = setInterval(
    () => {
      // Timers run before pending output is read, so the verdict waits for that output.
      if (++quiet > limit) setImmediate(() => quiet > limit && onIdle());
    },
    (seconds * 1000) / limit,
  );
  return {
    heard() {
      quiet = 0;
    },
    stop: () => clearInterval(timer),
  };
}
