import * as z from 'zod/mini';
import { describeIssues, messageOf } from '../../base/errors.ts';
import { CHANGE_KINDS } from '../../base/git/diff.ts';
import { decodeText } from '../../base/input.ts';
import { unfence } from '../../base/json.ts';
import '../../base/zod-locale.ts';

export const MAX_ENVELOPE_BYTES = 1 << 20;

function characters(least: number, most: number) {
  const fits = (text: string) => text.length >= least && [...text].length <= most;
  return z.string().check(z.refine(fits, `expected ${least} to ${most} characters`));
}
const texts = z.array(z.string());

/** A worker's report of what it did. All of it is a claim. */
export const envelopeSchema = z.strictObject({
  status: z.enum(['completed', 'partial', 'blocked', 'failed']),
  summary: characters(1, 4000),
  files_changed: z.array(
    z.strictObject({
      path: z.string().check(z.minLength(1)),
      change: z.enum(CHANGE_KINDS),
      why: z.optional(z.string()),
    }),
  ),
  commands_run: texts,
  tests_run: z.array(
    z.strictObject({
      command: z.string(),
      passed: z.boolean(),
      output_excerpt: z.optional(characters(0, 2000)),
    }),
  ),
  risks: texts,
  open_questions: texts,
  confidence: z.number().check(z.minimum(0), z.maximum(1)),
  requires_human: z.boolean(),
});

export type Envelope = z.infer<typeof envelopeSchema>;

export function readEnvelope(bytes: Uint8Array): Envelope | { invalid: string } {
  if (bytes.length > MAX_ENVELOPE_BYTES) return { invalid: `it is over ${MAX_ENVELOPE_BYTES} bytes` };
  try {
    const text = unfence(decodeText(bytes, 'it'));
    const checked = z.safeParse(envelopeSchema, JSON.parse(text));
    if (!checked.success) return { invalid: describeIssues(checked.error.issues) };
    const key = findHiddenKey(text);
    return key === undefined ? checked.data : { invalid: `the key "${key}" appears twice or is not allowed` };
  } catch (error) {
    return { invalid: messageOf(error) };
  }
}

/** Finds a key that the parser or the schema would silently ignore: a doubled one, or `__proto__`. */
function findHiddenKey(json: string): string | undefined {
  const open: Set<string>[] = [];
  for (const [token, string, colon] of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (token === '{') open.push(new Set(['__proto__']));
    if (token === '}') open.pop();
    if (!string || !colon) continue;
    const key: string = JSON.parse(string);
    if (open.at(-1)?.has(key)) return key;
    open.at(-1)?.add(key);
  }
  return undefined;
}
