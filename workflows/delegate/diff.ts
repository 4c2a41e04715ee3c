import { join } from 'node:path';
import * as z from 'zod/mini';
import { UsageError } from '../../base/errors.ts';
import { parseChanges } from '../../base/git/diff.ts';
import { resolveCommit } from '../../base/git/repository.ts';
import { withScratch } from '../../base/scratch.ts';
import { type DelegationRecord, delegationSchema } from './formats.ts';
import { keptTree } from './kept-tree.ts';
import { openPlainGit } from './plain-git.ts';
import { readRecord, repositoryOf } from './records.ts';
import { holdsEdits, worktreePath } from './workplace.ts';
import { openWorktree } from './worktree.ts';

export const diffSchema = z.object({
  delegation_id: z.string(),
  base: z.string(),
  source: z.enum(['branch', 'worktree']),
  ...delegationSchema.shape.diff.shape,
  patch: z.string(),
});

/** The patch is in bytes, since a file need not be UTF-8. */
export type TaskDiff = Omit<z.infer<typeof diffSchema>, 'patch'> & { patch: Buffer };

/** A task's change against its base. Nothing is written outside a scratch folder. */
export async function diffTask(id: string): Promise<TaskDiff> {
  const record = readRecord(id);
  const { base } = record;
  const repository = await repositoryOf(record);
  const isKept = holdsEdits(record);
  return withScratch(async (makeScratch) => {
    const plain = await openPlainGit(join(makeScratch(), 'git'), repository, base);
    const changed = isKept
      ? await keptTree(record, await openWorktree(worktreePath(id), repository, base), plain, makeScratch)
      : await committedWork(record, repository.root);
    // With no files and no index, no attribute can hide a change.
    const empty = makeScratch();
    const diff = (...flags: string[]) =>
      plain(['diff-tree', '-r', '--no-renames', ...flags, base, changed], {
        cwd: empty,
        env: { GIT_INDEX_FILE: join(empty, 'none') },
      });
    return {
      delegation_id: id,
      base,
      source: isKept ? 'worktree' : 'branch',
      summary: String(await diff('--shortstat')).trim(),
      files: [...parseChanges(await diff('--name-status', '-z'))].map(([path, change]) => ({ path, change })),
      patch: await diff('--patch', '--binary'),
    };
  });
}

async function committedWork(
  { delegation_id: id, branch, commit }: DelegationRecord,
  cwd: string,
): Promise<string> {
  const tip =
    commit && ((await resolveCommit(cwd, `refs/heads/${branch}`)) ?? (await resolveCommit(cwd, commit)));
  if (tip) return tip;
  throw new UsageError(
    `${id} has no change on a branch or in a worktree`,
    '`agy-dispatch delegate list` shows the state of each task.',
  );
}
