import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { environmentWithout } from '../config/environment.ts';
import { withScratch } from '../os/folders.ts';
import { join } from '../os/path.ts';
import { program } from '../os/processes/programs.ts';
import { LOCATION, SAFE_SETTINGS } from './git.ts';

/**
 * Runs a Git command that must not be cut short, because it changes the user's repository. It has a session of its
 * own and no pipe to us, so it finishes even if our whole process group is killed.
 */
export function gitToTheEnd(args: string[], cwd: string): Promise<{ ok: boolean; said: string }> {
  return withScratch(async (makeScratch) => {
    const log = join(makeScratch(), 'stderr');
    const stderr = openSync(log, 'w');
    const settings = [...SAFE_SETTINGS, 'gc.auto=0', 'maintenance.auto=false'];
    const child = spawn(
      ...program('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], {
        cwd,
        env: environmentWithout(LOCATION),
        detached: true,
        stdio: ['ignore', 'ignore', stderr],
      }),
    );
    closeSync(stderr);
    const [code] = await once(child, 'exit');
    return { ok: code === 0, said: readFileSync(log, 'utf8').trim() };
  });
}
