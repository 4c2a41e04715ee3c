import { parseArgs } from 'node:util';
import { UsageError } from '../../wrapper/errors.ts';
import type { Command, Option, Options, Values } from './command.ts';

type Parsed = Record<string, string | number | boolean | string[]>;

/** Flags of triad-dispatch that have another name here. */
const RENAMED: Partial<Record<string, string>> = {
  '--pydantic': '--schema',
  '--json-schema-file': '--schema',
};

/** Lenient, so that a value may start with a dash, as a Markdown list does. `parseValues` is the strict one. */
export function tokenize(args: string[], { options }: Command) {
  const kinds = Object.entries(options).map(
    ([name, { type }]) => [name, { type: type === 'boolean' ? type : 'string' }] as const,
  );
  return parseArgs({ args, options: Object.fromEntries(kinds), strict: false, tokens: true }).tokens;
}

export function parseValues(
  tokens: ReturnType<typeof tokenize>,
  command: Command,
  name: string,
): Values<Options> {
  const help = `See \`agy-dispatch ${name} --help\`.`;
  const { options, positionals = {} } = command;
  const slots = Object.entries(positionals);
  const parsed: Parsed = {};
  const isFlag = (word: string) => word.startsWith('--') && Object.hasOwn(options, word.slice(2));

  for (const token of tokens) {
    if (token.kind === 'positional') {
      const [key, option] = (slots[0]?.[1].type === 'list' ? slots[0] : slots.shift()) ?? [];
      if (!key || !option)
        throw new UsageError(
          `unexpected argument "${token.value}"`,
          'prompt' in options ? `Give a prompt with --prompt, in quotes. ${help}` : help,
        );
      assign(parsed, key, key.toUpperCase(), option, token.value);
    } else if (token.kind === 'option') {
      const { rawName, value, inlineValue } = token;
      const option = isFlag(rawName) ? options[token.name] : undefined;
      const renamed = RENAMED[rawName];
      if (!option)
        throw new UsageError(
          `${name} has no flag ${rawName}`,
          renamed ? `Use ${renamed}, with a JSON Schema file. ${help}` : help,
        );
      if (option.type === 'boolean' && value !== undefined)
        throw new UsageError(`${rawName} takes no value`, help);
      if (option.type !== 'boolean' && (value === undefined || (!inlineValue && isFlag(value))))
        throw new UsageError(`${rawName} needs a value`, help);
      assign(parsed, token.name, rawName, option, value ?? '');
    }
  }
  for (const [key, { required }] of Object.entries({ ...positionals, ...options })) {
    if (required && !(key in parsed))
      throw new UsageError(`${name} needs ${key in options ? `--${key}` : key.toUpperCase()}`, help);
  }
  return parsed;
}

function assign(parsed: Parsed, key: string, label: string, { type, choices }: Option, value: string): void {
  const earlier = parsed[key];
  if (choices && !choices.includes(value))
    throw new UsageError(`${label} cannot be "${value}"`, `Use one of: ${choices.join(', ')}.`);
  if (type === 'number' && !/^-?\d+(\.\d+)?$/.test(value))
    throw new UsageError(`${label} cannot be "${value}"`, 'Give a plain number, such as 30.');
  if (earlier !== undefined && type !== 'list' && type !== 'boolean')
    throw new UsageError(`${label} is given twice`, 'Give it once.');
  parsed[key] = {
    boolean: true,
    number: Number(value),
    string: value,
    list: [...(Array.isArray(earlier) ? earlier : []), value],
  }[type];
}
