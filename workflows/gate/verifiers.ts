import { spawnSync } from 'node:child_process';
import { startWatchdog } from '../../wrapper/process/watchdog.ts';

/**
 * Runs the caller's commands on the caller's terminal, and says how the first one failed, if any did.
 * One may leave a server for the next, but nothing that keeps its environment outlives the last of them, or us.
 */
export async function runVerifiers(commands: string[], quiet: boolean): Promise<string | undefined> {
  const watchdog = startWatchdog();
  try {
    for (const [index, command] of commands.entries()) {
      const { status, signal, error } = spawnSync('bash', ['-c', command], {
        env: { ...process.env, ...watchdog.mark },
        stdio: ['inherit', quiet ? 2 : 'inherit', 'inherit'],
      });
      if (status !== 0)
        return `verifier ${index + 1} failed (${error?.message ?? signal ?? `exit ${status}`}): ${command}`;
    }
    return undefined;
  } finally {
    await watchdog.sweep();
  }
}
