import * as z from 'zod/mini';
import { UsageError } from '../../wrapper/errors.ts';
import { isReadOnce } from '../../wrapper/input.ts';

const text = z.optional(z.string());
const number = z.optional(z.number());

/** The flags of `review`. A background review stores them. */
export const reviewRequestSchema = z.object({
  cwd: text,
  base: text,
  range: text,
  plan: text,
  diff: text,
  legs: z.optional(z.array(z.string())),
  minLegs: number,
  facts: text,
  decided: text,
  focus: text,
  continue: z.optional(z.boolean()),
  effort: text,
  timeoutSeconds: number,
});

export type ReviewRequest = z.infer<typeof reviewRequestSchema>;

/** For a review that reads its files later, or in a server whose stdin is not the caller's to give. */
export function refusePipes(request: ReviewRequest): void {
  for (const flag of ['plan', 'diff', 'facts', 'decided'] as const) {
    const path = request[flag];
    if (path !== undefined && isReadOnce(path))
      throw new UsageError(
        `--${flag} ${path} is a pipe, which only a review in the foreground can read`,
        'Save it to a file, and name that.',
      );
  }
}
