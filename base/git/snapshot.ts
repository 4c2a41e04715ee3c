import { accessSync, constants, copyFileSync, existsSync, lstatSync, statSync, utimesSync } from 'node:fs';
import { tryOr, UsageError } from '../errors.ts';
import { join } from '../os/path.ts';
import { isInside, realPath } from '../os/paths.ts';
import { type GitOptions, git, joinNul, splitNul, toName } from './git.ts';
import { type Repository, resolveCommit } from './repository.ts';
import { withNewIndex, withScratchObjects } from './scratch.ts';
import { updateIndex } from './tree.ts';

/** A file over this size is only ever hashed. It is never stored, compared or checked out. */
export const MAX_STORED_BYTES = 32 << 20;
const MOST_NAMED = 50;

interface Taking {
  /** Whether the objects go into the repository, where they outlast `scratch` until Git collects them. */
  keep?: boolean;
  /** The paths of untracked files to leave out, or a test that picks them. */
  without?: string[] | ((path: string) => boolean);
}

export interface Snapshot {
  tree: string;
  unreadable: string[];
  /** The untracked files that `without` has left out. */
  unwanted: string[];
  /** True only if a new snapshot would give the same tree. It takes one process, and needs `scratch` to be there. */
  isCurrent(): Promise<boolean>;
}

/**
 * The tree that committing everything would give, which is the same whether the files are untracked, staged or
 * committed. It also names the files that cannot be read, which the tree has as the index has them.
 */
export async function snapshot(
  repository: Repository,
  scratch: string,
  { keep, without = [] }: Taking = {},
): Promise<Snapshot> {
  const index = join(repository.gitDir, 'index');
  const stamp = stampOf(index);
  const options = copyIndex(repository, index, scratch, keep);
  const { untracked, touched } = await listDirty(options);
  const placeOf = (path: string) => join(repository.root, path);
  const statOf = (path: string) => tryOr(() => lstatSync(placeOf(path)), undefined);
  const unwanted = untracked.filter(Array.isArray(without) ? (path) => without.includes(path) : without);
  const files = [...touched, ...untracked].filter(
    (path) => !unwanted.includes(path) && statOf(path)?.isFile(),
  );
  const unreadable = files.filter((path) => !isReadable(placeOf(path)));
  const huge = files.filter(
    (path) => !unreadable.includes(path) && (statOf(path)?.size ?? 0) > MAX_STORED_BYTES,
  );

  // With a low threshold, Git hashes a large file piece by piece.
  const inPieces = { ...options, settings: [...(options.settings ?? []), 'core.bigFileThreshold=1m'] };
  await updateIndex(['--add', '--replace', '--info-only', '-z', '--stdin'], huge.map(toName), inPieces);
  const settled = [...huge, ...unreadable.filter((path) => touched.includes(path))];
  await updateIndex(['--assume-unchanged', '-z', '--stdin'], settled.map(toName), options);

  const skipped = [...unwanted, ...unreadable.filter((path) => !touched.includes(path))];
  async function addAndWrite(pathspecs: string[] | undefined, ...flags: string[]): Promise<string> {
    const command = ['add', '--all', ...flags, '--pathspec-from-file=-', '--pathspec-file-nul'];
    if (pathspecs) await git(command, { ...options, input: joinNul(pathspecs) });
    return git(['write-tree', '--missing-ok'], options);
  }
  async function addEverything(): Promise<string> {
    const others = skipped.map((path) => `:(exclude,literal)${path}`);
    return addAndWrite(others).catch(async (error) => {
      await refuseUnbornRepository(repository.root, untracked);
      // Git adds a file outside a sparse checkout only with this flag, which older releases lack.
      return addAndWrite(others, '--sparse').catch(() => Promise.reject(error));
    });
  }
  // Naming a few files spares Git a second look at all the others. It fails for a conflict, or a name that is not UTF-8.
  const named = [...touched, ...untracked]
    .filter((path) => !skipped.includes(path))
    .map((path) => `:(literal)${path}`);
  const tree = await (named.length > MOST_NAMED
    ? addEverything()
    : addAndWrite(named.length > 0 ? named : undefined).catch(addEverything));

  async function isCurrent(): Promise<boolean> {
    if (huge.length + unreadable.length > 0 || stampOf(index) !== stamp) return false;
    const now = await listDirty(options);
    return now.touched.length === 0 && now.untracked.every((path) => unwanted.includes(path));
  }
  return { tree, unreadable, unwanted, isCurrent };
}

