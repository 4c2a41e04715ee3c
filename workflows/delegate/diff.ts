import { cp } from 'node:fs/promises';
import * as z from 'zod/mini';
import { UsageError } from '../../base/errors.ts';
import { differing, diffTrees } from '../../base/git/diff.ts';
import { type GitOptions, git, gitBytes, joinNul, toName } from '../../base/git/git.ts';
import type { Repository } from '../../base/git/repository.ts';
import { openScratchRepository } from '../../base/git/scratch.ts';
import { snapshotFiles } from '../../base/git/snapshot.ts';
import { isSubmodule, listTree } from '../../base/git/tree.ts';
import { withScratch } from '../../base/os/folders.ts';
import { basename, join } from '../../base/os/path.ts';
import { isInside } from '../../base/os/paths.ts';
import { isStorable, survey } from './clone/survey.ts';
import { holdsEdits, readStart, worktreePath } from './clone/workplace.ts';
import { findIgnored } from './clone/worktree.ts';
import { delegationSchema } from './result.ts';
import { findWork } from './task/branch.ts';
import { readRecord, repositoryOf } from './task/records.ts';
import type { TaskRecord } from './task/task.ts';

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
    const borrows = [join(repository.commonDir, 'objects')];
    const inFolder = await openScratchRepository(makeScratch(), { id: base, borrows, converts: true });
    const inNewFolder = () => inFolder(makeScratch());
    const changed = isKept
      ? await keptTree(record, repository, inNewFolder)
      : (record.task.carried ?? (await committedWork(record, repository)));
    // With no files and no index, no attribute can hide a change.
    const { cwd, env } = inNewFolder();
    const bare = { cwd, env: { ...env, GIT_INDEX_FILE: join(cwd, 'none') } };
    const diff = (...flags: string[]) =>
      gitBytes(['diff-tree', '-r', '--no-renames', ...flags, base, changed], bare);
    return {
      delegation_id: id,
      base,
      source: isKept || record.task.carried ? 'worktree' : 'branch',
      summary: String(await diff('--shortstat')).trim(),
      files: (await diffTrees(base, changed, bare)).map(({ path, kind }) => ({ path, change: kind })),
      patch: await diff('--patch', '--binary'),
    };
  });
}

async function committedWork(record: TaskRecord, repository: Repository): Promise<string> {
  const tip = await findWork(record, repository);
  if (tip) return tip;
  throw new UsageError(
    `${record.delegation_id} has no change on a branch or in a worktree`,
    '`agy-dispatch delegate list` shows the state of each task.',
  );
}

/** The task's last commit with the edits in a kept worktree. Git sees only copies of them, under that commit's ignore rules and attributes. */
async function keptTree(
  { delegation_id: id, base, task }: TaskRecord,
  { commonDir }: Repository,
  inNewFolder: () => GitOptions,
): Promise<string> {
  const root = worktreePath(id);
  const rules = { ...inNewFolder(), settings: [`core.excludesFile=${join(commonDir, 'info/exclude')}`] };
  const last = task.tip ?? base;
  const entries = await listTree(last, rules);
  const tracked = new Set(entries.map(({ path }) => path));
  const submodules = entries.filter(isSubmodule);
  const start = readStart(id);
  const { files } = survey(root);
  const moved = differing(start.files, files).filter(
    (path) => !submodules.some((submodule) => isInside(path, submodule.path)),
  );

  await git(['read-tree', last], rules);
  const input = joinNul([...tracked].filter((path) => basename(path) === '.gitignore'));
  await git(['checkout-index', '-z', '--stdin'], { ...rules, input });
  const ignored = await findIgnored(moved, rules);
  const isNewWork = (path: string) =>
    !start.broughtIn.has(path) && (!ignored.has(path) || task.reported.includes(path));
  const edits = moved.filter((path) => tracked.has(path) || isNewWork(path));

  const copies = inNewFolder();
  async function add(paths: string[]): Promise<string> {
    const isPresent = (path: string) => files.has(path) && isStorable(join(root, path));
    const present = paths.filter(isPresent);
    // Node 24's cpSync fails on a link that leads nowhere.
    for (const path of present)
      await cp(join(root, path), join(copies.cwd, path), { verbatimSymlinks: true });
    const absent = paths.filter((path) => !isPresent(path));
    return snapshotFiles(undefined, { present: present.map(toName), absent: absent.map(toName) }, copies);
  }
  // The worker's attributes go in last, so that they apply to none of its other files.
  const areAttributes = (path: string) => basename(path) === '.gitattributes';
  await add(edits.filter((path) => !areAttributes(path)));
  return add(edits.filter(areAttributes));
}
