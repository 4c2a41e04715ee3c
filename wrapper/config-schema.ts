import * as z from 'zod/mini';
import { VENDOR_NAMES } from './vendors/index.ts';

const defaults = z.partial(z.strictObject({ model: z.string(), effort: z.string(), timeout: z.number() }));
const folder = z
  .string()
  .check(z.regex(/^(\/|~\/|~$)/, 'expected an absolute path, or one that starts with ~/'));

/** Strict, since a misspelt `never_send` must not pass for none. */
export const configSchema = z.partial(
  z.strictObject({
    vendors: z.partialRecord(z.enum(VENDOR_NAMES), defaults),
    review: z.strictObject({ legs: z.array(z.string()) }),
    analyzer: z.enum(VENDOR_NAMES),
    never_send: z.array(folder),
  }),
);

export type Config = z.infer<typeof configSchema>;
