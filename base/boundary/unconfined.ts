import { configFile } from '../config/environment.ts';
import type { Config } from '../config/schema.ts';
import { UsageError } from '../errors.ts';
import { warn } from '../warnings.ts';

/**
 * Every opt-out of a sandbox passes through here, so that `--strict` rules them all out.
 * `what` is a clause such as "agy runs without a sandbox, because AGY_DISPATCH_AGY_CONFINE is 0".
 */
export function noteUnconfined(config: Pick<Config, 'strict'>, what: string): void {
  if (config.strict)
    throw new UsageError(
      `--strict rules out an opt-out: ${what}`,
      `Take that opt-out away, or drop --strict and any \`strict: true\` in ${configFile()} (an agent must leave this to its user).`,
    );
  warn('unconfined', what);
}
