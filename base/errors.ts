import { maskSecrets } from './secrets/find.ts';

/** Each kind of error, with its exit code and next action. A vendor's failure is a verdict, and is never thrown. */
export const ERROR_KINDS = {
  usage: { exitCode: 3, nextAction: 'fix-call' },
  machine: { exitCode: 3, nextAction: 'ask-user' },
  'missing-binary': { exitCode: 4, nextAction: 'ask-user' },
  conflict: { exitCode: 65, nextAction: 'ask-user' },
  pending: { exitCode: 2, nextAction: 'retry-later' },
  interrupted: { exitCode: 130, nextAction: 'retry-later' },
  bug: { exitCode: 70, nextAction: 'ask-user' },
} as const;

/** An error in our own words, with advice on what to do next. A key in what it quotes is masked. */
export class AdvisedError extends Error {
  readonly advice: string;

  constructor(
    readonly kind: keyof typeof ERROR_KINDS,
    reason: string,
    advice: string,
    options?: ErrorOptions,
  ) {
    super(maskSecrets(reason), options);
    this.advice = maskSecrets(advice);
  }
}

/** A mistake that the caller can put right by changing the request. */
export class UsageError extends AdvisedError {
  constructor(reason: string, advice: string, options?: ErrorOptions) {
    super('usage', reason, advice, options);
  }
}

/** A fault that no change to the request can mend, such as a full disk. */
export class MachineError extends AdvisedError {
  constructor(reason: string, advice: string, options?: ErrorOptions) {
    super('machine', reason, advice, options);
  }
}

export const READ_ONLY_ADVICE =
  "That path is read-only here. Inside an agent's sandbox, run the command with escalated permissions, which a person must approve. Elsewhere, check how its disk is mounted.";

/** Turns whatever was thrown into an error with advice. */
export function explain(cause: unknown): AdvisedError {
  if (cause instanceof AdvisedError) return cause;
  if (cause instanceof Error && 'syscall' in cause) {
    const advice = hasCode(cause, 'EROFS')
      ? READ_ONLY_ADVICE
      : 'Check that path, its permissions and the free space on its disk.';
    return new MachineError(cause.message, advice, { cause });
  }
  const advice = 'This is a bug in agy-dispatch. Please report it.';
  return new AdvisedError('bug', `internal error: ${messageOf(cause)}`, advice, { cause });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** Returns `fallback` if `action` throws. Use it only where the cause of a failure makes no difference. */
export function tryOr<T>(action: () => T, fallback: T): T {
  try {
    return action();
  } catch {
    return fallback;
  }
}

/** Lists the first few problems that a schema found, on one line. */
export function describeIssues(issues: readonly { path: PropertyKey[]; message: string }[]): string {
  return issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message))
    .join('; ');
}
