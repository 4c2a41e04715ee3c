import { Ajv } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { messageOf, UsageError } from '../../base/errors.ts';
import { asText, type JsonObject } from '../../base/json.ts';
import type { AnswerSchema } from '../call/request.ts';

export function fromJsonSchema({ $schema, $async: _, ...json }: JsonObject): AnswerSchema {
  const draft = asText($schema);
  const modern =
    draft.includes('2020-12') || (draft === '' && JSON.stringify(json).includes('"prefixItems"'));
  const Validator = modern ? Ajv2020 : draft.includes('2019-09') ? Ajv2019 : Ajv;
  const ajv = new Validator({ strict: false, allErrors: true, logger: false });
  addFormats(ajv);
  try {
    const validate = ajv.compile(json);
    const problems = () =>
      ajv.errorsText(validate.errors?.slice(0, 8), { dataVar: 'answer', separator: '; ' });
    return { json, check: (value) => (validate(value) ? { value } : { problems: problems() }) };
  } catch (cause) {
    const reason = `--schema is not a valid JSON Schema: ${messageOf(cause)}`;
    throw new UsageError(reason, 'Correct the schema.', { cause });
  }
}
