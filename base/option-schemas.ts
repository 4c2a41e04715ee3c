import * as z from 'zod/mini';
import { UsageError } from './errors.ts';
import { describeRange, type Option, type Options, optionName, type RequestOf } from './options.ts';
import { currentFolder, isAbsolute, standardPath } from './os/path.ts';
import { isReadOnce, realPath } from './os/paths.ts';

const jsonSchema = z.record(z.string(), z.unknown());
const texts = z.array(z.string());

const STORED = {
  string: z.string(),
  path: z.string(),
  number: z.number(),
  integer: z.int(),
  boolean: z.boolean(),
  list: texts,
  paths: texts,
  commas: texts,
  copies: z.array(
    z.object({
      name: z.string(),
      source: z.optional(z.string()),
      mediaType: z.string(),
      content: z.string(),
    }),
  ),
  schema: z.union([z.object({ json: jsonSchema }), z.object({ module: z.string(), export: z.string() })]),
};

/** A stored request was checked when it was given, and must still open if a range has changed since. */
const storedValue = ({ type, choices }: Option): z.ZodMiniType => (choices ? z.enum(choices) : STORED[type]);

function givenValue(option: Option): z.ZodMiniType {
  const { type, min, above, max } = option;
  // A caller who writes JSON gives a schema inline, and cannot name a module.
  if (type === 'schema')
    return z.pipe(
      jsonSchema,
      z.transform((json) => ({ json })),
    );
  if (type !== 'number' && type !== 'integer') return storedValue(option);
  const error = `expected ${describeRange(option)}`;
  return (type === 'integer' ? z.int(error) : z.number(error)).check(
    ...(min === undefined ? [] : [z.gte(min, error)]),
    ...(above === undefined ? [] : [z.gt(above, error)]),
    ...(max === undefined ? [] : [z.lte(max, error)]),
  );
}

const field = (option: Option, value: z.ZodMiniType) => (option.required ? value : z.optional(value));

/** A request as a job stores it. */
export function storedSchema<O extends Options>(options: O) {
  const shape = Object.entries(options).map(([key, option]) => [key, field(option, storedValue(option))]);
  return z.object(Object.fromEntries(shape)) as z.ZodMiniType as z.ZodMiniType<RequestOf<O>>;
}

/** Reads a request that is written in JSON or YAML, as an MCP client or a batch file gives it. */
export function inputSchema<O extends Options>(options: O, nested: Record<string, z.ZodMiniType> = {}) {
  const fields = Object.entries(options).map(([key, option]) => ({
    key,
    name: optionName(key, option).replaceAll('-', '_'),
    schema: field(option, givenValue(option)).check(z.describe(option.describe)),
  }));
  for (const [key, schema] of Object.entries(nested)) fields.push({ key, name: key, schema });
  const toRequest = (input: Record<string, unknown>) =>
    Object.fromEntries(
      fields.flatMap(({ key, name }) => (name in input ? [[key, input[name]]] : [])),
    ) as RequestOf<O>;
  return z.pipe(
    z.strictObject(Object.fromEntries(fields.map(({ name, schema }) => [name, schema]))),
    z.transform(toRequest),
  );
}

/** A leading `~/` is left for the operation, which reads it as it would in the foreground. */
const absolute = (path: string, cwd: string) =>
  isAbsolute(path) || standardPath(path).startsWith('~/') ? path : `${cwd}/${path}`;

/** Makes each path absolute, for a request that runs later or in a server. Neither can read the caller's pipes. */
export function resolvePaths<Request extends object>(
  options: Options,
  request: Request,
  cwd = currentFolder(),
): Request {
  const entries = Object.entries(request).map(([key, value]) => {
    const option = options[key];
    if (!option || !value || (option.type !== 'path' && option.type !== 'paths')) return [key, value];
    const resolveOne = (path: string) => {
      if (!(option.takesStdin && path === '-') && !isReadOnce(path))
        return path && (option.type === 'path' ? realPath(path, cwd) : absolute(path, cwd));
      throw new UsageError(
        `--${optionName(key, option)} ${path} is a pipe, which only a command in the foreground can use`,
        'Save it to a file, and name that.',
      );
    };
    return [key, Array.isArray(value) ? value.map(resolveOne) : resolveOne(value)];
  });
  return Object.fromEntries(entries);
}

export const warningsSchema = z.array(z.object({ code: z.string(), message: z.string() }));

/** The JSON Schema of a result as callers get it: each object has `warnings` too. */
export function publishedSchema(schema: z.ZodMiniType): z.ZodMiniType {
  if (schema instanceof z.ZodMiniUnion)
    return z.union(schema.def.options.map((one) => publishedSchema(one as z.ZodMiniType)));
  return schema instanceof z.ZodMiniObject ? z.extend(schema, { warnings: warningsSchema }) : schema;
}
