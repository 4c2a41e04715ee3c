import * as z from 'zod/mini';
import { describeIssues, messageOf } from '../../base/errors.ts';
import type { AnswerSchema } from './load.ts';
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
