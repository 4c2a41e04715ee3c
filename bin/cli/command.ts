import type { AdvisedError } from '../../base/errors.ts';
import type { Option, Options, RequestOf } from '../../base/options.ts';
import { strictOption } from '../../base/options.ts';
import type { Caller } from '../../workflows/context.ts';

/** One description feeds the parser, the help, shell completion and the types of `run`. */
export interface Command<O extends Options = Options, P extends Options = Options, Result = object> {
  summary: string;
  /** Arguments for `agy-dispatch`. */
  example: string;
  /** Leaves the command out of the help. */
  hidden?: boolean;
  /** These are listed in order. Only the last may be a `list`. */
  positionals?: P;
  options?: O;
  /** Every command takes `--json`, unless this is false. */
  json?: false;
  /** Runs even if the arguments turn out to be wrong. */
  before?(): unknown;
  /** Gives a result to print, whose `exit_code` is 0 if it has none. A command that prints for itself gives its exit code. */
  run(values: Values<O, P>, caller: Caller): Promise<Result | number> | Result | number;
  /** The result as plain lines, which scripts and agents read. */
  render?(result: NoInfer<Result>, values: Values<O, P>): string[];
  /** The result for a person at a terminal, in the standard of `screen.ts`. Without this, they get `render`. */
  screen?(result: NoInfer<Result>, values: Values<O, P>): string[] | Promise<string[]>;
  /** Keys that the JSON of an error has, besides those of any error. */
  errorKeys?: object;
  /** The JSON and the exit code of an error, where those differ wholly from a call's. */
  describeError?(error: AdvisedError): { exit_code: number };
}

type NoOptions = Record<never, Option>;
export type Values<O extends Options, P extends Options = NoOptions> = RequestOf<O> &
  RequestOf<P> & { json?: boolean };

export function defineCommand<
  Result extends object,
  const O extends Options = NoOptions,
  const P extends Options = NoOptions,
>(command: Command<O, P, Result>): Command {
  const flags = Object.entries(command.options ?? {}).filter(([, { internal }]) => !internal);
  if (command.json !== false)
    flags.push(['json', { type: 'boolean', group: 'output', describe: 'Print the result as JSON' }]);
  flags.push(['strict', strictOption]);
  return { ...command, options: Object.fromEntries(flags) } as unknown as Command;
}
