import { parseArgs } from 'node:util';
import { UsageError } from '../../base/errors.ts';
import { suggest } from '../../base/names.ts';
import { checkRange, type Option, optionName } from '../../base/options.ts';
import { RENAMED_FLAGS } from '../../base/triad-dispatch.ts';
import type { Command } from './command.ts';

type Parsed = Record<string, string | number | boolean | string[]>;

/** Splits the arguments leniently, so that a value may start with a dash. `parseValues` checks them. */
export function tokenize(args: string[], { options = {} }: Command) {
  const kinds = Object.entries(options).map(
    ([key, option]) =>
      [optionName(key, option), { type: option.type === 'boolean' ? 'boolean' : 'string' }] as const,
  );
  return parseArgs({ args, options: Object.fromEntries(kinds), strict: false, tokens: true }).tokens;
}

export function parseValues(
  tokens: ReturnType<typeof tokenize>,
  command: Command,
  name: string,
  subcommands: string[],
): Parsed {
  const help = `See \`agy-dispatch ${name} --help\`.`;
  const example = `For example, run \`agy-dispatch ${command.example}\`. `;
  const { options = {}, positionals = {} } = command;
  const slots = Object.entries(positionals);
  const parsed: Parsed = {};
  const flags = new Map(
    Object.entries(options).map(([key, option]) => [`--${optionName(key, option)}`, { key, option }]),
  );

  for (const flag of [...flags.values()]) if (flag.option.short) flags.set(`-${flag.option.short}`, flag);
  const negations = new Map(
    [...flags].flatMap(([flag, entry]) =>
      entry.option.negatable ? [[flag.replace('--', '--no-'), entry]] : [],
    ),
  );
  for (const [flag, entry] of negations) flags.set(flag, entry);

  for (const token of tokens) {
    if (token.kind === 'positional') {
      const [key, option] = (slots[0]?.[1].type === 'list' ? slots[0] : slots.shift()) ?? [];
      if (!key || !option)
        throw new UsageError(
          `unexpected argument "${token.value}"`,
          (suggest(`${name} ${token.value}`, subcommands) ||
            ('prompt' in options
              ? `Give a prompt ${'text' in positionals ? 'as one argument' : 'with --prompt'}, in quotes. A flag's value needs quotes too, if it has a space. `
              : example)) + help,
        );
      assign(parsed, key, key.toUpperCase(), option, token.value);
    } else if (token.kind === 'option') {
      const { rawName, value, inlineValue } = token;
      const { key, option } = flags.get(rawName) ?? {};
      const renamed = RENAMED_FLAGS[rawName];
      if (!key || !option)
        throw new UsageError(
          `${name} has no flag ${rawName}`,
          (renamed && flags.has(renamed)
            ? `Use ${renamed}, with a JSON Schema file. `
            : suggest(rawName, [...flags.keys()])) + help,
        );
      if (option.type === 'boolean' && value !== undefined)
        throw new UsageError(`${rawName} takes no value`, help);
      if (option.type !== 'boolean' && (value === undefined || (!inlineValue && flags.has(value))))
        throw new UsageError(`${rawName} needs a value`, help);
      if (option.type !== 'boolean') assign(parsed, key, rawName, option, value ?? '');
      else if (parsed[key] !== negations.has(rawName)) parsed[key] = !negations.has(rawName);
      else throw new UsageError(`${rawName} contradicts an earlier flag`, 'Give one of the two.');
    }
  }
  for (const [key, option] of Object.entries({ ...positionals, ...options })) {
    if (option.required && !(key in parsed))
      throw new UsageError(
        `${name} needs ${key in options ? `--${optionName(key, option)}` : key.toUpperCase()}`,
        example + help,
      );
  }
  return parsed;
}

function assign(parsed: Parsed, key: string, label: string, option: Option, value: string): void {
  const { type, choices } = option;
  const earlier = parsed[key];
  if (choices && !choices.includes(value))
    throw new UsageError(
      `${label} cannot be "${value}"`,
      `${suggest(value, choices)}Use one of: ${choices.join(', ')}.`,
    );
  if ((type === 'number' || type === 'integer') && !/^-?\d+(\.\d+)?$/.test(value))
    throw new UsageError(`${label} cannot be "${value}"`, 'Give a plain number, such as 30.');
  if (type === 'number' || type === 'integer') checkRange(Number(value), option, label);
  if (earlier !== undefined && type !== 'list' && type !== 'paths')
    throw new UsageError(`${label} is given twice`, 'Give it once.');
  const items = [...(Array.isArray(earlier) ? earlier : []), value];
  parsed[key] = {
    boolean: true,
    number: Number(value),
    integer: Number(value),
    string: value,
    path: value,
    schema: value,
    copies: value,
    commas: value.split(',').map((item) => item.trim()),
    list: items,
    paths: items,
  }[type];
}
