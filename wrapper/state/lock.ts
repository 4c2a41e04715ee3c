import { dirname } from 'node:path';
import { lock } from 'proper-lockfile';
import { hasCode, UsageError } from '../errors.ts';
import { warn } from '../log.ts';
import { makeFolder } from './files.ts';

/** A holder keeps its lock fresh, so one that was killed delays the next by this much at most. */
const STALE_MS = 5000;
const WAIT = { retries: 1200, minTimeout: 10, maxTimeout: 60, factor: 1.3, randomize: true };

/** Runs `action` while no other process does so for this path, which need not exist. */
export async function withLock<T>(path: string, action: () => T | Promise<T>): Promise<T> {
  makeFolder(dirname(path));
  const options = {
    realpath: false,
    stale: STALE_MS,
    update: 1000,
    onCompromised: () => warn(`the lock on ${path} was taken over`),
  };
  const release = await lock(path, options).catch((error) => {
    // Only a held lock is worth waiting for: a full or read-only disk fails at once.
    if (!hasCode(error, 'ELOCKED')) throw error;
    return lock(path, { ...options, retries: WAIT }).catch((cause) => {
      throw new UsageError(
        `${path} stayed locked for over a minute`,
        'Try again when fewer agy-dispatch commands are running.',
        { cause },
      );
    });
  });
  try {
    return await action();
  } finally {
    await release().catch(() => {});
  }
}
