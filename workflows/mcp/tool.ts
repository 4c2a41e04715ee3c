import * as z from 'zod/mini';
import { describeIssues, UsageError } from '../../wrapper/errors.ts';
import type { JsonObject } from '../../wrapper/json.ts';
import type { TaskObserver } from '../observer.ts';

export interface Reply {
  value: JsonObject;
  /** The value then holds the token and the advice. */
  failed?: boolean;
}

interface Definition<Input> {
  name: string;
  description: string;
  input: z.ZodMiniType<Input>;
  output: z.ZodMiniType;
  /** `reads`: changes nothing of the user's. `spends`: also calls a vendor. `steers`: changes a job. `writes`: may change files. */
  effect: 'reads' | 'spends' | 'steers' | 'writes';
  run(input: Input, observer: TaskObserver): Promise<Reply>;
}

export interface Tool {
  listing: {
    name: string;
    description: string;
    inputSchema: ObjectSchema;
    outputSchema: ObjectSchema;
    annotations: Record<string, boolean>;
  };
  call(input: unknown, observer: TaskObserver): Promise<Reply>;
}

type ObjectSchema = { type: 'object' };

const ANNOTATIONS = {
  reads: { readOnlyHint: true, openWorldHint: false },
  spends: { readOnlyHint: true, openWorldHint: true },
  steers: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  writes: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
};

export function defineTool<Input>({
  name,
  description,
  input,
  output,
  effect,
  run,
}: Definition<Input>): Tool {
  return {
    listing: {
      name,
      description,
      inputSchema: toJson(input),
      outputSchema: toJson(output),
      annotations: ANNOTATIONS[effect],
    },
    async call(given, observer) {
      const checked = z.safeParse(input, given ?? {});
      if (!checked.success)
        throw new UsageError(
          `the input of ${name} is not valid: ${describeIssues(checked.error.issues)}`,
          "Follow the tool's input schema.",
        );
      return run(checked.data, observer);
    },
  };
}

export const described = <T extends z.ZodMiniType>(schema: T, description: string) =>
  schema.check(z.describe(description));
export const optional = <T extends z.ZodMiniType>(schema: T, description: string) =>
  z.optional(described(schema, description));

/** As `input`, which leaves objects open, so that a client that has cached a schema accepts keys added later. */
function toJson(schema: z.ZodMiniType): ObjectSchema {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io: 'input', target: 'draft-07' });
  return { ...json, type: 'object' };
}
