import { errorReport } from '../../wrapper/call/make-report.ts';
import { explain, InternalError, UsageError } from '../../wrapper/errors.ts';
import { VERSION } from '../../wrapper/installation.ts';
import { COMMANDS } from '../commands/index.ts';
import type { Command } from './command.ts';
import { paragraph, print, printJson } from './output.ts';
import { parseValues, tokenize } from './parse.ts';
import { checkStdout } from './stdout.ts';

const HELP_FLAGS = ['--help', '-h'];

/** Runs one command line and gives its exit code. Every error ends here. */
export async function runCommandLine(argv: string[]): Promise<number> {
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
      return await (await import('./help.ts')).runYargs(argv);

    const { name, load, args } = findCommand(argv);
    command = (await load()).command;
    const tokens = tokenize(args, command);
    if (tokens.some((token) => token.kind === 'option' && HELP_FLAGS.includes(token.rawName)))
      return await help(name.split(' '));
    command.before?.();
    const exitCode = await command.run(parseValues(tokens, command, name));
    checkStdout();
    return exitCode;
  } catch (error) {
    return reportError(error, command, argv.includes('--json'));
  }
}

/** The command comes first, so that a host's rule for `agy-dispatch ask` can match nothing else. */
function findCommand(argv: string[]) {
  const [first = '', second] = argv;
  const implied = first === '' || first.startsWith('-');
  const name = implied
    ? 'call'
    : Object.hasOwn(COMMANDS, `${first} ${second}`)
      ? `${first} ${second}`
      : first;
  const load = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (load) return { name, load, args: implied ? argv : argv.slice(name.split(' ').length) };
  const choices = subcommandsOf(first);
  if (choices.length > 0)
    throw new UsageError(`${first} needs a subcommand`, `\`agy-dispatch ${first} --help\` lists them.`);
  throw new UsageError(
    `there is no command "${first}"`,
    'Give a prompt with --prompt; `agy-dispatch --help` lists the commands.',
  );
}

function subcommandsOf(group: string): string[] {
  return Object.keys(COMMANDS).filter((name) => name.startsWith(`${group} `));
}

async function help(words: string[]): Promise<number> {
  const { COMPLETION_HELP, runYargs } = await import('./help.ts');
  if (words[0] !== 'completion') return runYargs([...words, '--help']);
  // yargs would print the script.
  await print(COMPLETION_HELP);
  return 0;
}

async function reportError(thrown: unknown, command: Command | undefined, json: boolean): Promise<number> {
  const error = explain(thrown);
  if (error instanceof InternalError && thrown instanceof Error) process.stderr.write(`${thrown.stack}\n`);
  const report = command?.describeError?.(error) ?? errorReport(error);
  if (json) await printJson(report);
  process.stderr.write(`${paragraph(`agy-dispatch: ${error.message}`)}\n${paragraph(error.advice)}\n`);
  return report.exit_code;
}
