import type { Ending, Launch } from '../../os/processes/supervise.ts';
import type { MissingGrant } from './missing-grant.ts';

export type Role = 'setup' | 'verifier';

export interface CommandPlace extends Pick<Launch, 'cwd' | 'timeoutMs' | 'signal'> {
  role: Role;
  /** A private folder outside the checkout, which its commands share. The caller removes it with `removeFolder`. */
  home: string;
  /** Given when the commands work in the user's own checkout and not in a clone at `cwd`: what Git ignores there. */
  untracked?: string[];
  /** Paths in that checkout that the commands may not write, besides each `.git`. */
  readOnly?: string[];
}

/** What set-ups and verifiers may touch, in the checkouts of one repository. */
export interface Boundary {
  /** Call `putBack` once the command has ended, since secret files may be out of the clone until then. */
  launch(command: string, place: CommandPlace): Launch & { putBack?(): void };
  /** Throws if the sandbox failed before the command started, so that nobody takes that for the command's failure. */
  checkStarted(ending: Pick<Ending, 'sandboxFailed'>, output: string): void;
  /** Whether a command failed because its program is missing or cannot run. */
  couldNotStart(failed: { command: string; exit_code: number }, cwd: string): boolean;
  /** Keeps this home's package caches for later tasks. No code of a worker's may have run with that home. */
  keepCache(home: string): Promise<unknown>;
  /** Takes secrets out of a command's output, with the values of granted variables and of secret files. */
  mask(output: string): string;
  missingGrant(failed: {
    command: string;
    output: string;
    role: Role;
    cwd: string;
  }): MissingGrant | undefined;
  /** `left_open` grows with each launch. */
  summary: { sandbox: string | null; left_open: string[] };
}
