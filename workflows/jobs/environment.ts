import { environmentWithout } from '../../wrapper/environment.ts';
import { sha256 } from '../../wrapper/hash.ts';
import { isSecret } from '../../wrapper/state/scrub.ts';
import type { Turn } from './formats.ts';

/** Another process may start a queued job, which must still run as its own caller set things up. Secrets stay off the disk. */
export function captureEnvironment(): Turn['environment'] {
  const environment: Turn['environment'] = { plain: {}, withheld: {} };
  // Without the marks of any call around us, whose end must not end the job.
  for (const [name, value = ''] of Object.entries(environmentWithout(/^AGY_DISPATCH_MARK_/))) {
    if (isSecret(name, value)) environment.withheld[name] = checksum(value);
    else environment.plain[name] = value;
  }
  return environment;
}

/** The caller's secrets come from the process that starts the job, if it has the same ones. Another's are never used. */
export function restoreEnvironment({ plain, withheld }: Turn['environment']): NodeJS.ProcessEnv {
  const shared = Object.entries(process.env).filter(
    ([name, value = '']) => withheld[name] === checksum(value),
  );
  return { ...Object.fromEntries(shared), ...plain };
}

/** Enough to tell two values apart, and too little to recover one. */
function checksum(value: string): string {
  return sha256(value).slice(0, 4);
}
