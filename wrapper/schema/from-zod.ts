import { pathToFileURL } from 'node:url';
import * as z from 'zod/mini';
import { describeIssues, messageOf, UsageError } from '../../base/errors.ts';
import { isObject } from '../../base/json.ts';
import type { AnswerSchema } from '../call/request.ts';
import '../../base/zod-locale.ts';

export function fromZod(schema: z.core.$ZodType): AnswerSchema {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io: 'input', target: 'draft-07' });
  return {
    json,
    check(value) {
      try {
        const checked = z.safeParse(schema, value);
        return checked.success ? { value: checked.data } : { problems: describeIssues(checked.error.issues) };
      } catch (error) {
        return { problems: `the schema's own check threw: ${messageOf(error)}` };
      }
    },
  };
}

export async function importSchema(module: string, name: string): Promise<AnswerSchema> {
  try {
    const exports = await import(pathToFileURL(module).href);
    const schema: unknown = exports[name] ?? exports.default?.[name];
    if (!isObject(schema) || !('_zod' in schema)) throw new Error('that export is not a zod 4 schema');
    return fromZod(schema as unknown as z.core.$ZodType);
  } catch (cause) {
    const advice = 'Name a JavaScript module and its zod 4 export, or a JSON Schema file.';
    throw new UsageError(`cannot load --schema ${module}:${name}: ${messageOf(cause)}`, advice, { cause });
  }
}
