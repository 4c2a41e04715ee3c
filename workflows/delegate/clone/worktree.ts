import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tryOr } from '../../../base/errors.ts';
import { type Changes, parseChanges } from '../../../base/git/diff.ts';
import { git, joinNul, splitNul, tryGit } from '../../../base/git/git.ts';
import { pathspec } from '../../../base/git/globs.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { removeFolder } from '../../../base/os/folders.ts';
import { realPath } from '../../../base/os/paths.ts';
import { listFolder, makeFolder, statePath, writePrivate } from '../../../base/store/files.ts';

const OUR_IDENTITY = ['-c', 'user.name=agy-dispatch', '-c', 'user.email=agy-dispatch@localhost'];

const PLAIN_INDEX = ['splitIndex', 'sparseCheckout', 'safecrlf', 'ignoreStat'].flatMap((key) => [
  '-c',
  `core.${key}=false`,
]);

/** These are no scripts of the project's, and they look at the file on disk. */
const STOCK_FILTER = /^(?:git[- ](?:lfs|annex) [\w %-]*)?$/;
const IN_CHECKOUT =
  'cd "$AGY_DISPATCH_CHECKOUT" || exit; GIT_WORK_TREE=$AGY_DISPATCH_CHECKOUT; unset GIT_INDEX_FILE;';
const knownFilters = new WeakMap<Repository, Promise<string[]>>();

/**
 * Git starts a filter or a merge driver in the working tree, outside any sandbox. One such as `sh tools/clean.sh` or `python -m strip`
 * would run what a command or the worker left in the clone, so these settings start each in the user's own checkout.
 */
async function filterSettings({ root }: Repository): Promise<string[]> {
  const keys = '^(filter\\..*\\.(clean|smudge|process)|merge\\..*\\.driver)$';
  const listing = await tryGit(['config', '-z', '--get-regexp', keys], { cwd: root });
  return splitNul(listing ?? '').flatMap((setting) => {
    const [key, ...lines] = setting.split('\n');
    // A merge driver is given files that lie where Git started it.
    const command = lines.join('\n').replace(/%[OAB]/g, '"$$OLDPWD"/$&');
    return ['-c', `${key}=${STOCK_FILTER.test(command) ? command : `${IN_CHECKOUT} ${command}`}`];
  });
}

/** Our index of a clone lies beside it, out of the reach of whatever runs there. */
export const indexOf = (root: string): string => `${root}.index`;

export async function openWorktree(root: string, repository: Repository, base: string): Promise<Worktree> {
  const folders = await git(['ls-tree', '-r', '-d', '-z', '--full-tree', base], { cwd: repository.root });
  const submodules = splitNul(folders).flatMap((entry) => /^160000 [^\t]*\t(.*)/s.exec(entry)?.[1] ?? []);
  return new Worktree(root, repository, base, submodules);
}

/** The files of a clone. Git reads them with the user's repository and an index of ours, and never with the clone's `.git`. */
export class Worktree {
  readonly index: string;

  constructor(
    readonly root: string,
    readonly repository: Repository,
    readonly base: string,
    readonly submodules: string[],
  ) {
    this.index = indexOf(root);
  }

  /** The same files, with their changes measured from another commit. */
  from(commit: string): Worktree {
    return new Worktree(this.root, this.repository, commit, this.submodules);
  }

  /** Puts back the files of a fresh clone that were changed, and names them. */
  async restore(): Promise<string[]> {
    await this.run(['update-index', '-q', '--ignore-submodules', '--refresh']);
    const changed = splitNul(await this.run(['diff-files', '--name-only', '--ignore-submodules', '-z']));
    if (changed.length > 0)
      await this.run(['read-tree', '--reset', '-u', '--no-recurse-submodules', this.base]);
    return changed;
  }

  async run(args: string[], input?: string): Promise<string> {
    const filters = knownFilters.get(this.repository) ?? filterSettings(this.repository);
    knownFilters.set(this.repository, filters);
    const env = {
      AGY_DISPATCH_CHECKOUT: this.repository.root,
      GIT_DIR: this.repository.gitDir,
      GIT_COMMON_DIR: this.repository.commonDir,
      GIT_WORK_TREE: this.root,
      GIT_INDEX_FILE: this.index,
    };
    return git([...PLAIN_INDEX, ...(await filters), ...args], { cwd: this.root, env, input });
  }

  /** The tree of `start`, with these paths as they now are on disk. */
  async treeWith(start: string, present: string[], absent: string[]): Promise<string> {
    await this.run(['read-tree', start]);
    await this.run(['update-index', '--force-remove', '-z', '--stdin'], joinNul(absent));
    await this.run(['update-index', '--add', '--replace', '-z', '--stdin'], joinNul(present));
    return this.run(['write-tree']);
  }

  /** Makes the tracked files those of the tree `to`, where they were those of `from`. */
  async switchTo(from: string, to: string): Promise<void> {
    await this.run(['read-tree', from]);
    await this.run(['update-index', '-q', '--ignore-submodules', '--refresh']);
    await this.run(['read-tree', '--reset', '-u', '--no-recurse-submodules', to]);
  }