/** The files that an index lacks, and those that differ from it. */
async function listDirty(options: GitOptions): Promise<{ untracked: string[]; touched: string[] }> {
  const rows = splitNul(
    await git(['ls-files', '-z', '-t', '--others', '--modified', '--exclude-standard'], options),
  );
  const paths = (isNew: boolean) =>
    rows.filter((row) => row.startsWith('?') === isNew).map((row) => row.slice(2));
  return { untracked: paths(true), touched: [...new Set(paths(false))] };
}

function stampOf(path: string): string {
  const stats = tryOr(() => statSync(path), undefined);
  return [stats?.ino, stats?.size, stats?.ctimeMs].join();
}

/**
 * The tree `start`, with only the named files as they now are on disk. With no `start`, they go into the index as it
 * is. The caller chooses the files, so no ignore rule applies. `options` must name an index of ours.
 */
export async function snapshotFiles(
  start: string | undefined,
  { present, absent = [] }: { present: string[]; absent?: string[] },
  options: GitOptions,
): Promise<string> {
  if (start) await git(['read-tree', start], options);
  await updateIndex(['--force-remove', '-z', '--stdin'], absent, options);
  await updateIndex(['--add', '--remove', '--replace', '-z', '--stdin'], present, options);
  return git(['write-tree'], options);
}

/** The tree that a commit would have now. */
export async function snapshotStaged(
  repository: Repository,
  scratch: string,
  keep?: boolean,
): Promise<string> {
  const index = committedIndex(repository) ?? join(repository.gitDir, 'index');
  const options = copyIndex(repository, index, scratch, keep);
  return git(['write-tree'], options).catch(async (error) => {
    if ((await git(['ls-files', '--unmerged'], options)) === '') throw error;
    throw new UsageError('the index has unresolved conflicts', 'Resolve them, and stage the result.');
  });
}

/** Whether the working tree holds just what is staged, apart from the untracked files that `isIgnored`. */
export async function isAllStaged(
  repository: Repository,
  scratch: string,
  isIgnored: (path: string) => boolean,
): Promise<boolean> {
  const index = committedIndex(repository) ?? join(repository.gitDir, 'index');
  const { touched, untracked } = await listDirty(copyIndex(repository, index, scratch));
  return touched.length === 0 && untracked.every(isIgnored);
}

/** Git tells its commit hooks which index it is committing. Elsewhere there is none. */
export function committedIndex({ root, gitDir }: Repository): string | undefined {
  const index = process.env.GIT_INDEX_FILE && realPath(process.env.GIT_INDEX_FILE, root);
  return index && isInside(index, gitDir) ? index : undefined;
}

export function copyIndex(
  repository: Repository,
  index: string,
  scratch: string,
  keep?: boolean,
): GitOptions {
  const { cwd, env } = withNewIndex(
    keep ? { cwd: repository.root } : withScratchObjects(repository, scratch),
    scratch,
  );
  const copy = String(env?.GIT_INDEX_FILE);
  if (existsSync(index)) {
    // Git re-reads a file that is as new as the index, so the copy must not look newer.
    const { atime, mtime } = statSync(index);
    copyFileSync(index, copy);
    utimesSync(copy, atime, mtime);
  }
  // The user's other settings stay in force, since a sparse checkout has not deleted the files that it lacks.
  return { cwd, env, settings: ['core.splitIndex=false', 'core.safecrlf=false'] };
}

const isReadable = (path: string) => tryOr(() => accessSync(path, constants.R_OK) === undefined, false);

/** Git records a nested repository by its commit, so one that has none fits in no tree. */
async function refuseUnbornRepository(root: string, untracked: string[]): Promise<void> {
  for (const folder of untracked.filter((path) => path.endsWith('/'))) {
    if (await resolveCommit(join(root, folder), 'HEAD')) continue;
    throw new UsageError(
      `${folder} is a Git repository of its own, with no commit`,
      'Commit in it, ignore it in .gitignore, or remove its .git folder to have its files reviewed.',
    );
  }
}
