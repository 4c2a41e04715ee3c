import {
  accessSync,
  constants,
  copyFileSync,
  existsSync,
  fstatSync,
  lstatSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { tryOr, UsageError } from '../../../base/errors.ts';
import { type GitOptions, git, joinNul, splitNul } from '../../../base/git/git.ts';
import { type Repository, resolveCommit } from '../../../base/git/repository.ts';
import { isInside, realPath } from '../../../base/os/paths.ts';
import { randomHex } from '../../../base/store/files.ts';
import { emptyTree } from './base.ts';
import { MAX_READ_BYTES, scratchObjects } from './scratch-git.ts';

const SETTINGS = ['core.splitIndex=false', 'core.safecrlf=false'].flatMap((setting) => ['-c', setting]);
/** With a low threshold, Git hashes a large file piece by piece. */
const HASH_ONLY = ['-c', 'core.bigFileThreshold=1m', 'update-index', '--add', '--replace', '--info-only'];

/**
 * The tree that committing everything would give: the same whether the files are untracked, staged or committed.
 * `without` names untracked files to leave out.
 */
export async function snapshotTree(
  repository: Repository,
  scratch: string,
  keep = false,
  without: string[] = [],
): Promise<string> {
  return (await takeSnapshot(repository, scratch, keep, without)).tree;
}

/** Like `snapshotTree`, and also names the files that cannot be read. The tree has those as the index has them. */
export async function takeSnapshot(
  repository: Repository,
  scratch: string,
  keep = false,
  without: string[] = [],
) {
  const options = copyIndex(repository, join(repository.gitDir, 'index'), scratch, keep);
  const [untracked, touched] = await Promise.all([
    listUntracked(options),
    git(['diff-files', '--name-only', '-z', '--diff-filter=u', '--ignore-submodules'], options).then(
      splitNul,
    ),
  ]);
  const skipped = new Set(untracked.filter((path) => without.includes(path)));
  const files = [...touched, ...untracked].filter(
    (path) => !skipped.has(path) && statOf(repository, path)?.isFile(),
  );
  const unreadable = files.filter((path) => !isReadable(join(repository.root, path)));
  const huge = files.filter(
    (path) => !unreadable.includes(path) && (statOf(repository, path)?.size ?? 0) > MAX_READ_BYTES,
  );
  const settled = [...huge];
  for (const path of unreadable) {
    if (touched.includes(path)) settled.push(path);
    else skipped.add(path);
  }

  const run = (args: string[], paths: string[]) =>
    git([...SETTINGS, ...args], { ...options, input: joinNul(paths) });
  if (huge.length > 0) await run([...HASH_ONLY, '-z', '--stdin'], huge);
  if (settled.length > 0) await run(['update-index', '--assume-unchanged', '-z', '--stdin'], settled);
  const pathspecs = [...skipped].map((path) => `:(exclude,literal)${path}`);
  await run(['add', '--all', '--pathspec-from-file=-', '--pathspec-file-nul'], pathspecs).catch(
    async (error) => {
      await refuseUnbornRepository(options);
      throw error;
    },
  );
  return { tree: await run(['write-tree', '--missing-ok'], []), unreadable };
}

/** The tree that a commit would have now. */
export async function stagedTree(repository: Repository, scratch: string, keep = false): Promise<string> {
  const options = copyIndex(
    repository,
    hookIndex(repository) ?? join(repository.gitDir, 'index'),
    scratch,
    keep,
  );
  return git([...SETTINGS, 'write-tree'], options).catch(async (error) => {
    if ((await git(['ls-files', '--unmerged'], options)) === '') throw error;
    throw new UsageError('the index has unresolved conflicts', 'Resolve them, and stage the result.');
  });
}

/** The untracked files that our stdout or stderr goes to, as in `review > review.md`. */
export async function ownOutputFiles(repository: Repository): Promise<string[]> {
  const outputs = [1, 2].flatMap((fd) => tryOr(() => [fstatSync(fd)], [])).filter((stats) => stats.isFile());
  if (outputs.length === 0) return [];
  return (await listUntracked({ cwd: repository.root })).filter((path) => {
    const stats = statOf(repository, path);
    return outputs.some(({ dev, ino }) => dev === stats?.dev && ino === stats.ino);
  });
}

const statOf = ({ root }: Repository, path: string) => tryOr(() => lstatSync(join(root, path)), undefined);

const isReadable = (path: string) => tryOr(() => accessSync(path, constants.R_OK) === undefined, false);

const listUntracked = async (options: GitOptions) =>
  splitNul(await git(['ls-files', '-z', '--others', '--exclude-standard'], options));

/** Git tells its commit hooks which index it is committing. */
export function hookIndex({ root, gitDir }: Repository): string | undefined {
  const index = process.env.GIT_INDEX_FILE && realPath(process.env.GIT_INDEX_FILE, root);
  return index && isInside(index, gitDir) ? index : undefined;
}

function copyIndex(repository: Repository, index: string, scratch: string, keep: boolean): GitOptions {
  const copy = join(scratch, `index-${randomHex()}`);
  if (existsSync(index)) {
    // Git re-reads a file that is as new as the index, so the copy must not look newer.
    const { atime, mtime } = statSync(index);
    copyFileSync(index, copy);
    utimesSync(copy, atime, mtime);
  }
  return {
    cwd: repository.root,
    env: { ...(keep ? {} : scratchObjects(repository, scratch)), GIT_INDEX_FILE: copy },
  };
}

/** Git records a nested repository by its commit, so one that has none fits in no tree. */
async function refuseUnbornRepository(options: GitOptions): Promise<void> {
  const untracked = await listUntracked(options);
  for (const folder of untracked.filter((path) => path.endsWith('/'))) {
    if (await resolveCommit(join(options.cwd, folder), 'HEAD')) continue;
    throw new UsageError(
      `${folder} is a Git repository of its own, with no commit`,
      'Commit in it, ignore it in .gitignore, or remove its .git folder to have its files reviewed.',
    );
  }
}

/** In a commit hook, returns the staged files that differ from `tree`. Elsewhere it returns none. */
export async function stagedOtherwise(
  repository: Repository,
  scratch: string,
  tree: string,
): Promise<string[]> {
  const index = hookIndex(repository);
  if (!index) return [];
  const cwd = repository.root;
  const env = { ...scratchObjects(repository, scratch), GIT_INDEX_FILE: index };
  const command = ['diff-index', '--cached', '--ita-invisible-in-index', '--name-only', '-z'];
  const differing = async (from: string) => splitNul(await git([...command, from, '--'], { cwd, env }));
  const staged = new Set(await differing((await resolveCommit(cwd, 'HEAD')) ?? (await emptyTree(cwd))));
  return (await differing(tree)).filter((path) => staged.has(path));
}