  async changes(from: string, to: string, globs: string[] = []): Promise<Changes> {
    const diff = ['diff-tree', '-r', '--name-status', '--no-renames', '-z', from, to];
    return parseChanges(await this.run([...diff, '--', ...globs.map(pathspec)]));
  }

  /** The files of the base that Git's globs match. */
  async matching(globs: string[]): Promise<string[]> {
    // With --reset, the index keeps what it knows of the files on disk.
    await this.run(['read-tree', '--reset', this.base]);
    return splitNul(await this.run(['ls-files', '-z', '--', ...globs.map(pathspec)]));
  }

  /** Returns the paths that are ignored and are not in `tree`. */
  async ignored(tree: string, paths: string[]): Promise<Set<string>> {
    await this.run(['read-tree', tree]);
    // Exit 1 means none. `./` keeps a name from being read as a pathspec's magic.
    const listing = await this.run(
      ['check-ignore', '--no-index', '-z', '--stdin'],
      joinNul(paths.map((path) => `./${path}`)),
    ).catch(() => '');
    // Tracked files are listed separately, since check-ignore with an index refuses any path in a submodule.
    const tracked = new Set(splitNul(await this.run(['ls-files', '-z'])));
    const listed = splitNul(listing).map((path) => path.slice(2));
    return new Set(listed.filter((path) => !tracked.has(path)));
  }
}

/** Makes a commit that no branch points to yet. It is by the user, or by us if Git does not know who they are. */
export async function commitTree(
  { root: cwd }: Repository,
  tree: string,
  parents: string[],
  message: string,
): Promise<string> {
  const known = await Promise.all(
    ['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT'].map((role) =>
      tryGit(['-c', 'user.useConfigOnly=true', 'var', role], { cwd }),
    ),
  );
  const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
  return git([...(known.every(Boolean) ? [] : OUR_IDENTITY), ...args], { cwd, input: message });
}

/** The folder of the clones in which a task's commands run, and of their private homes. */
export const clonesPath = (id: string): string => realPath(statePath('clones', id));

/** Makes a clone at `root` that has `commit` checked out on `branch`. It shares nothing with the repository but its objects, which it only reads. */
export async function makeClone(
  root: string,
  repository: Repository,
  commit: string,
  branch: string,
): Promise<Worktree> {
  const worktree = await openWorktree(makeFolder(root), repository, commit);
  await worktree.run(['read-tree', '--reset', '-u', '--no-recurse-submodules', commit]);
  await renewGitFolder(worktree, branch);
  return worktree;
}

/**
 * Gives a clone a new `.git`, at its base and with our index. A command may have put a hook or a filter in the old
 * one, which the next `git status` of a vendor or of the user would run outside any sandbox.
 */
export async function renewGitFolder(worktree: Worktree, branch: string): Promise<void> {
  const { root, repository, base, submodules } = worktree;
  const { root: source, commonDir } = repository;
  for (const folder of [root, ...submodules.map((path) => join(root, path))])
    if (realPath(folder) === folder) removeFolder(join(folder, '.git'));

  // Builds take their version from the tags, and submodules may name their address relative to origin.
  const format = '--format=%(objectname) %(refname)';
  const objectFormat = base.length === 40 ? 'sha1' : 'sha256';
  const [refs, origin] = await Promise.all([
    git(['for-each-ref', format, 'refs/remotes', 'refs/tags'], { cwd: source }),
    tryGit(['config', 'remote.origin.url'], { cwd: source }),
    git(['init', '--quiet', '--template=', `--object-format=${objectFormat}`, `--initial-branch=${branch}`], {
      cwd: root,
      env: { GIT_DEFAULT_REF_FORMAT: 'files' },
    }),
  ]);
  const write = (name: string, text: string) => writePrivate(join(root, '.git', name), text);
  write('objects/info/alternates', `${join(commonDir, 'objects')}\n`);
  write('packed-refs', `${base} refs/heads/${branch}\n${refs && `${refs}\n`}`);
  makeFolder(join(root, '.git/hooks'));
  copyFileSync(worktree.index, join(root, '.git/index'));
  if (existsSync(join(commonDir, 'shallow')))
    copyFileSync(join(commonDir, 'shallow'), join(root, '.git/shallow'));
  const address = origin?.replace(/(?<=^https?:\/\/)[^/]*@/, '') ?? source;
  await git(['config', 'remote.origin.url', address], { cwd: root });
}

/** A task of format 1 was a linked worktree. This makes the repository forget it, and says whether it was one. */
export function unlinkWorktree(root: string, { commonDir }: Repository): boolean {
  const parent = join(commonDir, 'worktrees');
  const leadsHere = (gitDir: string) =>
    realPath(dirname(readFileSync(join(gitDir, 'gitdir'), 'utf8').trimEnd()), gitDir) === root;
  const link = listFolder(parent)
    .map((name) => join(parent, name))
    .find((gitDir) => tryOr(() => leadsHere(gitDir), false));
  if (link) removeFolder(link);
  return link !== undefined;
}
