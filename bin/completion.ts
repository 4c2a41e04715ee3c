import type { Argv } from 'yargs';
import { optionName } from '../base/options.ts';
import type { Command } from './cli/command.ts';
import { GROUPS, visibleCommands } from './commands/index.ts';

type Entry = [words: string[], command: Command];

/** Prints the shell's completion script, or answers that script. yargs does nothing else, as it is slow to load. */
export async function complete(argv: string[]): Promise<number> {
  const entries = (await visibleCommands()).map(([name, command]): Entry => [name.split(' '), command]);
  const { default: yargs } = await import('yargs');
  const root = yargs(argv).scriptName('agy-dispatch').detectLocale(false).exitProcess(false);
  await addCommands(root, entries).completion('completion', 'Print a completion script').parseAsync();
  return 0;
}

function addCommands(parser: Argv, entries: Entry[]): Argv {
  for (const name of new Set(entries.map(([[first = '']]) => first))) {
    const group = entries.filter(([words]) => words[0] === name);
    const own = group.find(([words]) => words.length === 1)?.[1];
    const below = group.flatMap(([[, ...rest], command]): Entry[] =>
      rest.length > 0 ? [[rest, command]] : [],
    );
    parser.command(name, own?.summary ?? GROUPS[name] ?? '', (child) => {
      addCommands(child.version(false), below);
      for (const [key, option] of Object.entries(own?.options ?? {})) {
        const { type, describe, choices, short } = option;
        const kind = type === 'boolean' ? type : 'string';
        child.option(optionName(key, option), { type: kind, describe, choices, alias: short, global: false });
      }
      return child;
    });
  }
  return parser;
}
