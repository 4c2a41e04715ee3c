import { UsageError } from './errors.ts';
import type { JsonObject } from './json.ts';

/** A command's help lists its usual flags first, and then these groups. */
export const FLAG_GROUPS = {
  input: 'What is sent',
  model: 'Who does the work',
  checks: 'Checks',
  limits: 'Limits',
  access: 'Permissions',
  output: 'Output',
  rare: 'Rarely needed',
} as const;

/** One option of an operation. Its flag, help, type, stored form, batch field and MCP input all derive from this. */
export interface Option {
  type: keyof ValueOfType;
  /** Its meaning and its default. The help adds its choices and its range. */
  describe: string;
  /** Its place in the help. A usual option has none. */
  group?: keyof typeof FLAG_GROUPS;
  /** What the help calls its value, where neither its type nor its name says that. */
  value?: string;
  /** Its flag, where that is not its key in kebab case. In JSON, the same name has `_` for `-`. */
  name?: string;
  /** A letter that stands for it on the command line. */
  short?: string;
  /** For this boolean, `--no-NAME` gives false. */
  negatable?: boolean;
  choices?: readonly string[];
  /** A number may not be less than this. */
  min?: number;
  /** A number must be more than this. */
  above?: number;
  /** A number may not be more than this. */
  max?: number;
  required?: boolean;
  /** `ask`, batch targets and MCP tools leave it out. Every option that can change a file or run code needs this. */
  commandLineOnly?: boolean;
  /** For this path, `-` means stdin. */
  takesStdin?: boolean;
  /** No caller gives it directly, but a job stores it. */
  internal?: boolean;
}

interface ValueOfType {
  string: string;
  /** A file or a folder. A job resolves it when it is submitted. */
  path: string;
  /** Like `path`, but its flag may be given many times, and its links are left for the operation to check. */
  paths: string[];
  number: number;
  integer: number;
  boolean: boolean;
  /** Its flag may be given many times. */
  list: string[];
  /** Its flag is given once, with commas between the items. */
  commas: string[];
  schema: SchemaSource;
  /** Only an internal option has this type. */
  copies: FileCopy[];
}

/** An attached file in a form that can be stored. */
export interface FileCopy {
  name: string;
  /** The real path that it was read from. A pipe has none. */
  source?: string;
  mediaType: string;
  /** Masked text, or the bytes of any other type in base64. */
  content: string;
}

/** A schema in a form that can be stored: a JSON Schema itself, or where a zod schema is exported. */
export type SchemaSource = { json: JsonObject } | { module: string; export: string };

export type Options = Record<string, Option>;

type Value<O extends Option> = O extends { choices: readonly (infer Choice)[] }
  ? Choice
  : ValueOfType[O['type']];

export type RequestOf<O extends Options> = {
  -readonly [Key in keyof O as O[Key] extends { required: true } ? Key : never]: Value<O[Key]>;
} & { -readonly [Key in keyof O as O[Key] extends { required: true } ? never : Key]?: Value<O[Key]> };

/** `request satisfies Wired<Request, Used>` is a type error while `Request` has an option that `Used` lacks. */
export type Wired<Request, Used> = Record<Exclude<keyof Request, keyof Used>, never>;

export function optionName(key: string, { name }: Pick<Option, 'name'>): string {
  return name ?? key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

type NumberOption = Pick<Option, 'type' | 'min' | 'above' | 'max'>;

/**
 * Refuses a number that its option does not allow. The command line, MCP and batches do this for every option, so
 * an operation calls it only for a value from elsewhere, such as a variable. `label` says where the value came from.
 */
export function checkRange(value: number, option: NumberOption, label: string): number {
  const { type, min = -Infinity, above = -Infinity, max = Infinity } = option;
  const isOfType = type === 'integer' ? Number.isSafeInteger(value) : Number.isFinite(value);
  if (isOfType && value >= min && value > above && value <= max) return value;
  throw new UsageError(
    Number.isNaN(value) ? `${label} is not a number` : `${label} cannot be ${value}`,
    `Give ${describeRange(option)}.`,
  );
}

/** Says which numbers an option allows, as in "a whole number from 1 to 10". */
export function describeRange({ type, min, above, max }: NumberOption): string {
  const noun = type === 'integer' ? 'a whole number' : 'a number';
  if (min !== undefined)
    return max === undefined ? `${noun} of at least ${min}` : `${noun} from ${min} to ${max}`;
  if (above !== undefined) return `${noun} above ${above}${max === undefined ? '' : ` and at most ${max}`}`;
  return max === undefined ? noun : `${noun} of at most ${max}`;
}

/** The flags that advice may name. A flag with a single choice can change nothing, so it is not among them. */
export function flagsOf(options: Options): string[] {
  return Object.entries(options)
    .filter(([, { internal, choices }]) => !internal && choices?.length !== 1)
    .map(([key, option]) => `--${optionName(key, option)}`);
}

/** The options that `ask`, batch targets and MCP tools take. */
export function portable<O extends Options>(options: O) {
  const kept = Object.entries(options).filter(([, option]) => !option.commandLineOnly && !option.internal);
  return Object.fromEntries(kept) as {
    [Key in keyof O as O[Key] extends { commandLineOnly: true } | { internal: true } ? never : Key]: O[Key];
  };
}

/** Every command takes this option, and so does every MCP tool. */
export const strictOption = {
  type: 'boolean',
  group: 'rare',
  describe:
    'Refuse to run a vendor or a command without its sandbox, even if a flag or a setting allows that',
} as const;
