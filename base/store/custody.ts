import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { identify, identitySchema, isRunning } from '../os/identity.ts';
import { findRepositoryRoot } from '../os/paths.ts';
import { sha256 } from '../text.ts';
import { bookkeep } from '../warnings.ts';
import { FORMAT, statePath } from './files.ts';
import { withLock } from './lock.ts';
import { format, readStored, writeStored } from './record.ts';

export const custodySchema = z.object({ format, folder: z.string(), holder: identitySchema });

export interface Custody {
  /** `busy`: another writer is at work, and we must not be. `orphaned`: the last one died, and its edits are still there. */
  found: 'free' | 'busy' | 'orphaned';
  release(): void;
}

const NOTHING_HELD = () => {};

export const worktreeOf = (cwd: string): string => findRepositoryRoot(cwd) ?? cwd;

/**
 * Makes this process the one writer in the worktree that holds `cwd`. The record is outside `records/`, so that we
 * also see a writer that another installed release has started.
 */
export async function takeCustody(cwd: string, folder = worktreeOf(cwd)): Promise<Custody> {
  const path = statePath('custody', `${sha256(folder).slice(0, 16)}.json`);
  const custody = await bookkeep('make sure that there is no other writer', () =>
    withLock(path, (): Custody => {
      const last = readStored(path, custodySchema, 'Delete it if no call is writing there.');
      if (last && isRunning(last.holder)) return { found: 'busy', release: NOTHING_HELD };
      const record = { format: FORMAT, folder, holder: identify(process.pid) } as const;
      writeStored(path, record);
      return {
        found: last ? 'orphaned' : 'free',
        release: () => void bookkeep('give up the worktree', () => rmSync(path, { force: true })),
      };
    }),
  );
  return custody ?? { found: 'free', release: NOTHING_HELD };
}
