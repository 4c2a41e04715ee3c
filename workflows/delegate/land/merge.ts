import { hasCode } from '../../../base/errors.ts';
import { git, splitNul, tryGit } from '../../../base/git/git.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { safeLine } from '../../../base/secrets/scrub.ts';
import { openWorktree } from '../clone/worktree.ts';
import { tasks } from '../task/records.ts';
import type { TaskRecord } from '../task/task.ts';
import type { Target } from './checkout.ts';
import { LandingRefusal } from './result.ts';

const MAX_LISTED = 10;

/** A task's change is the difference between these two commits. */
export interface Change {
  base: string;
  tip: string;
}

export const isAncestor = async (cwd: string, commit: string, of: string): Promise<boolean> =>
  (await tryGit(['merge-base', '--is-ancestor', commit, of], { cwd })) !== undefined;

/** The change starts at the task's base, or later if the user has merged one of the two branches into the other. */
export async function findChange(
  { repository, head }: Target,
  { base }: TaskRecord,
  tip: string,
): Promise<Change> {
  const cwd = repository.root;
  const shared = await tryGit(['merge-base', head, tip], { cwd });
  const isOlder = !shared || shared === base || (await isAncestor(cwd, shared, base));
  return { base: isOlder ? base : shared, tip };
}

/** A task that started on another branch is probably meant for that one. A start that was amended or dropped is on none. */
export async function requireRightBranch(
  { repository, branch: into, head }: Target,
  record: TaskRecord,
  { base, tip }: Change,
): Promise<void> {
  const cwd = repository.root;
  const startOf = (task: TaskRecord) => task.head ?? task.base;
  const start = startOf(record);
  const log = await git(['rev-list', '--oneline', `${head}..${start}`, '--'], { cwd });
  if (log === '') return;
  const ours = tasks.list().flatMap((task) => (startOf(task) === start ? task.branch : []));
  const holders = await git(
    ['for-each-ref', '--format=%(refname:lstrip=2)', '--contains', start, 'refs/heads'],
    { cwd },
  );
  const other = holders.split('\n').find((branch) => branch && !ours.includes(branch));
  if (!other) return;
  const commits = log.split('\n');
  const listed = commits.slice(0, MAX_LISTED).map((line) => safeLine(line, 80));
  if (commits.length > MAX_LISTED) listed.push(`and ${commits.length - MAX_LISTED} more`);
  throw new LandingRefusal(
    'other-commits',
    `${record.delegation_id} started from commits that ${other} has and ${into} does not: ${listed.join('; ')}`,
    `Switch to a branch that has them, and land again. Or take only the task's commits with \`git cherry-pick ${base.slice(0, 12)}..${tip.slice(0, 12)}\`, and run the verifiers yourself. With --force, the task's change lands here without those commits, whatever doubts there are of its verifiers.`,
  );
}

/** Makes the change to the tree or commit `ours`, in a scratch folder. It gives the merged tree, or the paths that conflict. */
export async function mergeAside(
  repository: Repository,
  ours: string,
  { base, tip }: Change,
): Promise<string | string[]> {
  const names = [base, ours, tip].map((name) => `${name}^{tree}`);
  const [from, onto, to = ''] = (await git(['rev-parse', ...names], { cwd: repository.root })).split('\n');
  if (onto === from || onto === to) return to;
  return withScratch(async (makeScratch) => {
    const { options } = await openWorktree(makeScratch(makeScratch()), repository, ours);
    await git(['read-tree', ours], options);
    try {
      // `merge-tree --write-tree` would need Git 2.40 to take a base. Exit 1 means a conflict.
      await git(['merge-recursive', base, '--', ours, tip], options);
    } catch (error) {
      if (!(error instanceof Error && hasCode(error.cause, '1'))) throw error;
      const unmerged = splitNul(await git(['ls-files', '--unmerged', '-z'], options));
      return [...new Set(unmerged.map((entry) => entry.slice(entry.indexOf('\t') + 1)))];
    }
    return git(['write-tree'], options);
  });
}
