import { UsageError } from '../../../base/errors.ts';
import { git, tryGit } from '../../../base/git/git.ts';
import { type Repository, resolveCommit } from '../../../base/git/repository.ts';
import { locatePullRequest } from '../github/pull-request.ts';
import type { ReviewPins } from '../result.ts';
import { findBase } from './base.ts';
import type { ChangeRequest, Collecting } from './collecting.ts';
import { ownOutputFiles, stagedTree, takeSnapshot } from './snapshot.ts';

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
  request: ChangeRequest,
  { scratch, keep }: Collecting,
): Source {
  const cwd = repository.root;
  async function from(ref: string | undefined, name: string, tip?: string) {
    const { base, label } = await findBase(repository, ref, tip);
    const subject = (await tryGit(['symbolic-ref', '--quiet', 'HEAD'], { cwd })) ?? 'HEAD';
    return { range: `${label} to ${name}`, subject, base, head: await resolveCommit(cwd, tip ?? 'HEAD') };
  }
  async function treeOfCommit(ref: string): Promise<string> {
    const commit = await resolveCommit(cwd, ref);
    if (!commit) throw new UsageError(`"${ref}" is not a commit`, 'Give --range as A..B, of two commits.');
    return git(['rev-parse', `${commit}^{tree}`], { cwd });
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
    const currentTree = () => stagedTree(repository, scratch, keep);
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
      (await takeSnapshot(repository, scratch, false, reportFiles)).tree,
    async locate() {
      const reportFiles = await ownOutputFiles(repository);
      return {
        ...(await takeSnapshot(repository, scratch, keep, reportFiles)),
        ...(await from(request.base, name)),
        reportFiles: reportFiles.length > 0 ? reportFiles : undefined,
      };
    },
  };
}

function parseRange(range: string): [string, string] {
  const [, from, to] = /^(.+?)\.{2,3}(.*)$/.exec(range) ?? [];
  if (from) return [from, to || 'HEAD'];
  throw new UsageError(`--range cannot be "${range}"`, 'Give it as A..B, such as main..HEAD.');
}
