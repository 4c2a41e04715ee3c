import { vendorEnvironment } from '../environment.ts';
import { supervise } from '../process/supervise.ts';
import type { Fact } from '../stream/facts.ts';
import { Fold, type Run } from '../stream/fold.ts';
import { requireBinary } from '../vendors/binary.ts';
import type { Turn } from '../vendors/vendor.ts';

/** How a caller follows a call, and ends it early. */
export interface Observer {
  signal?: AbortSignal;
  onFact?: (fact: Fact) => void;
  onStderr?: (line: string) => void;
}

export interface Attempt extends Run {
  /** As the process really ended, even when we ended it. */
  exitCode: number;
  gone: boolean;
  resumed: boolean;
}

const LINGER_MS = 2000;

/** Runs the vendor once. */
export async function runAttempt(turn: Turn, observer: Observer): Promise<Attempt> {
  const { vendor, cwd, timeoutMs } = turn;
  const timeUpAt = Date.now() + timeoutMs;
  let linger: NodeJS.Timeout | undefined;
  let [answered, listening] = [false, true];

  /** What a vendor says as it is killed after its result, such as a second "interrupted" result, is not the run's. */
  function dismiss(): void {
    listening = false;
    child.stop('SIGTERM');
  }

  const fold = new Fold({
    ...turn,
    onStderr: observer.onStderr,
    // No grace: the step that was refused may be about to act.
    onHalt: () => child.stop('SIGKILL'),
    onFact(fact) {
      observer.onFact?.(fact);
      if (fact.type !== 'result' || answered || Date.now() >= timeUpAt || observer.signal?.aborted) return;
      answered = true;
      linger = setTimeout(dismiss, Math.min(LINGER_MS, timeUpAt - Date.now()));
    },
  });
  const { args, stdin } = vendor.invoke(turn);
  // agy finds its workspace by $PWD.
  const env = { ...vendorEnvironment(), ...vendor.env, PWD: cwd };
  const child = supervise(
    { file: requireBinary(vendor), args, stdin, cwd, env, timeoutMs, signal: observer.signal },
    (chunk) => listening && fold.stdout.push(chunk),
    (chunk) => listening && fold.stderr.push(chunk),
  );
  const { exitCode, endedBy, gone } = await child.ended;

  const run = fold.finish({
    exit_code: endedBy ? null : exitCode,
    deadline_hit: endedBy === 'timeout' && !answered,
  });
  clearTimeout(linger);
  if (endedBy === 'abort' && !answered) run.evidence.halt ??= { cause: 'interrupted' };
  return { ...run, exitCode, gone, resumed: turn.conversation !== undefined };
}
