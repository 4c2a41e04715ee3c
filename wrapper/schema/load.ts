import { existsSync } from 'node:fs';
import { refuseIfHardened, sendablePath } from '../../base/config/bounds.ts';
import type { Config } from '../../base/config/schema.ts';
import { UsageError } from '../../base/errors.ts';
import { readJson } from '../../base/input.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import type { SchemaSource } from '../../base/options.ts';
import type { AnswerSchema } from '../call/request.ts';

/** Vendors take the schema as one argument, which Linux limits to 128 KiB. */
const MAX_SCHEMA_BYTES = 100_000;

/** Reads what `--schema` names: `FILE.json` or `MODULE:EXPORT`. No module is run yet. */
export async function readSchemaSource(spec: string, config: Config): Promise<SchemaSource> {
  const [, module, name] = /^(.+):([\w$]+)$/.exec(spec) ?? [];
  if (module && name && !existsSync(spec))
    return { module: sendablePath(module, '--schema', config), export: name };
  const json = await readJson({
    path: sendablePath(spec, '--schema', config),
    label: '--schema',
    maxBytes: 10 * MAX_SCHEMA_BYTES,
  });
  return { json: checkRoot(json) };
}

export async function compileSchema(source: SchemaSource): Promise<AnswerSchema> {
  if ('json' in source) return (await import('./from-json.ts')).fromJsonSchema(checkRoot(source.json));
  refuseIfHardened('a schema module');
  const schema = await (await import('./from-zod.ts')).importSchema(source.module, source.export);
  checkRoot(schema.json);
  return schema;
}

function checkRoot(json: unknown): JsonObject {
  if (!isObject(json) || json.type !== 'object') {
    throw new UsageError(
      'the root of --schema is not "type": "object"',
      'Wrap the value in an object, as every vendor requires.',
    );
  }
  if (Buffer.byteLength(JSON.stringify(json)) > MAX_SCHEMA_BYTES) {
    throw new UsageError(`--schema is over the limit of ${MAX_SCHEMA_BYTES} bytes`, 'Make it smaller.');
  }
  return json;
}
