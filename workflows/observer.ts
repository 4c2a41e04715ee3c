import type { Observer } from '../wrapper/call/attempt.ts';

/** How a caller follows a workflow that is made of several calls. */
export interface TaskObserver extends Observer {
  /** A line in our own words. */
  onProgress?(line: string): void;
}
