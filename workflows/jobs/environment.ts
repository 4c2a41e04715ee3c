import { environmentWithout } from '../../wrapper/environment.ts';
import { scrub } from '../../wrapper/state/scrub.ts';
import type { Turn } from './formats.ts';

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL|COOKIE|AUTH(?!OR)/i;

export const isSecret = (name: string, value: string): boolean =>
  SECRET_NAME.test(name) || scrub(value) !== value;

/** Another process may start a queued job, which must still run as its own caller set things up. Secrets stay off the disk. */
export function captureEnvironment(): Turn['environment'] {
  // Without the marks of any call around us, whose end must not end the job.
  const variables = Object.entries(environmentWithout(/^AGY_DISPATCH_MARK_/)).map(
    ([name, value = '']) => [name, value] as const,
  );
  return {
    plain: Object.fromEntries(variables.filter(([name, value]) => !isSecret(name, value))),
    withheld: variables.filter(([name, value]) => isSecret(name, value)).map(([name]) => name),
  };
}

/** The secrets that the caller had come from the process that starts the job, if it has them too. */
export function restoreEnvironment({ plain, withheld }: Turn['environment']): NodeJS.ProcessEnv {
  return { ...Object.fromEntries(withheld.map((name) => [name, process.env[name]])), ...plain };
}
