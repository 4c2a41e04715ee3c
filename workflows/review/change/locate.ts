import { fstatSync, lstatSync } from 'node:fs';
import { tryOr, UsageError } from '../../../base/errors.ts';
import { git } from '../../../base/git/git.ts';
import {
  currentBranch,
  emptyTreeLike,
  type Repository,
  resolveCommit,
  resolveTree,
} from '../../../base/git/repository.ts';
import { type Snapshot, snapshotStaged } from '../../../base/git/snapshot.ts';
import { join } from '../../../base/os/path.ts';
import { locatePullRequest } from '../github/pull-request.ts';
import type { ReviewRequest } from '../options.ts';
import type { ReviewPins } from '../result.ts';
import { findBase } from './base.ts';
import { snapshotWithSubmodules } from './forms/submodules.ts';

type Located = NonNullable<ReviewPins['located']>;

/** Where the tree under review comes from. */
export interface Source {
  name: string;
  isWorkingTree?: boolean;
  /** Finds the change as it is now. */
  locate(): Promise<Located>;
  /** The tree that the same request would give now. */
  currentTree(located: Located): Promise<string>;
}

export function sourceOf(
  repository: Repository,
  request: Pick<ReviewRequest, 'base' | 'commit' | 'range' | 'staged' | 'pr'>,
  scratch: string,
  keep?: boolean,
): Source {
  const cwd = repository.root;
  async function from(ref: string | undefined, name: string, tip?: string) {
    const { base, label, head, branch } = await findBase(repository, ref, tip);
    return { range: `${label} to ${name}`, subject: branch, base, head };
  }
  async function treeOfCommit(ref: string): Promise<string> {
    const commit = await resolveCommit(cwd, ref);
    const tree = commit && (await resolveTree(cwd, commit));
    if (tree) return tree;
    throw new UsageError(`"${ref}" is not a commit`, 'Give --range as A..B, of two commits.');
  }

  const { pr } = request;
  if (pr !== undefined) {
    return {
      name: `pull request ${pr}`,
      // A pull request is fetched once, so a later push is no part of this review.
      currentTree: async ({ tree }) => tree,
      async locate() {
        const { label, ...pull } = await locatePullRequest(repository, pr);
        return { range: label, subject: `pr/${pr}`, ...pull, tree: await treeOfCommit(pull.head) };
      },
    };
  }
  const { commit, range = commit?.includes('..') ? commit : undefined } = request;
  if (commit !== undefined && range === undefined)
    return { name: commit, currentTree: async ({ tree }) => tree, locate: () => locateCommit(cwd, commit) };
  if (range !== undefined) {
    const [start, name] = parseRange(range);
    const currentTree = () => treeOfCommit(name);
    return {
      name,
      currentTree,
      locate: async () => ({ tree: await currentTree(), ...(await from(start, name, name)) }),
    };
  }
  if (request.staged) {
    const name = 'what is staged';
    const currentTree = () => snapshotStaged(repository, scratch, keep);
    return {
      name,
      currentTree,
      locate: async () => ({ tree: await currentTree(), ...(await from(request.base, name)) }),
    };
  }
  const name = 'the working tree';
  let taken: Snapshot | undefined;
  return {
    name,
    isWorkingTree: true,
    currentTree: async ({ reportFiles }) =>
      (taken && (await taken.isCurrent())
        ? taken
        : await snapshotWithSubmodules(repository, scratch, { without: reportFiles })
      ).tree,
    async locate() {
      taken = await snapshotWithSubmodules(repository, scratch, { keep, without: isOwnOutput(repository) });
      const { unwanted: reportFiles } = taken;
      return {
        tree: taken.tree,
        unreadable: taken.unreadable,
        ...(await from(request.base, name)),
        reportFiles: reportFiles.length > 0 ? reportFiles : undefined,
      };
    },
  };
}

/** One commit against its first parent. The name is resolved once, so a later commit is no part of the review. */
async function locateCommit(cwd: string, name: string): Promise<Located> {
  const head = await resolveCommit(cwd, name);
  if (!head)
    throw new UsageError(
      `"${name}" is not a commit`,
      'Name a commit, such as HEAD. A plan goes after --plan, and a diff after --diff.',
    );
  // The commit's own text names its parent even where a shallow clone hides it.
  const text = await git(['cat-file', 'commit', head], { cwd });
  const [, tree = '', parent] = /^tree (\w+)\n(?:parent (\w+))?/.exec(text) ?? [];
  if (parent && !(await resolveCommit(cwd, parent)))
    throw new UsageError(`this shallow clone lacks the parent of ${name}`, 'Run `git fetch --deepen=1`.');
  const range = `commit ${head.slice(0, 10)}, from ${parent ? `its parent ${parent.slice(0, 10)}` : 'the start'}`;
  return { range, subject: await currentBranch(cwd), base: parent ?? emptyTreeLike(head), head, tree };
}

/** Picks the files that our stdout or stderr goes to, as in `review > review.md`. */
export function isOwnOutput({ root }: Repository): (path: string) => boolean {
  const outputs = [1, 2].flatMap((fd) => tryOr(() => [fstatSync(fd)], [])).filter((stats) => stats.isFile());
  return (path) =>
    outputs.some(({ dev, ino }) => {
      const stats = tryOr(() => lstatSync(join(root, path)), undefined);
      return dev === stats?.dev && ino === stats.ino;
    });
}

function parseRange(range: string): [string, string] {
  const [, from, to] = /^(.+?)\.{2,3}(.*)$/.exec(range) ?? [];
  if (from) return [from, to || 'HEAD'];
  throw new UsageError(`--range cannot be "${range}"`, 'Give it as A..B, such as main..HEAD.');
}
