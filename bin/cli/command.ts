import type { UsageError } from '../../wrapper/errors.ts';

export interface Option {
  /** `list` may be given many times. */
  type: 'string' | 'number' | 'boolean' | 'list';
  describe: string;
  choices?: readonly string[];
  required?: boolean;
}

export type Options = Record<string, Option>;

type Value<O extends Option> = O extends { choices: readonly (infer Choice)[] }
  ? Choice
  : { string: string; number: number; boolean: boolean; list: string[] }[O['type']];

export type Values<O extends Options> = {
  [Name in keyof O]: O[Name] extends { required: true } ? Value<O[Name]> : Value<O[Name]> | undefined;
};

/** One description feeds the parser, the help, shell completion and the types of `run`. */
export interface Command<O extends Options = Options, P extends Options = Options> {
  summary: string;
  /** Arguments for `agy-dispatch`. */
  example: string;
  /** Left out of the help. */
  hidden?: boolean;
  /** In order. Only the last may be a `list`. */
  positionals?: P;
  options: O;
  /** Runs even if the arguments turn out to be wrong. */
  before?(): void;
  /** Gives the exit code. */
  run(values: Values<O> & Values<P>): Promise<number>;
  /** What `--json` prints for an error, and the exit code, where those differ from a call's. */
  describeError?(error: UsageError): { exit_code: number };
}

export function defineCommand<const O extends Options, const P extends Options = Record<never, Option>>(
  command: Command<O, P>,
): Command {
  return command as unknown as Command;
}

export const background = { type: 'boolean', describe: 'Run it as a job, and print its id' } as const;
export const json = { type: 'boolean', describe: 'Print the result as JSON' } as const;

/** For commands that stand in for another tool's script, to whose callers a usage error is 64. */
export function peerUsageError({ message, advice }: UsageError) {
  return { exit_code: 64, reason: message, advice };
}
