import { lstatSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { devNull } from 'node:os';
import { basename, join } from 'node:path';
import * as z from 'zod/mini';
import { hasCode, UsageError } from '../../base/errors.ts';
import { differing, parseChanges } from '../../base/git/diff.ts';
import { type GitOptions, gitBytes, joinNul, splitNul } from '../../base/git/git.ts';
import { type Repository, resolveCommit } from '../../base/git/repository.ts';
import { withScratch } from '../../base/os/folders.ts';
import { isInside } from '../../base/os/paths.ts';
import { makeFolder, writePrivate } from '../../base/store/files.ts';
import { readStored } from '../../base/store/record.ts';
import { survey } from './clone/survey.ts';
import { holdsEdits, startPath, startSchema, worktreePath } from './clone/workplace.ts';
import { openWorktree, type Worktree } from './clone/worktree.ts';
import { type DelegationRecord, delegationSchema } from './result.ts';
import { readRecord, repositoryOf } from './task/records.ts';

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

/** The base with the edits in a kept worktree. Git sees only copies of them, under the base's ignore rules and attributes. */
export async function keptTree(
  { delegation_id: id, task }: DelegationRecord,
  worktree: Worktree,
  plain: PlainGit,
  makeScratch: () => string,
): Promise<string> {
  const { root, base, repository, submodules } = worktree;
  const feed = (cwd: string, args: string[], paths: string[]) =>
    plain([...args, '-z', '--stdin'], { cwd, input: joinNul(paths) });
  const rules = makeScratch();
  await plain(['read-tree', base], { cwd: rules });
  const tracked = new Set(splitNul(await plain(['ls-files', '-z'], { cwd: rules })));

  const { files } = survey(root);
  const start = readStored(startPath(id), startSchema, `The task's edits are in ${root}.`);
  // Version 1.0.0 kept no start, so any file may have changed.
  const moved = (
    start ? differing(new Map(start.files), files) : [...new Set([...tracked, ...files.keys()])]
  ).filter((path) => !submodules.some((submodule) => isInside(path, submodule)));

  await feed(
    rules,
    ['checkout-index'],
    [...tracked].filter((path) => basename(path) === '.gitignore'),
  );
  const excludes = ['-c', `core.excludesFile=${join(repository.commonDir, 'info/exclude')}`];
  // Exit 1 means none. `./` keeps a name from being read as a pathspec's magic.
  const listing = await feed(
    rules,
    [...excludes, 'check-ignore', '--no-index'],
    moved.map((path) => `./${path}`),
  ).catch((error) => (hasCode(error.cause, '1') ? '' : Promise.reject(error)));
  const ignored = new Set(splitNul(listing).map((path) => path.slice(2)));
  const edits = moved.filter(
    (path) =>
      tracked.has(path) ||
      (!start?.brought_in.includes(path) && (!ignored.has(path) || task?.reported.includes(path))),
  );
  const isStorable = (path: string) => {
    const entry = files.has(path) ? lstatSync(join(root, path), { throwIfNoEntry: false }) : undefined;
    return entry?.isFile() || entry?.isSymbolicLink();
  };

  const copies = makeScratch();
  // The worker's attributes go in last, so that they apply to none of its other files.
  for (const areAttributes of [false, true]) {
    const paths = edits.filter((path) => (basename(path) === '.gitattributes') === areAttributes);
    const present = paths.filter(isStorable);
    // Node 24's cpSync fails on a link that leads nowhere.
    for (const path of present) await cp(join(root, path), join(copies, path), { verbatimSymlinks: true });
    await feed(
      copies,
      ['update-index', '--force-remove'],
      paths.filter((path) => !isStorable(path)),
    );
    await feed(copies, ['update-index', '--add', '--replace'], present);
  }
  return String(await plain(['write-tree'], { cwd: copies })).trim();
}

/** Runs Git with `cwd` as its work tree. */
export type PlainGit = (args: string[], options: GitOptions) => Promise<Buffer>;

/** A scratch Git folder that borrows a repository's objects and has nobody's settings, so it runs no filter or driver. */
export async function openPlainGit(
  folder: string,
  { commonDir }: Repository,
  commit: string,
): Promise<PlainGit> {
  const unset = {
    HOME: folder,
    XDG_CONFIG_HOME: folder,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  const objectFormat = commit.length === 40 ? [] : ['--object-format=sha256'];
  await gitBytes(['init', '--quiet', '--template=', ...objectFormat], {
    cwd: makeFolder(folder),
    env: unset,
  });
  const gitDir = join(folder, '.git');
  writePrivate(join(gitDir, 'objects/info/alternates'), `${join(commonDir, 'objects')}\n`);
  return (args, options) =>
    gitBytes(args, {
      ...options,
      env: { ...unset, GIT_DIR: gitDir, GIT_WORK_TREE: options.cwd, ...options.env },
    });
}
