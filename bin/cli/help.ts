import { describeRange, FLAG_GROUPS, type Option, optionName } from '../../base/options.ts';
import { COMMANDS, GROUPS, visibleCommands } from '../commands/index.ts';
import type { Command } from './command.ts';
import { joinPresent, paint, print, wrap } from './output.ts';

type Row = [label: string, text: string];

const OPENING = `agy-dispatch hands a question, a code review or a coding task to Google's
Antigravity CLI (agy) or to another coding agent, and checks what comes back.`;

const EVERYDAY = [
  'ask',
  'review',
  'fix',
  'delegate',
  'delegate diff',
  'delegate land',
  'job',
  'show',
  'setup',
  'doctor',
];

const CLOSING = `  agy-dispatch demo
  agy-dispatch ask "Where is the retry logic?"
  agy-dispatch delegate --verify "npm test" "Fix the date parser"`;

const MORE: Row[] = [
  ['agy-dispatch help COMMAND', "Show a command's flags"],
  ['agy-dispatch help --all', 'List every command'],
];

/** These are the first words of all commands. */
const SECTIONS = {
  Questions: ['ask', 'call', 'history', 'models', 'roles'],
  Reviews: ['review', 'waive', 'comment', 'fix'],
  'Delegated tasks': ['delegate'],
  'Background jobs': ['job'],
  'Set-up and health': ['demo', 'setup', 'doctor', 'drift', 'hook', 'stats', 'off', 'on', 'completion'],
  'When a run fails': ['show', 'repair', 'apply', 'rules'],
  'For scripts and other tools': ['mcp', 'gate', 'audit', 'classify'],
};

const COMPLETION = {
  summary: 'Print a completion script for bash or zsh',
  example: 'completion >> ~/.bashrc',
};
type Topic = Pick<Command, 'summary' | 'example' | 'positionals' | 'options'>;

/** A longer label gets a line of its own. */
const LONGEST_LABEL = 25;

/** Prints the help of the command that `words` name, or an overview if they name none. */
export async function printHelp(words: string[]): Promise<number> {
  const [first = '', second] = words;
  const name = Object.hasOwn(COMMANDS, `${first} ${second}`) ? `${first} ${second}` : first;
  const isNamed = /^\w/.test(first) && first !== 'help';
  const blocks = await (isNamed ? commandHelp(name) : words.includes('--all') ? everyCommand() : overview());
  await print(joinPresent(blocks, '\n\n'));
  return 0;
}

async function overview(): Promise<string[]> {
  const everyday = new Map(await visibleCommands(EVERYDAY));
  const rows = EVERYDAY.map((name): Row => [name, everyday.get(name)?.summary ?? GROUPS[name] ?? '']);
  return [
    OPENING,
    ...sections({ 'Everyday commands': rows }),
    `${heading('Examples')}\n${CLOSING}`,
    list(MORE),
  ];
}

async function everyCommand(): Promise<string[]> {
  const listed = Object.entries(SECTIONS).map(async ([title, words]) => {
    const topics = (await Promise.all(words.map(topicsUnder))).flat();
    return [title, topics.map(summaryRow)] as const;
  });
  return [
    OPENING,
    ...sections(Object.fromEntries(await Promise.all(listed))),
    wrap(
      "`agy-dispatch help COMMAND` shows a command's flags, and `agy-dispatch --version` prints the version. With flags but no command, agy-dispatch runs `call`.",
      0,
    ).join('\n'),
  ];
}

/** Gives the command of this name, if there is one, and its subcommands. */
async function topicsUnder(name: string): Promise<[string, Topic][]> {
  if (name === 'completion') return [[name, COMPLETION]];
  return visibleCommands(Object.keys(COMMANDS).filter((other) => `${other} `.startsWith(`${name} `)));
}

const summaryRow = ([name, { summary }]: [string, Topic]): Row => [name, summary];

async function commandHelp(name: string): Promise<string[]> {
  const topics = await topicsUnder(name);
  const own: Topic | undefined = name === 'completion' ? COMPLETION : await COMMANDS[name]?.();
  const positionals = Object.entries(own?.positionals ?? {});
  const flags = Object.entries(own?.options ?? {});
  const required = flags.filter(([, { required }]) => required).map(([key, option]) => spell(key, option));
  const usage = own ? [...positionals.map(slot), ...required, flags.length > 0 && '[FLAGS]'] : ['COMMAND'];
  const rowsOf = (group?: string) =>
    flags
      .filter(([, option]) => option.group === group)
      .map(([key, option]): Row => [spell(key, option), explain(option)]);
  return [
    wrap(`${own?.summary ?? GROUPS[name]}.`, 0).join('\n'),
    `${heading('Usage')} ${joinPresent(['agy-dispatch', name, ...usage], ' ')}`,
    `${heading('Example')}\n  agy-dispatch ${(own ?? topics[0]?.[1])?.example}`,
    ...sections({
      Commands: topics.filter(([other]) => other !== name).map(summaryRow),
      Arguments: positionals.map(([key, option]) => [key.toUpperCase(), explain(option)]),
      Flags: rowsOf(undefined),
      ...Object.fromEntries(Object.entries(FLAG_GROUPS).map(([group, title]) => [title, rowsOf(group)])),
    }),
  ];
}

function slot([key, { type, required }]: [string, Option]): string {
  const name = key.toUpperCase() + (type === 'list' ? '...' : '');
  return required ? name : `[${name}]`;
}

const VALUES: Partial<Record<Option['type'], string>> = {
  path: 'PATH',
  paths: 'PATH',
  number: 'N',
  integer: 'N',
  commas: 'A,B',
};

function spell(key: string, option: Option): string {
  const { type, short, negatable, value } = option;
  const name = optionName(key, option);
  const spellings = joinPresent([short && `-${short}`, `--${name}`, negatable && `--no-${name}`]);
  return type === 'boolean' ? spellings : `${spellings} ${value ?? VALUES[type] ?? name.toUpperCase()}`;
}

function explain(option: Option): string {
  const { describe, type, choices = [], min, above, max } = option;
  return joinPresent(
    [
      `${describe}.`,
      choices.length > 1 && `Give ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(choices)}.`,
      (min ?? above ?? max) !== undefined && `Give ${describeRange(option)}.`,
      (type === 'list' || type === 'paths') && 'You can repeat it.',
    ],
    ' ',
  );
}

const heading = (title: string) => paint('bold', `${title}:`);

/** Lays out the lists that have rows, with one column for the labels of all. */
function sections(lists: Record<string, Row[]>): string[] {
  const all = Object.values(lists).flat();
  return Object.entries(lists).flatMap(([title, rows]) =>
    rows.length > 0 ? [`${heading(title)}\n${list(rows, all)}`] : [],
  );
}

function list(rows: Row[], all = rows): string {
  const width = Math.max(
    0,
    ...all.map(([label]) => label.length).filter((length) => length <= LONGEST_LABEL),
  );
  const indent = ' '.repeat(width + 4);
  const lead = (label: string) =>
    label.length > width ? `  ${label}\n${indent}` : `  ${label}`.padEnd(indent.length);
  return rows.map(([label, text]) => lead(label) + wrap(text, indent.length).join(`\n${indent}`)).join('\n');
}
