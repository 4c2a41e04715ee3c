import * as z from 'zod/mini';
import { describeIssues, messageOf, UsageError } from './errors.ts';
import { type Input, nameOf, readText } from './input.ts';
import { unfence } from './json.ts';
import './schema/english.ts';
import { parse } from './yaml.lazy.ts';

/** Reads a user's YAML or JSON file into the shape of `schema`. An empty file is an empty map. */
export async function readYaml<T>(input: Input, schema: z.ZodMiniType<T>, advice: string): Promise<T> {
  const text = await readText(input);
  let value: unknown;
  try {
    // A lone CR ends a line in YAML, but the library would let a comment run on past it.
    value = parse(unfence(text).replaceAll('\r', '\n'), { logLevel: 'error' });
  } catch (cause) {
    throw new UsageError(`${nameOf(input)} is not YAML: ${messageOf(cause).split('\n')[0]}`, advice, {
      cause,
    });
  }
  const checked = z.safeParse(schema, value ?? {});
  if (checked.success) return checked.data;
  throw new UsageError(`${nameOf(input)} is not valid: ${describeIssues(checked.error.issues)}`, advice);
}
