import { AdvisedError } from '../../base/errors.ts';
import { signalExit } from '../../base/os/processes/supervise.ts';
import { collectSignals } from '../../base/os/windows/presence.ts';
import { isPersonLooking } from './output.ts';

/** SIGBREAK is Windows's Ctrl-Break. */
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK'] as const;

export interface Interruption {
  signal: AbortSignal;
  /** The exit code is 128 + n after signal n has arrived. */
  exitCode?: number;
}

export class InterruptedError extends AdvisedError {
  constructor(readonly exitCode: number) {
    super('interrupted', 'the command was interrupted before it had a result', 'Run it again.');
  }
}

/** Turns the first signal into an orderly stop. A second ends us at once, and the watchdog cleans up. */
export function catchSignals(): Interruption {
  const controller = new AbortController();
  const interruption: Interruption = { signal: controller.signal };
  function stop(received: NodeJS.Signals): void {
    // The terminal has echoed `^C`, and the next line would begin behind it.
    if (received === 'SIGINT' && isPersonLooking(process.stderr)) process.stderr.write('\r\x1b[K');
    // The listener is never removed, since the lock library kills the process if its own listener is the only one.
    if (interruption.exitCode) process.exit(interruption.exitCode);
    interruption.exitCode = signalExit(received);
    controller.abort();
  }
  for (const name of SIGNALS) process.on(name, stop);
  collectSignals();
  return interruption;
}

/** Runs work that a signal may cut short. It then exits 128 + n, with whatever result it had come to. */
export async function interruptible<T extends { exit_code: number }>(
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const interruption = catchSignals();
  const result = await work(interruption.signal).catch((error) => {
    throw interruption.exitCode ? new InterruptedError(interruption.exitCode) : error;
  });
  return { ...result, exit_code: interruption.exitCode ?? result.exit_code };
}
