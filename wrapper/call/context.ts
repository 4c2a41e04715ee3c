import type { Config } from '../../base/config/schema.ts';
import type { supervise } from '../../base/os/supervise.ts';
import type { Fact } from '../stream/facts.ts';
import type { Inbox } from './inbox.ts';

/** What a call needs besides its request: the configuration, and ways to follow it and to end it early. */
export interface CallContext {
  config: Config;
  /** The flags of the command that is running. Advice names no others. */
  flags: string[];
  /** Starts the vendor's process. Tests play the stand-in without one. */
  supervise?: typeof supervise;
  signal?: AbortSignal;
  /** Present if the caller can steer the call while it runs. */
  inbox?: Inbox;
  /** Hears each fact of a run, for showing progress. A path inside the workspace is relative to it. */
  onFact?(fact: Fact): void;
  /** Hears that the vendor wrote something, whatever it was. */
  onOutput?(): void;
  /** Hears that the call will wait this long before it tries again. */
  onWait?(seconds: number): void;
  onStderr?(line: string, facts: Fact[]): void;
}
