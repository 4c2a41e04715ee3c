import * as z from 'zod/mini';
import { rmSync } from '../os/files.ts';
import { findRepositoryRoot } from '../os/paths.ts';
import { identify, identitySchema, isRunning } from '../os/processes/identity.ts';
import { sha256 } from '../text.ts';
import { bookkeep } from '../warnings.ts';
import { FORMAT, statePath, writePrivate } from './files.ts';
import { withLock } from './lock.ts';
import { readStored } from './record.ts';

/** Every release can read this format. One that met a newer record would only warn, and then write beside us. */
const SHARED_FORMAT = 1;

export const custodySchema = z.object({
  format: z.literal([SHARED_FORMAT, FORMAT]),
  folder: z.string(),
  holder: identitySchema,
});

export interface Custody {
  /** `busy`: another writer is at work, and we must not be. `orphaned`: the last one died, and its edits are still there. */
  found: 'free' | 'busy' | 'orphaned';
  release(): void;
}

const NOTHING_HELD = () => {};

export const worktreeOf = (cwd: string): string => findRepositoryRoot(cwd) ?? cwd;

/**
 * Makes this process the one writer in the worktree that holds `cwd`. The record is outside `records/`, so that
 * every installed release sees the writers of the others.
 */
export async function takeCustody(cwd: string, folder = worktreeOf(cwd)): Promise<Custody> {
  const path = statePath('custody', `${sha256(folder).slice(0, 16)}.json`);
  const custody = await bookkeep('make sure that there is no other writer', () =>
    withLock(path, (): Custody => {
      const last = readStored(path, custodySchema, 'Delete it if no call is writing there.');
      if (last && isRunning(last.holder)) return { found: 'busy', release: NOTHING_HELD };
      const record = { format: SHARED_FORMAT, folder, holder: identify(process.pid) };
      writePrivate(path, `${JSON.stringify(record)}\n`, { flush: true });
      return {
        found: last ? 'orphaned' : 'free',
        release: () => void bookkeep('give up the worktree', () => rmSync(path, { force: true })),
      };
    }),
  );
  return custody ?? { found: 'free', release: NOTHING_HELD };
}
