import { explain, UsageError } from '../../base/errors.ts';
import { VERSION } from '../../base/installation.ts';
import { suggest } from '../../base/names.ts';
import { flagsOf } from '../../base/options.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import { onWarning } from '../../base/warnings.ts';
import { upgradeIfNeeded } from '../../workflows/upgrade/upgrade.ts';
import { errorReport } from '../../wrapper/call/report.ts';
import { COMMANDS, GROUPS } from '../commands/index.ts';
import type { Command } from './command.ts';
import {
  checkStdout,
  isPersonLooking,
  keepPlainLines,
  log,
  print,
  printError,
  printJson,
  printResult,
  tell,
} from './output.ts';
import { parseValues, tokenize } from './parse.ts';
import { InterruptedError } from './signals.ts';

const HELP_FLAGS = ['--help', '-h'];
const TOPICS = [...Object.keys(COMMANDS), ...Object.keys(GROUPS), 'help', 'completion'];

/** Runs one command line and returns its exit code. Every error is caught and reported here. */
export async function runCommandLine(argv: string[]): Promise<number> {
  onWarning(({ message }) => log(`warning: ${message}`));
  // A dumb terminal cannot take a line back.
  const showsProgress = isPersonLooking(process.stderr) && process.env.TERM !== 'dumb';
  if (argv.includes('--json')) keepPlainLines();
  const [first = ''] = argv;
  let command: Command | undefined;
  try {
    if (first === '--version') {
      await print(VERSION);
      return 0;
    }
    if (first === 'help' || HELP_FLAGS.includes(first) || (argv.length === 0 && process.stdin.isTTY))
      return await help(argv.slice(1));
    if (HELP_FLAGS.includes(argv[1] ?? '') && (first === 'completion' || subcommandsOf(first).length > 0))
      return await help([first]);
    if (first === 'completion' || first === '--get-yargs-completions')
      return await (await import('../completion.ts')).complete(argv);

    const { name, load, args, implied } = findCommand(argv);
    command = await load();
    // A mistyped command must never become a paid call, so only a command that is named takes TEXT.
    if (implied) command = { ...command, positionals: {} };
    const tokens = tokenize(args, command);
    if (tokens.some((token) => token.kind === 'option' && HELP_FLAGS.includes(token.rawName)))
      return await help(name.split(' '));
    await command.before?.();
    const { strict, ...values } = parseValues(tokens, command, name, subcommandsOf(name));
    await upgradeIfNeeded();
    const result = await command.run(values, {
      flags: flagsOf(command.options ?? {}),
      strict: strict === true,
      ...(showsProgress && (await import('../live/progress.ts')).showProgress()),
    });
    const { render, screen } = command;
    if (typeof result !== 'number')
      await printResult(
        result,
        'json' in values,
        () => render?.(result, values) ?? [],
        screen && (() => screen(result, values)),
      );
    checkStdout();
    if (typeof result === 'number') return result;
    return 'exit_code' in result ? Number(result.exit_code) : 0;
  } catch (error) {
    return reportError(error, command, argv.includes('--json'));
  }
}

/** The command comes first, so that a host's rule for `agy-dispatch ask` can match nothing else. */
function findCommand(argv: string[]) {
  const [first = '', second = ''] = argv;
  const implied = first === '' || first.startsWith('-');
  const named = Object.hasOwn(COMMANDS, `${first} ${second}`) ? `${first} ${second}` : first;
  const name = implied ? 'call' : named;
  const load = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (load) return { name, load, implied, args: implied ? argv : argv.slice(name.split(' ').length) };
  throw unknownCommand(first, second);
}

function unknownCommand(first: string, second: string): UsageError {
  const subcommands = subcommandsOf(first);
  if (subcommands.length > 0)
    return new UsageError(
      /^\w/.test(second) ? `there is no command "${first} ${second}"` : `${first} needs a subcommand`,
      `${suggest(`${first} ${second}`, subcommands)}\`agy-dispatch ${first} --help\` lists the subcommands.`,
    );
  // Somebody who types `status` is pointed to `job status`.
  const whole = TOPICS.find((name) => name.endsWith(` ${first}`)) ?? first;
  return new UsageError(
    `there is no command "${first}"`,
    `${suggest(whole, TOPICS) || 'A prompt goes after `ask`, or after --prompt. '}\`agy-dispatch --help\` lists the commands.`,
  );
}

function subcommandsOf(group: string): string[] {
  return Object.keys(COMMANDS).filter((name) => name.startsWith(`${group} `));
}

async function help(words: string[]): Promise<number> {
  const [first = '', second = ''] = words;
  const isUnknown = (topic: string, word: string) => /^\w/.test(word) && !TOPICS.includes(topic);
  if (isUnknown(first, first) || (subcommandsOf(first).length > 0 && isUnknown(`${first} ${second}`, second)))
    throw unknownCommand(first, second);
  return (await import('./help.ts')).printHelp(words);
}

async function reportError(thrown: unknown, command: Command | undefined, json: boolean): Promise<number> {
  const error = explain(thrown);
  if (error.kind === 'bug' && thrown instanceof Error) tell([maskSecrets(`${thrown.stack}`)]);
  const report = command?.describeError?.(error) ?? { ...command?.errorKeys, ...errorReport(error) };
  if (error instanceof InterruptedError) report.exit_code = error.exitCode;
  if (json) await printJson(report);
  printError(error.message, error.advice);
  return report.exit_code;
}
