import { lutimesSync } from 'node:fs';
import { hasCode, tryOr } from '../../../base/errors.ts';
import { type Changes, diffTrees, kindsByPath } from '../../../base/git/diff.ts';
import { type GitOptions, git, joinNul, splitNul, toName, tryGit } from '../../../base/git/git.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { snapshotFiles } from '../../../base/git/snapshot.ts';
import { type Entry, isPlainFile, isSubmodule, listTree } from '../../../base/git/tree.ts';
import { KEEPS_MODES } from '../../../base/os/disk.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { join } from '../../../base/os/path.ts';
import { noteModes, withNotedModes } from './modes.ts';

const PLAIN_INDEX = ['splitIndex', 'sparseCheckout', 'safecrlf', 'ignoreStat'].map(
  (key) => `core.${key}=false`,
);

/** Whatever the user has set, Git must notice every change to a file of a clone. */
const WATCHFUL = [`core.fileMode=${KEEPS_MODES}`, 'core.trustctime=true', 'core.checkStat=default'];

/** These are no scripts of the project's, and they look at the file on disk. */
const STOCK_FILTER = /^(?:git[- ](?:lfs|annex) [\w %-]*)?$/;
const IN_CHECKOUT =
  'cd "$AGY_DISPATCH_CHECKOUT" || exit; GIT_WORK_TREE=$AGY_DISPATCH_CHECKOUT; unset GIT_INDEX_FILE;';

/** Our index of a clone lies beside it, out of the reach of whatever runs there. */
export const indexOf = (root: string): string => `${root}.index`;

/** Opens the files at `root` as a checkout of the commit `base`. */
export async function openWorktree(root: string, repository: Repository, base: string): Promise<Worktree> {
  const [filters, tracked] = await Promise.all([
    askOnce(repository, 'filters', () => filterSettings(repository)),
    filesOf(repository, base),
  ]);
  const env = {
    AGY_DISPATCH_CHECKOUT: repository.root,
    GIT_DIR: repository.gitDir,
    GIT_COMMON_DIR: repository.commonDir,
    GIT_WORK_TREE: root,
    GIT_INDEX_FILE: indexOf(root),
  };
  const options = { cwd: root, env, settings: [...PLAIN_INDEX, ...WATCHFUL, ...filters] };
  return new Worktree(root, repository, base, tracked, options);
}

/** The files of a clone. Git reads them with the user's repository and an index of ours, and never with the clone's `.git`. */
export class Worktree {
  readonly submodules: string[];
  #switchedAt = 0;

  constructor(
    readonly root: string,
    readonly repository: Repository,
    readonly base: string,
    /** What the base holds, by path. */
    readonly tracked: Map<string, Entry>,
    readonly options: GitOptions,
  ) {
    this.submodules = [];
    for (const [path, entry] of tracked) if (isSubmodule(entry)) this.submodules.push(path);
  }

  /** The same files, with their changes measured from another commit. */
  from(commit: string): Promise<Worktree> {
    return openWorktree(this.root, this.repository, commit);
  }

  /** How a tree or a commit differs from the base. */
  async changesTo(tree: string): Promise<Changes> {
    if (tree === this.base) return new Map();
    const compare = () => diffTrees(this.base, tree, this.options);
    return kindsByPath(await askOnce(this.repository, `diff ${this.base} ${tree}`, compare));
  }

  /** The tree of the base, with these paths as they now are on disk. */
  treeWith(present: string[], absent: string[]): Promise<string> {
    const names = { present: present.map(toName), absent: absent.map(toName) };
    // Our own index keeps what it knows of the files, so that a later checkout need not read them all.
    return withScratch(async (makeScratch) => {
      const env = { ...this.options.env, GIT_INDEX_FILE: join(makeScratch(), 'index') };
      const options = { ...this.options, env };
      return withNotedModes(await snapshotFiles(this.base, names, options), this.root, present, options);
    });
  }

  /** The base's .gitattributes files, each with its blob. */
  get attributes(): string[] {
    return [...this.tracked.keys()]
      .filter((path) => path.endsWith('.gitattributes'))
      .map((path) => `${this.tracked.get(path)?.id} ${path}`);
  }

  /** The files in our index that Git stores through a filter, such as those of LFS or git-crypt. */
  async filtered(): Promise<string[]> {
    const list = () => git(['ls-files', '-z', '--', ':(exclude,attr:!filter)'], this.options);
    return splitNul(await askOnce(this.repository, `filtered ${this.base}`, list));
  }

