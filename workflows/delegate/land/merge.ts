import { hasCode, UsageError } from '../../../base/errors.ts';
import { git, splitNul, tryGit } from '../../../base/git/git.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { shellQuote } from '../../../base/os/shell.ts';
import { safeLine } from '../../../base/secrets/scrub.ts';
import { commitTree, Worktree } from '../clone/worktree.ts';
import type { DelegationRecord } from '../result.ts';
import type { Target } from './checkout.ts';
import { LandingRefusal } from './result.ts';

const MAX_LISTED = 10;

/** A merge brings the task's base too, so the user's branch must already hold it. */
export async function requireOnlyTask(
  { repository, branch: into, head }: Target,
  { delegation_id: id, base }: DelegationRecord,
  tip: string,
): Promise<void> {
  const log = await git(['rev-list', '--oneline', `${head}..${base}`, '--'], { cwd: repository.root });
  if (log === '') return;
  const commits = log.split('\n');
  const listed = commits.slice(0, MAX_LISTED).map((line) => safeLine(line, 80));
  if (commits.length > MAX_LISTED) listed.push(`and ${commits.length - MAX_LISTED} more`);
  throw new LandingRefusal(
    'other-commits',
    `${id} started from commits that ${into} does not have, and the merge would bring them too: ${listed.join('; ')}`,
    `Switch to a branch that has them, and land again. Or take only the task's commits with \`git cherry-pick ${base.slice(0, 12)}..${tip.slice(0, 12)}\`, and run the verifiers yourself. If you do want them all, land with --force, which also skips the checks on whether the verifiers can be trusted.`,
  );
}

/** The commit that the user's branch would move to. A merge is made in a scratch folder, with an index of its own. */
export async function mergeAside(
  { repository, branch: into, head }: Target,
  { delegation_id: id, title, branch }: DelegationRecord,
  tip: string,
): Promise<string> {
  const cwd = repository.root;
  const bases = (await tryGit(['merge-base', '--all', head, tip], { cwd }))?.split('\n');
  if (!bases)
    throw new UsageError(`${into} and ${id} share no history`, 'Switch to the branch that the task is for.');
  if (bases.includes(head)) return tip;

  const tree = await withScratch(async (makeScratch) => {
    const aside = new Worktree(makeScratch(makeScratch()), repository, head, []);
    await aside.run(['read-tree', head]);
    // `merge-tree --write-tree` would need Git 2.38. Exit 1 means a conflict.
    await aside.run(['merge-recursive', ...bases, '--', head, tip]).catch(async (error) => {
      if (!hasCode(error.cause, '1')) throw error;
      const unmerged = splitNul(await aside.run(['ls-files', '--unmerged', '-z']));
      throw new LandingRefusal(
        'conflict',
        `the change conflicts with ${into}`,
        `Resolve it yourself with \`git merge ${shellQuote(branch ?? tip)}\`, or delegate the task again from here.`,
        [...new Set(unmerged.map((entry) => entry.slice(entry.indexOf('\t') + 1)))],
      );
    });
    return aside.run(['write-tree']);
  });
  return commitTree(repository, tree, [head, tip], `Merge ${id}: ${title}\n`);
}
