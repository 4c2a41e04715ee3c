import * as z from 'zod/mini';
import { SETTINGS_PATH } from '../os/paths.ts';

const defaults = z.partial(
  z.strictObject({
    model: z.string(),
    effort: z.string(),
    timeout: z.number(),
    sign_in: z.string(),
    confine: z.boolean(),
  }),
);
const texts = z.array(z.string());
export const rolesSchema = z.record(
  z.string(),
  z.partial(z.strictObject({ vendor: z.string(), model: z.string(), effort: z.string(), brief: z.string() })),
);
const folder = z
  .string()
  .check(z.regex(SETTINGS_PATH, 'expected an absolute path, or one that starts with ~/'));

/** An unknown key is refused, so that a misspelt `never_send` is not taken for an absent one. */
export const configSchema = (vendors: string[]) =>
  z.partial(
    z.strictObject({
      vendors: z.partialRecord(z.enum(vendors), defaults),
      review: z.partial(z.strictObject({ legs: texts, exclude: texts, rules: texts })),
      delegate: z.partial(
        z.strictObject({
          setup: z.string(),
          verify: texts,
          tidy: z.string(),
          checks: texts,
          only: texts,
          confine: z.boolean(),
        }),
      ),
      grants: z.record(
        folder,
        z.partial(z.strictObject({ allow_network: z.boolean(), allow_read: texts, pass_env: texts })),
      ),
      strict: z.boolean(),
      hooks: z.partial(z.strictObject({ review_on_stop: z.boolean() })),
      history: z.boolean(),
      fallback: z.array(z.string()),
      roles: rolesSchema,
      analyzer: z.enum(vendors),
      never_send: z.array(folder),
    }),
  );

export type Config = z.infer<ReturnType<typeof configSchema>>;
