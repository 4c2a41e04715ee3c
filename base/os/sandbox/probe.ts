import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withScratch } from '../../scratch.ts';
import { safeLine } from '../../secrets/scrub.ts';
import { capture } from '../capture.ts';
import { succeeded } from '../supervise.ts';
import type { Mechanism } from './confinement.ts';

const SCRIPT = `
for file in shown hidden /proc/1/cwd/hidden ../outside; do (read -r line <"$file" && echo "$line") 2>/dev/null; done
(echo >../written) 2>/dev/null
echo >../open/written`;

/** Runs a program in the sandbox, and says what was wrong, or nothing if the sandbox held. */
export const probe = (mechanism: Mechanism): Promise<string | undefined> =>
  withScratch(async (makeScratch) => {
    const root = makeScratch();
    const at = (path: string) => join(root, path);
    for (const folder of ['work', 'open']) mkdirSync(at(folder));
    for (const file of ['work/shown', 'work/hidden', 'outside']) writeFileSync(at(file), `${file}\n`);
    const launch = { file: '/bin/sh', args: ['-c', SCRIPT], cwd: at('work'), env: {}, timeoutMs: 20_000 };
    const confinement = {
      read: [at('work')],
      write: [at('open')],
      hide: [at('work/hidden')],
      network: false,
    };
    const trial = await capture(mechanism.wrap(launch, confinement));
    if (existsSync(at('written')) || /hidden|outside/.test(trial.stdout))
      return 'it let a program out of its folder';
    if (succeeded(trial) && trial.stdout === 'work/shown\n' && existsSync(at('open/written')))
      return undefined;
    return safeLine(trial.stderr, 200) || 'it did not run a program';
  });
