import type { Argv } from 'yargs';
import { VERSION } from '../../base/installation.ts';
import { type Option, optionName } from '../../base/options.ts';
import { COMMANDS, GROUPS } from '../commands/index.ts';
import type { Command } from './command.ts';
import { print } from './output.ts';

type Entry = [words: string[], command: Command];

const YARGS_TYPES: Partial<Record<Option['type'], 'boolean' | 'number'>> = {
  boolean: 'boolean',
  number: 'number',
  integer: 'number',
};

const COMPLETION_SUMMARY = 'Print a completion script for bash or zsh';
const COMPLETION_HELP = `agy-dispatch completion

${COMPLETION_SUMMARY}

Example:
  agy-dispatch completion >> ~/.bashrc`;

/** Prints the help of the command that `words` name, or the overview if they name none. */
export async function printHelp(words: string[]): Promise<number> {
  const [first = ''] = words;
  if (!/^\w/.test(first) || first === 'help') await print(await overview());
  // Asked for help on `completion`, yargs would print the script itself.
  else if (first === 'completion') await print(COMPLETION_HELP);
  else await runYargs([...words, '--help']);
  return 0;
}

/** yargs does only a command's help and shell completion, because it takes longer to load than a whole call. */
export async function runYargs(argv: string[]): Promise<number> {
  const entries = await Promise.all(
    Object.entries(COMMANDS).map(async ([name, load]): Promise<Entry> => [name.split(' '), await load()]),
  );
  const { default: yargs } = await import('yargs');
  const root = yargs(argv)
    .scriptName('agy-dispatch')
    .version(VERSION)
    .detectLocale(false)
    .wrap(Math.min(100, process.stdout.columns || 80))
    .exitProcess(false);
  const visible = entries.filter(([, command]) => !command.hidden);
  await addCommands(root, visible).completion('completion', COMPLETION_SUMMARY).parseAsync();
  return 0;
}

function addCommands(parser: Argv, entries: Entry[]): Argv {
  for (const name of new Set(entries.map(([words]) => words[0]))) {
    const group = entries.filter(([words]) => words[0] === name);
    const own = group.find(([words]) => words.length === 1)?.[1];
    const below = group.flatMap(([[, ...rest], command]): Entry[] =>
      rest.length > 0 ? [[rest, command]] : [],
    );
    const slots = Object.entries(own?.positionals ?? {}).map(([key, option]) => slot(key, option));
    const summary = own?.summary ?? GROUPS[name ?? ''] ?? '';
    parser.command([name, ...slots].join(' '), summary, (child) =>
      describe(addCommands(child.version(false), below), own, below),
    );
  }
  return parser;
}

function slot(key: string, { type, required }: Option): string {
  const name = type === 'list' ? `${key}..` : key;
  return required ? `<${name}>` : `[${name}]`;
}

function describe(parser: Argv, command: Command | undefined, below: Entry[]): Argv {
  const kind = ({ type, describe, choices }: Option) =>
    ({
      type: YARGS_TYPES[type] ?? 'string',
      describe: type === 'list' || type === 'paths' ? `${describe} (may be repeated)` : describe,
      choices,
    }) as const;
  for (const [key, option] of Object.entries(command?.positionals ?? {}))
    parser.positional(key, kind(option)).option(key, { global: false });
  for (const [key, option] of Object.entries(command?.options ?? {}))
    parser.option(optionName(key, option), {
      ...kind(option),
      alias: option.short,
      demandOption: option.required,
      global: false,
    });
  return parser.epilogue(`Example:\n  agy-dispatch ${(command ?? below[0]?.[1])?.example}`);
}

/** Every command is here, or is a subcommand of one that is. */
const SECTIONS = {
  Everyday: ['ask', 'call', 'history', 'job', 'models', 'roles'],
  'Review and delegation': ['review', 'review check', 'waive', 'comment', 'fix', 'delegate', 'delegate land'],
  'Set-up and health': ['demo', 'setup', 'doctor', 'drift', 'hook', 'stats', 'off', 'on', 'completion'],
  'When a run fails': ['show', 'repair', 'apply', 'rules'],
  'For scripts and other tools': ['mcp', 'gate', 'audit check', 'classify'],
};

const OPENING = `agy-dispatch hands a question, a code review or a coding task to Google's
Antigravity CLI (agy) or to another coding agent, and checks what comes back.

Usage: agy-dispatch COMMAND [OPTIONS]`;

const CLOSING = `Examples:
  agy-dispatch demo
  agy-dispatch ask "Where is the retry logic?"
  agy-dispatch review --base main
  agy-dispatch delegate --verify "npm test" "Fix the date parser"

\`agy-dispatch COMMAND --help\` shows a command's options and subcommands, and
\`agy-dispatch --version\` prints the version. With options but no command,
agy-dispatch runs \`call\`.`;

/** Returns the text of `agy-dispatch --help`. */
async function overview(): Promise<string> {
  const names = Object.values(SECTIONS).flat();
  const width = Math.max(...names.map((name) => name.length));
  const describe = async (name: string) => `  ${name.padEnd(width)}  ${await summaryOf(name)}`;
  const sections = [];
  for (const [title, commands] of Object.entries(SECTIONS)) {
    const lines = await Promise.all(commands.map(describe));
    sections.push([`${title}:`, ...lines].join('\n'));
  }
  return [OPENING, ...sections, CLOSING].join('\n\n');
}

async function summaryOf(name: string): Promise<string | undefined> {
  if (name === 'completion') return COMPLETION_SUMMARY;
  return GROUPS[name] ?? (await COMMANDS[name]?.())?.summary;
}
