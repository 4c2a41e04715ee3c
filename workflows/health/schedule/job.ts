import { homedir } from 'node:os';
import { dirname, isAbsolute } from 'node:path';
import { setting, stateHome } from '../../../wrapper/environment.ts';
import { UsageError } from '../../../wrapper/errors.ts';
import { agy } from '../../../wrapper/vendors/agy/index.ts';
import { requireBinary } from '../../../wrapper/vendors/binary.ts';
import { launcherPath } from '../../setup/launcher.ts';

export interface Job {
  command: string[];
  env: [name: string, value: string][];
}

export const [HOUR, MINUTE] = [9, 17];

/** Follows a command in a shell: drift's exits 1 and 2 are findings, not failures of the job. */
export const FORGIVE_FINDINGS = 'code=$?; case $code in 1|2) exit 0;; esac; exit $code';

/** A scheduler gives a bare environment, so the job carries what it needs, and no secret. */
export function describeJob(deep: boolean): Job {
  const binary = requireBinary(agy);
  const folders = [...(process.env.PATH ?? '').split(':'), dirname(process.execPath)].filter(isAbsolute);
  const env = Object.entries({
    HOME: homedir(),
    PATH: [...new Set(folders)].join(':'),
    AGY_DISPATCH_HOME: stateHome(),
    AGY_DISPATCH_AGY_BIN: setting('AGY_BIN') && binary,
    ...Object.fromEntries(
      ['CONFIG', 'STATE', 'DATA', 'CACHE'].map((kind) => [
        `XDG_${kind}_HOME`,
        process.env[`XDG_${kind}_HOME`],
      ]),
    ),
  }).filter((entry): entry is [string, string] => Boolean(entry[1]));
  const unfit = env.find(([, value]) => /\p{Cc}/u.test(value));
  if (unfit)
    throw new UsageError(
      `${unfit[0]} holds a line break or another control character, which a schedule cannot carry`,
      'Use a path without one.',
    );
  return { command: [launcherPath(), 'drift', '--update', ...(deep ? ['--deep'] : [])], env };
}