  /** Returns the paths that are ignored and are not in the base. */
  async ignored(paths: string[]): Promise<Set<string>> {
    // Tracked files are left out here, since check-ignore with an index refuses any path in a submodule.
    const untracked = paths.filter((path) => !this.tracked.has(path));
    return findIgnored(untracked, this.options).catch(() => new Set());
  }

  /** The tracked files that differ from what was last checked out. */
  async modified(): Promise<string[]> {
    const listed = splitNul(await git(['ls-files', '--modified', '-z'], this.options));
    return listed.filter((path) => !this.submodules.includes(path));
  }

  /** Puts back the files of a fresh clone that were changed, and names them. */
  async restore(): Promise<string[]> {
    const changed = await this.modified();
    if (changed.length > 0) await this.checkOut(this.base);
    return changed;
  }

  /** Makes the tracked files those of the tree `to`, where they were those of `from`. */
  async switchTo(from: string, to: string): Promise<void> {
    await git(['read-tree', '--reset', from], this.options);
    await git(['update-index', '-q', '--ignore-submodules', '--refresh'], this.options);
    await this.checkOut(to);
    // Python trusts what it compiled from a file of the same size and the same second.
    this.#switchedAt = Math.max(this.#switchedAt, Date.now() / 1000) + 1;
    const changed = await diffTrees(from, to, this.options);
    const files = changed.filter(({ after }) => isPlainFile(after));
    noteModes(
      this.root,
      files.map(({ path, after }) => [path, after?.mode === '100755']),
    );
    for (const { path } of changed)
      tryOr(() => lutimesSync(join(this.root, path), this.#switchedAt, this.#switchedAt), undefined);
  }

  async checkOut(tree: string): Promise<void> {
    await git(['read-tree', '--reset', '-u', '--no-recurse-submodules', tree], this.options);
  }
}

/** Returns the paths that the ignore rules of a working tree match. */
export async function findIgnored(paths: string[], options: GitOptions): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  // `./` keeps a name from being read as a pathspec's magic, and exit 1 means that none is ignored.
  const input = joinNul(paths.map((path) => `./${path}`));
  const listing = await git(['check-ignore', '--no-index', '-z', '--stdin'], { ...options, input }).catch(
    (error) => (hasCode(error.cause, '1') ? '' : Promise.reject(error)),
  );
  return new Set(splitNul(listing).map((path) => path.slice(2)));
}

/** What a tree or a commit holds, by path. */
export function filesOf(repository: Repository, tree: string): Promise<Map<string, Entry>> {
  return askOnce(repository, `files ${tree}`, async () => {
    const options = { cwd: repository.root };
    // The trees of one operation differ in few files, so only the first is listed whole.
    const [first, entries] = await askOnce(
      repository,
      'first tree',
      async () => [tree, await listTree(tree, options)] as const,
    );
    const files = new Map<string, Entry>();
    for (const entry of entries) files.set(entry.path, entry);
    for (const { path, after } of tree === first ? [] : await diffTrees(first, tree, options))
      if (after) files.set(path, after);
      else files.delete(path);
    return files;
  });
}

const answers = new WeakMap<Repository, Map<string, Promise<unknown>>>();

/** Each operation finds its repository anew, so an answer of Git's is kept for that operation alone. */
export function askOnce<T>(repository: Repository, question: string, ask: () => Promise<T>): Promise<T> {
  const known = answers.get(repository) ?? new Map();
  answers.set(repository, known);
  if (!known.has(question)) known.set(question, ask());
  return known.get(question);
}

/**
 * Git starts a filter or a merge driver in the working tree, outside any sandbox. One such as `sh tools/clean.sh` or `python -m strip`
 * would run what a command or the worker left in the clone, so these settings start each in the user's own checkout.
 */
async function filterSettings({ root }: Repository): Promise<string[]> {
  const keys = '^(filter\\..*\\.(clean|smudge|process)|merge\\..*\\.driver)$';
  const listing = await tryGit(['config', '-z', '--get-regexp', keys], { cwd: root });
  return splitNul(listing ?? '').map((setting) => {
    const [key, ...lines] = setting.split('\n');
    // A merge driver is given files that lie where Git started it.
    const command = lines.join('\n').replace(/%[OAB]/g, '"$$OLDPWD"/$&');
    return `${key}=${STOCK_FILTER.test(command) ? command : `${IN_CHECKOUT} ${command}`}`;
  });
}
