import { UsageError } from '../../../base/errors.ts';
import { git } from '../../../base/git/git.ts';
import { type Repository, resolveCommit } from '../../../base/git/repository.ts';
import { gitToTheEnd } from '../../../base/git/to-the-end.ts';
import { safeLine } from '../../../base/secrets/scrub.ts';
import { commitTree } from '../clone/clone.ts';
import { holdRef, type RunningTask, workRef } from './records.ts';
import type { Task, TaskRecord } from './task.ts';
import { mergeChange, transplant } from './trees.ts';

// A task's commit sits on its base. If that is a snapshot, the commit holds the user's uncommitted work, so it is kept
// on no branch. The task's branch then gets a commit of its own, with the worker's change alone: `task.published`.

/** The commit that a task's branch is at now, if it has one. */
export const findBranchTip = async ({ branch }: TaskRecord, cwd: string): Promise<string | undefined> =>
  branch === null ? undefined : resolveCommit(cwd, `refs/heads/${branch}`);

/** The task's commit, with whatever the user has committed on its branch since. It is `record.commit` if they have not. */
export async function findWork(record: TaskRecord, repository: Repository): Promise<string | undefined> {
  const { commit, branch, task } = record;
  if (commit === null) return undefined;
  const cwd = repository.root;
  const own = (await resolveCommit(cwd, workRef(record))) ?? (await resolveCommit(cwd, commit));
  const tip = task.published && (await findBranchTip(record, cwd));
  if (!own || !tip || !task.published || tip === task.published.commit) return own;
  const { tree, conflicts } = await mergeChange(repository, task.published.commit, tip, own);
  if (tree) return commitTree(repository, tree, [own, tip], `Take in the commits on ${branch}\n`);
  throw new UsageError(
    `your commits on ${branch} conflict with the files that the task started from: ${safeLine(conflicts.join(', '), 300)}`,
    `Keep those commits under another name with \`git branch --move ${branch} NAME\`, and put the branch back with \`git branch ${branch} ${task.published.commit}\`.`,
  );
}

/** The branch's next commit, which has `tree` and sits on the user's commit `head`. It drops no commit of the user's. */
export async function commitOnBranch(
  repository: Repository,
  { published, users_commit }: Task,
  head: string,
  tree: string,
  message: string,
): Promise<string> {
  if (published?.onto !== head)
    return commitTree(
      repository,
      tree,
      published && users_commit ? [published.commit, head] : [head],
      message,
    );
  const last = await git(['rev-parse', `${published.commit}^{tree}`], { cwd: repository.root });
  return last === tree ? published.commit : commitTree(repository, tree, [published.commit], message);
}

interface Keeping {
  repository: Repository;
  /** The name of the task's branch, and the commit that it was at when the run began. */
  branch: string;
  branchTip?: string;
}

/** Makes `commit` the task's commit, and moves the task's branch. A change that touches the user's uncommitted files gets none. */
export async function keepCommit(stored: RunningTask, plan: Keeping, commit: string, message: string) {
  const { repository, branch, branchTip = '' } = plan;
  const cwd = repository.root;
  const before = stored.record;
  const { base, head, task } = before;
  const ref = `refs/heads/${branch}`;
  // An earlier run may have let go of the branch, and the name may be somebody else's by now.
  const isTaken = before.commit !== null && !before.branch && (await resolveCommit(cwd, ref)) !== undefined;
  const alone = head && !isTaken && (await transplant(cwd, base, commit, head));
  const own = head && alone ? await commitOnBranch(repository, task, head, alone, message) : undefined;
  const target = head || isTaken ? own : commit;
  const published = head && own ? { commit: own, onto: head, was: branchTip || undefined } : undefined;

  // The record goes first, so that a kill never leaves a branch that no task knows.
  stored.noteCommit({ branch: target ? branch : null, commit, task: { ...task, published } });
  try {
    await holdCommits(stored.record, cwd);
    // The empty old value means that the branch must not exist.
    if (target) await git(['update-ref', ref, target, branchTip], { cwd });
    else if (branchTip && !task.users_commit) await git(['update-ref', '-d', ref, branchTip], { cwd });
  } catch (error) {
    stored.noteCommit(before);
    await holdCommits(before, cwd);
    throw error;
  }
}

const HELD = ['work', 'carried', 'users'] as const;

/** Keeps Git from collecting the commits of a task that no branch may reach. */
export async function holdCommits(record: TaskRecord, cwd: string): Promise<void> {
  const { delegation_id: id, base, head, commit, task } = record;
  const isApart = head !== undefined || (commit !== null && workRef(record) === holdRef(id));
  const held = { work: isApart && (commit ?? base), carried: task.carried, users: task.users_commit };
  const input = HELD.map((name) => (held[name] ? `update ${holdRef(id, name)} ${held[name]}\n` : '')).join(
    '',
  );
  if (input) await git(['update-ref', '--stdin'], { cwd, input });
}

/** Removes a task's refs, and its branch if that is as we left it. Says whether the branch was deleted. */
export async function removeRefs(record: TaskRecord): Promise<boolean> {
  const { delegation_id: id, repository: cwd, branch, commit, task } = record;
  // The repository may be gone. A deletion that is cut short would leave all of its refs locked.
  const held = await git(['for-each-ref', '--format=%(refname)', holdRef(id, '')], { cwd }).catch(() => '');
  for (const ref of held.split('\n').filter(Boolean)) await gitToTheEnd(['update-ref', '-d', ref], cwd);
  const tip = await findBranchTip(record, cwd).catch(() => {});
  if (branch === null || tip !== (task.published?.commit ?? commit)) return false;
  // Git itself refuses to delete a branch that is checked out.
  return (await gitToTheEnd(['branch', '--delete', '--force', '--', branch], cwd)).ok;
}
