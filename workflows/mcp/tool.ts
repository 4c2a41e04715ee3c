import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod/mini';
import { describeIssues, UsageError } from '../../base/errors.ts';
import { inputSchema, publishedSchema, resolvePaths } from '../../base/option-schemas.ts';
import { flagsOf, type Options, type RequestOf, strictOption } from '../../base/options.ts';
import type { Caller } from '../context.ts';
import { countPages } from '../jobs/follow/results.ts';
import { operationOf, type Work } from '../jobs/operations/index.ts';

/** `allowWrites` says that the user started the server with `--allow-writes`. */
export type ToolCaller = Caller & { cwd: string; allowWrites: boolean };

export interface ToolResult {
  value: object;
  /** When this is true, `value` holds the classification and the advice. */
  failed?: boolean;
}

interface Definition<O extends Options, Nested extends string> {
  name: string;
  description: string;
  options: O;
  /** Inputs that no flag could hold, such as a list of objects. */
  nested?: Record<Nested, z.ZodMiniType>;
  output: z.ZodMiniType;
  /** Keys that the JSON of an error has, besides those of any error. */
  errorKeys?: object;
  effect: Effect;
  run(request: RequestOf<O> & Record<Nested, unknown>, caller: ToolCaller): Promise<ToolResult>;
}

export interface Tool {
  name: string;
  errorKeys?: object;
  listing(allowWrites: boolean): {
    name: string;
    description: string;
    inputSchema: ObjectSchema;
    outputSchema: ObjectSchema;
    annotations: Record<string, boolean>;
  };
  call(input: unknown, caller: Omit<ToolCaller, 'flags'>): Promise<ToolResult>;
}

type ObjectSchema = { type: 'object' };

/**
 * `reads` changes nothing of the user's, `spends` also calls a vendor, `steers` changes a job, and `writes` may change
 * files. `may-write` is `writes` on a server that allows it, and `spends` on any other.
 */
type Effect = keyof typeof ANNOTATIONS | 'may-write';

const ANNOTATIONS = {
  reads: { readOnlyHint: true, openWorldHint: false },
  spends: { readOnlyHint: true, openWorldHint: true },
  steers: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  writes: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
};

export function defineTool<const O extends Options, Nested extends string = never>(
  definition: Definition<O, Nested>,
): Tool {
  const { name, description, options, nested, output, errorKeys, effect, run } = definition;
  const input = inputSchema({ ...options, strict: strictOption }, nested);
  return {
    name,
    errorKeys,
    listing: (allowWrites) => ({
      name,
      description,
      inputSchema: toJson(input),
      outputSchema: toJson(publishedSchema(output)),
      annotations: ANNOTATIONS[effect !== 'may-write' ? effect : allowWrites ? 'writes' : 'spends'],
    }),
    async call(given, caller) {
      const checked = z.safeParse(input, given ?? {});
      if (!checked.success)
        throw new UsageError(
          `the input of ${name} is not valid: ${describeIssues(checked.error.issues)}`,
          "Follow the tool's input schema.",
        );
      const { strict, ...request } = checked.data as { strict?: boolean };
      return run(resolvePaths(options, request as RequestOf<O> & Record<Nested, unknown>, caller.cwd), {
        ...caller,
        flags: flagsOf(options),
        strict: strict || caller.strict,
      });
    },
  };
}

/** Refuses work that can change a file or run code, unless the user has allowed this server to do such work. */
export function refuseWriting(work: Work, { allowWrites }: ToolCaller): void {
  if (!allowWrites && operationOf(work).mayWrite(work))
    throw new UsageError(
      'this server makes read-only calls only',
      'Ask the user to start it as `agy-dispatch mcp --allow-writes`.',
    );
}

const DEFAULT_LIMIT = 20;

export const listOptions = {
  limit: { type: 'integer', min: 1, describe: `How many items a page holds (default: ${DEFAULT_LIMIT})` },
  page: {
    type: 'integer',
    min: 1,
    describe: 'Which page to give (default: 1). pages says how many there are',
  },
} as const satisfies Options;

export const pagingShape = { total: z.int(), page: z.int(), pages: z.int() };

/** One page of a list. A whole list could fill the context of the model that asked for it. */
export function pageOfList<T>(all: T[], { limit = DEFAULT_LIMIT, page = 1 }: RequestOf<typeof listOptions>) {
  const pages = countPages(all.length, limit, page);
  return { items: all.slice((page - 1) * limit, page * limit), paging: { total: all.length, page, pages } };
}

/** The `input` form leaves objects open, so that a client with a cached schema accepts keys added later. */
function toJson(schema: z.ZodMiniType): ObjectSchema {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io: 'input', target: 'draft-07' });
  return { ...JSON.parse(JSON.stringify(json), spellOut), type: 'object' };
}

const ANY_VALUE = ['object', 'array', 'string', 'number', 'boolean', 'null'];

/** Some clients cannot read a list of types, or an empty schema. Each becomes a form that accepts the same values. */
function spellOut(key: string, part: { type?: unknown } | null): unknown {
  const choiceOf = (types: unknown[]) => ({ anyOf: types.map((type) => ({ type })) });
  if (key !== 'properties' && isDeepStrictEqual(part, {})) return choiceOf(ANY_VALUE);
  if (!Array.isArray(part?.type)) return part;
  const { type: types, ...rest } = part;
  return { ...rest, ...choiceOf(types) };
}
