import { isDeepStrictEqual } from 'node:util';
import { REPOSITORY_FILE } from '../../../base/config/repository-file.ts';
import { type Difference, diffTrees } from '../../../base/git/diff.ts';
import { GitError, type GitOptions } from '../../../base/git/git.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { withNewIndex, withScratchObjects } from '../../../base/git/scratch.ts';
import { editTree } from '../../../base/git/tree.ts';
import { basename } from '../../../base/os/path.ts';
import { covers, isOutside, type Standing, standingOf } from '../findings/standing.ts';
import { readIntactReceipts } from '../receipts.ts';

const MOST_BASES = 10;
/** A base decides in these files what a review may leave out. */
const SCOPING_FILES = [REPOSITORY_FILE, '.gitattributes'];

/**
 * What the reviews of the same change on other bases came to, newest first. A change is the same if it turns the same
 * versions of the same files into the same new ones. Each of the passes is of that whole change.
 */
export async function standingsElsewhere(
  { base, tree }: { base: string; tree: string },
  { repository, scratch }: { repository: Repository; scratch: string },
): Promise<Standing[]> {
  const others = readIntactReceipts(repository)
    .filter((receipt) => receipt.tree !== tree && receipt.base !== base)
    .reverse();
  if (others.length === 0) return [];
  const options = withScratchObjects(repository, scratch);
  const change = await diffTrees(base, tree, options);
  if (change.length === 0) return [];
  const likely = others.filter(({ review }) => change.every(({ path }) => covers(review, path)));

  const standings: Standing[] = [];
  for (const other of [...new Set(likely.flatMap((receipt) => receipt.base ?? []))].slice(0, MOST_BASES)) {
    const twin = await replay(change, other, withNewIndex(options, scratch));
    if (!twin) continue;
    const standing = standingOf(repository, twin, isOutside(change));
    const passes = standing.passes.filter((pass) => pass.base === other);
    const isRescoped =
      passes.some(({ review }) => review.left_out.length > 0) &&
      (await diffTrees(other, base, options)).some(({ path }) => SCOPING_FILES.includes(basename(path)));
    standings.push({ ...standing, passes: isRescoped ? [] : passes });
  }
  return standings;
}

/** The tree that exactly this change gives on `base`. The reviewed tree is rebuilt, since it may never have been stored. */
export async function replay(change: Difference[], base: string, options: GitOptions) {
  const entries = change.flatMap(({ before, after }) => after ?? (before ? { ...before, mode: '0' } : []));
  try {
    const tree = await editTree(base, entries, options);
    return isDeepStrictEqual(await diffTrees(base, tree, options), change) ? tree : undefined;
  } catch (error) {
    // Git may have collected that base since.
    if (error instanceof GitError) return undefined;
    throw error;
  }
}
