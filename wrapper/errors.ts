import {
  MISSING_BINARY_EXIT,
  type NextAction,
  TOKENS,
  type Token,
  USAGE_EXIT,
} from '../classifier/tokens.ts';

/** Something that the caller must put right. A vendor's failures are verdicts, and are never thrown. */
export class UsageError extends Error {
  readonly exitCode: number = USAGE_EXIT;
  readonly nextAction: NextAction = 'fix-call';
  readonly token: Token | null = null;
  readonly advice: string;

  constructor(reason: string, advice: string, options?: ErrorOptions) {
    super(reason, options);
    this.advice = advice;
  }
}

export class MissingBinaryError extends UsageError {
  override readonly exitCode = MISSING_BINARY_EXIT;
  override readonly nextAction = 'ask-user';
}

/** For a command that would make calls, when all of them would be refused. */
export class ConflictError extends UsageError {
  override readonly token = 'config-conflict';
  override readonly exitCode = TOKENS[this.token].exitCode;
  override readonly nextAction = TOKENS[this.token].nextAction;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** The first few things that a schema found wrong, as one line. */
export function describeIssues(issues: readonly { path: PropertyKey[]; message: string }[]): string {
  return issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message))
    .join('; ');
}

/** Not the caller's fault, so it must not pass for a usage error. */
export class InternalError extends UsageError {
  override readonly exitCode = 70;
  override readonly nextAction = 'ask-user';
}

/** Whatever was thrown, as an error with advice. */
export function explain(error: unknown): UsageError {
  if (error instanceof UsageError) return error;
  if (error instanceof Error && 'syscall' in error) {
    return new UsageError(error.message, 'Check that path, its permissions and the free space on its disk.', {
      cause: error,
    });
  }
  return new InternalError(
    `internal error: ${messageOf(error)}`,
    'This is a bug in agy-dispatch. Please report it.',
    { cause: error },
  );
}

export class InterruptedError extends UsageError {
  override readonly nextAction = 'retry-later';

  constructor(override readonly exitCode: number) {
    super('it was interrupted before it had a result', 'Run it again.');
  }
}
