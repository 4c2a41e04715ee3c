import { constants } from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface Interruption {
  signal: AbortSignal;
  /** 128 + n, once signal n has come. */
  exitCode?: number;
}

/** Turns the first signal into an orderly stop. A second ends us at once, and the watchdog cleans up. */
export function catchSignals(): Interruption {
  const controller = new AbortController();
  const interruption: Interruption = { signal: controller.signal };
  function stop(received: NodeJS.Signals): void {
    // The listener stays: the lock library kills a process in which its own is the last.
    if (interruption.exitCode) process.exit(interruption.exitCode);
    interruption.exitCode = 128 + constants.signals[received];
    controller.abort();
  }
  for (const name of SIGNALS) process.on(name, stop);
  return interruption;
}
