import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { hasCode, MachineError } from '../errors.ts';
import { isHeldOpen, rmSync } from '../os/files.ts';
import { dirname } from '../os/path.ts';
import { steadyNow } from '../time.ts';
import { warn } from '../warnings.ts';
import { makeFolder } from './files.ts';

/** A holder keeps refreshing its lock. If it is killed, the next process waits about this long before taking over. */
const STALE_MS = 5000;
const WAIT_MS = 60_000;

type Release = () => Promise<void>;

/** Runs `action` while no other process does so for this path, which need not exist. */
export async function withLock<T>(path: string, action: () => T | Promise<T>): Promise<T> {
  makeFolder(dirname(path));
  const release = await waitForLock(path);
  try {
    return await action();
  } finally {
    await release().catch(() => {});
  }
}

async function waitForLock(path: string): Promise<Release> {
  const deadline = steadyNow() + WAIT_MS;
  const isStale = watchLock(path);
  const isTakeoverStale = watchLock(`${path}.takeover`);
  let answeredAt = steadyNow();
  while (steadyNow() < deadline) {
    try {
      if (isTakeoverStale()) breakLock(`${path}.takeover`);
      return await (isStale() ? takeOver(path, isStale) : tryLock(path));
    } catch (error) {
      // Only a held lock is worth waiting for: a full or read-only disk fails at once.
      if (hasCode(error, 'ELOCKED')) answeredAt = steadyNow();
      // Windows denies access to a lock that was given up, until the last program has closed it.
      else if (!isHeldOpen(error) || steadyNow() - answeredAt > STALE_MS) throw error;
    }
    await sleep(10 + Math.random() * 50);
  }
  throw new MachineError(
    `${path} stayed locked for over a minute`,
    'Try again when fewer agy-dispatch commands are running.',
  );
}

/**
 * Returns a function that says whether the lock's holder has stopped refreshing it. After the clock was set back, the
 * lock's date says nothing, so a lock that is seen not to change is stale too.
 */
function watchLock(path: string): () => boolean {
  let last = { mtimeMs: 0, seenAt: 0 };
  return () => {
    const mtimeMs = statSync(`${path}.lock`, { throwIfNoEntry: false })?.mtimeMs;
    if (mtimeMs === undefined) return false;
    if (mtimeMs !== last.mtimeMs) last = { mtimeMs, seenAt: steadyNow() };
    return Math.max(Date.now() - mtimeMs, steadyNow() - last.seenAt) > STALE_MS;
  };
}

/** Waiters take over one at a time. If two saw the same stale lock, the slower would remove the other's new one. */
async function takeOver(path: string, isStale: () => boolean): Promise<Release> {
  const release = await tryLock(`${path}.takeover`);
  try {
    if (isStale()) breakLock(path);
    return await tryLock(path);
  } finally {
    await release().catch(() => {});
  }
}

const breakLock = (path: string) => rmSync(`${path}.lock`, { recursive: true, force: true });

function tryLock(path: string): Promise<Release> {
  const onCompromised = () => warn('lock-taken-over', `the lock on ${path} was taken over`);
  return lock(path, { realpath: false, stale: Infinity, update: 1000, onCompromised });
}
