import { parseArgs } from 'node:util';
import { UsageError } from '../../base/errors.ts';
import { suggest } from '../../base/names.ts';
import { checkRange, type Option, type Options, optionName } from '../../base/options.ts';
import { RENAMED_FLAGS } from '../../base/triad-dispatch.ts';
import type { Command } from './command.ts';

type Value = string | number | boolean | string[];
type Token = ReturnType<typeof tokenize>[number];

interface Flag {
  key: string;
  option: Option;
  isNegation?: boolean;
}

/** Splits the arguments leniently, so that a value may start with a dash. `parseValues` checks them. */
export function tokenize(args: string[], { options = {} }: Command) {
  const kinds = Object.entries(options).map(
    ([key, option]) =>
      [optionName(key, option), { type: option.type === 'boolean' ? 'boolean' : 'string' }] as const,
  );
  return parseArgs({ args, options: Object.fromEntries(kinds), strict: false, tokens: true }).tokens;
}

/** Checks the arguments against the command's table, and refuses the first that does not fit. */
export function parseValues(tokens: Token[], command: Command, name: string, subcommands: string[]) {
  const { options = {}, positionals = {} } = command;
  const help = `See \`agy-dispatch ${name} --help\`.`;
  const example = `For example, run \`agy-dispatch ${command.example}\`. `;
  const flags = spellingsOf(options);
  const slots = Object.entries(positionals);
  const values: Record<string, Value> = {};

  function takePositional(text: string): void {
    const [key, option] = (slots[0]?.[1].type === 'list' ? slots[0] : slots.shift()) ?? [];
    if (!key || !option) {
      const quoting = `Give a prompt ${'text' in positionals ? 'as one argument' : 'with --prompt'}, in quotes. A flag's value needs quotes too, if it has a space. `;
      const hint = suggest(`${name} ${text}`, subcommands) || ('prompt' in options ? quoting : example);
      throw new UsageError(`unexpected argument "${text}"`, hint + help);
    }
    values[key] = readValue(text, option, key.toUpperCase(), values[key]);
  }

  function takeFlag({ rawName, value, inlineValue }: Token & { kind: 'option' }): void {
    const flag = flags.get(rawName);
    if (!flag) throw new UsageError(`${name} has no flag ${rawName}`, suggestFlag(rawName, flags) + help);
    const { key, option, isNegation = false } = flag;
    if (option.type === 'boolean') {
      if (value !== undefined) throw new UsageError(`${rawName} takes no value`, help);
      if (values[key] === isNegation)
        throw new UsageError(`${rawName} contradicts an earlier flag`, 'Give one of the two.');
      values[key] = !isNegation;
    } else {
      if (value === undefined || (!inlineValue && flags.has(value)))
        throw new UsageError(`${rawName} needs a value`, help);
      values[key] = readValue(value, option, rawName, values[key]);
    }
  }

  for (const token of tokens) {
    if (token.kind === 'positional') takePositional(token.value);
    if (token.kind === 'option') takeFlag(token);
  }
  for (const [key, option] of Object.entries({ ...positionals, ...options })) {
    const label = key in options ? `--${optionName(key, option)}` : key.toUpperCase();
    if (option.required && !(key in values)) throw new UsageError(`${name} needs ${label}`, example + help);
  }
  return values;
}

function spellingsOf(options: Options): Map<string, Flag> {
  const flags = new Map<string, Flag>();
  for (const [key, option] of Object.entries(options)) {
    const name = optionName(key, option);
    flags.set(`--${name}`, { key, option });
    if (option.short) flags.set(`-${option.short}`, { key, option });
    if (option.negatable) flags.set(`--no-${name}`, { key, option, isNegation: true });
  }
  return flags;
}

function suggestFlag(typed: string, flags: Map<string, Flag>): string {
  const renamed = RENAMED_FLAGS[typed];
  if (renamed && flags.has(renamed)) return `Use ${renamed}, with a JSON Schema file. `;
  return suggest(typed, [...flags.keys()]);
}

function readValue(text: string, option: Option, label: string, earlier: Value | undefined): Value {
  const { type, choices } = option;
  const refusal = (advice: string) => new UsageError(`${label} cannot be "${text}"`, advice);
  if (choices && !choices.includes(text))
    throw refusal(`${suggest(text, choices)}Use one of: ${choices.join(', ')}.`);
  if (type === 'list' || type === 'paths') return [...(Array.isArray(earlier) ? earlier : []), text];
  if (earlier !== undefined) throw new UsageError(`${label} is given twice`, 'Give it once.');
  if (type === 'commas') return text.split(',').map((item) => item.trim());
  if (type !== 'number' && type !== 'integer') return text;
  if (!/^-?\d+(\.\d+)?$/.test(text)) throw refusal('Give a plain number, such as 30.');
  return checkRange(Number(text), option, label);
}
