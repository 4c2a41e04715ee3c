import { AsyncLocalStorage } from 'node:async_hooks';
import { steadyNow } from './time.ts';

// `job extend` lengthens every time limit of a job's turn while it runs. A deadline never includes that extra time,
// which is asked for anew whenever it matters.

export const MAX_EXTRA_SECONDS = 86_400;

const grant = new AsyncLocalStorage<() => number>();

/** Runs `action` with time limits that are longer by as many seconds as `read` gives at that moment. */
export const withExtraTime = <T>(read: () => number, action: () => T): T => grant.run(read, action);

export const extraMs = (): number => (grant.getStore()?.() ?? 0) * 1000;

/** The most that a time limit may grow by, for a program that is told its limit only once. */
export const mostExtraMs = (): number => (grant.getStore() ? MAX_EXTRA_SECONDS * 1000 : 0);

export const msUntil = (deadline: number): number => deadline + extraMs() - steadyNow();
