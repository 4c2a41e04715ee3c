import { fstatSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { tryOr, UsageError } from '../../../base/errors.ts';
import { type Repository, resolveCommit, resolveTree } from '../../../base/git/repository.ts';
import { listUntracked, snapshot, snapshotStaged } from '../../../base/git/snapshot.ts';
import { locatePullRequest } from '../github/pull-request.ts';
import type { ReviewRequest } from '../options.ts';
import type { ReviewPins } from '../result.ts';
import { findBase } from './base.ts';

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
  request: Pick<ReviewRequest, 'base' | 'range' | 'staged' | 'pr'>,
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
        const { base, head, label } = await locatePullRequest(repository, pr);
        return { range: label, subject: `pr/${pr}`, base, head, tree: await treeOfCommit(head) };
      },
    };
  }
  if (request.range !== undefined) {
    const [start, name] = parseRange(request.range);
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
  return {
    name,
    isWorkingTree: true,
    currentTree: async ({ reportFiles }) =>
      (await snapshot(repository, scratch, { without: reportFiles })).tree,
    async locate() {
      const reportFiles = await ownOutputFiles(repository);
      return {
        ...(await snapshot(repository, scratch, { keep, without: reportFiles })),
        ...(await from(request.base, name)),
        reportFiles: reportFiles.length > 0 ? reportFiles : undefined,
      };
    },
  };
}

/** The untracked files that our stdout or stderr goes to, as in `review > review.md`. */
export async function ownOutputFiles({ root }: Repository): Promise<string[]> {
  const outputs = [1, 2].flatMap((fd) => tryOr(() => [fstatSync(fd)], [])).filter((stats) => stats.isFile());
  if (outputs.length === 0) return [];
  return (await listUntracked({ cwd: root })).filter((path) => {
    const stats = tryOr(() => lstatSync(join(root, path)), undefined);
    return outputs.some(({ dev, ino }) => dev === stats?.dev && ino === stats.ino);
  });
}

function parseRange(range: string): [string, string] {
  const [, from, to] = /^(.+?)\.{2,3}(.*)$/.exec(range) ?? [];
  if (from) return [from, to || 'HEAD'];
  throw new UsageError(`--range cannot be "${range}"`, 'Give it as A..B, such as main..HEAD.');
}
