import { UsageError } from '../../../base/errors.ts';
import { diffTrees } from '../../../base/git/diff.ts';
import { git } from '../../../base/git/git.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { safeLine } from '../../../base/secrets/scrub.ts';
import { warn } from '../../../base/warnings.ts';
import { commitTree } from '../clone/clone.ts';
import { holdsEdits, readKeptTree } from '../clone/workplace.ts';
import { commitOnBranch, findBranchTip, findWork } from '../task/branch.ts';
import type { TaskRecord } from '../task/task.ts';
import { isAncestor, mergeChange } from '../task/trees.ts';
import type { Origin } from './start.ts';

// A task that is continued first takes in what the user has done since. These functions add objects to the repository
// and return a new record. They store nothing and move no ref, so a refusal leaves the task as it was.

interface CaughtUp {
  record: TaskRecord;
  /** The commit that the worker's next edits are made on, if the task has one. */
  tip?: string;
  branchTip?: string;
}

/** `moved` tells the worker which files are no longer as it last saw them. */
export async function catchUp(
  record: TaskRecord,
  repository: Repository,
  origin?: Origin,
): Promise<CaughtUp & { moved?: string }> {
  const cwd = repository.root;
  const now = await takeInBranch(record, repository);
  if (!origin || origin.base === record.base || record.task.state.name === 'tampered') return now;
  // On a branch that lacks the task's starting point, the user's files belong to some other work.
  const isSameWork =
    origin.on === undefined ||
    (origin.on !== 'HEAD' && origin.on === record.task.started_on) ||
    (await isAncestor(cwd, record.head ?? record.base, origin.base));
  if (!isSameWork) {
    warn('base-kept', 'you are on another line of work now, so the task keeps its base; --base REF moves it');
    return now;
  }
  const paths = (await diffTrees(record.base, origin.base, { cwd })).map(({ path }) => JSON.stringify(path));
  const moved = `I have changed these files since your last turn, so read them again: ${safeLine(paths.join(', '), 2000)}`;
  return { ...(await moveOnto(now, origin, repository)), moved: paths.length > 0 ? moved : undefined };
}

/** Takes in the commits that the user has made on the task's branch. */
async function takeInBranch(record: TaskRecord, repository: Repository): Promise<CaughtUp> {
  const { commit, task } = record;
  const { published } = task;
  const isKept = holdsEdits(record) || task.carried !== undefined;
  const branchTip = await checkBranchTip(record, isKept, repository.root);
  if (!published) {
    // A tip that we neither made nor saw before is a commit of the user's. After a kill, it may be the one that the last run saw.
    const isUsers = branchTip !== undefined && branchTip !== commit && branchTip !== task.tip;
    const tip = record.branch === null ? (commit ?? undefined) : branchTip;
    return { record: isUsers ? { ...record, task: { ...task, users_commit: tip } } : record, tip, branchTip };
  }
  if (branchTip === published.commit) return { record, tip: commit ?? undefined, branchTip };
  // A run was killed before it had moved the branch.
  if (isKept) {
    const stale = branchTip ? { commit: branchTip, onto: '' } : undefined;
    return {
      record: { ...record, task: { ...task, published: stale } },
      tip: commit ?? undefined,
      branchTip,
    };
  }
  const tip = await findWork(record, repository);
  const seen = { ...task, users_commit: tip, published: { ...published, commit: branchTip ?? '' } };
  return {
    record: { ...record, commit: tip ?? null, outcome: unverified(record), task: seen },
    tip,
    branchTip,
  };
}

const unverified = ({ outcome }: TaskRecord) => (outcome === 'verified' ? 'partially_verified' : outcome);

/** The commit that a task's branch is at, if it has one and the task can go on from there. */
async function checkBranchTip(record: TaskRecord, isKept: boolean, cwd: string): Promise<string | undefined> {
  const { branch, commit, base, task } = record;
  if (branch === null) return undefined;
  const { published } = task;
  const tip = await findBranchTip(record, cwd);
  // Kept edits fit the commit that they were made on, and the one that a killed run made of them.
  const [before, after] = published ? [published.was, published.commit] : [task.tip, commit];
  const wayBack = `git branch ${branch} ${(isKept && !published && before) || after}`;
  if (!tip) {
    // A run that was killed before it made the branch still has all of its edits in the worktree.
    if (commit === null || (isKept && !before)) return undefined;
    throw new UsageError(`the branch ${branch} is gone`, `Bring it back with \`${wayBack}\`.`);
  }
  const worktrees = await git(['worktree', 'list', '--porcelain'], { cwd });
  if (worktrees.split('\n').includes(`branch refs/heads/${branch}`))
    throw new UsageError(
      `the branch ${branch} is checked out, so it cannot be moved`,
      'Switch to another branch first.',
    );
  if (tip === after || (isKept ? tip === before : await isAncestor(cwd, published?.onto || base, tip)))
    return tip;
  throw new UsageError(
    `the branch ${branch} has moved away from the commit that this task works on`,
    `Delegate again with --base ${branch}. Or keep its commits under another name with \`git branch --move ${branch} NAME\`, and put it back with \`${wayBack}\`.`,
  );
}

/** Moves the task's commit, and the edits that its worktree keeps, onto another base. */
async function moveOnto(now: CaughtUp, origin: Origin, repository: Repository): Promise<CaughtUp> {
  const { record, tip, branchTip } = now;
  const { delegation_id: id, task } = record;
  const { base, head } = origin;
  const cwd = repository.root;
  // If the user has merged the task's branch, only what came after it is left to move.
  const isMerged = branchTip !== undefined && (await isAncestor(cwd, branchTip, base));
  const from = (isMerged && tip) || record.base;
  async function move(work: string): Promise<string> {
    const { tree, conflicts } = await mergeChange(repository, from, work, base);
    if (tree) return tree;
    throw new UsageError(
      `what you have changed since ${id} started conflicts with its change, in ${safeLine(conflicts.join(', '), 300)}`,
      `Nothing has changed. To go on without your newer work, add --base ${record.base.slice(0, 12)}. To have the change made again on your files, run \`agy-dispatch delegate diff ${id} | agy-dispatch delegate --file - "Make this change again"\` with the task's --verify.`,
    );
  }
  const message = `${task.commit_message ?? record.title}\n`;
  const onBase = (tree: string) => commitTree(repository, tree, [base], message);

  const onto = isMerged ? '' : (task.published?.onto ?? record.base);
  const published = branchTip ? { commit: branchTip, onto } : undefined;
  const users = isMerged ? undefined : task.users_commit;
  const moved = { ...task, published, users_commit: users };
  const tree = tip && (await move(tip));
  const commit =
    tree && (await (head ? onBase(tree) : commitOnBranch(repository, moved, base, tree, message)));
  const kept = task.carried ?? (holdsEdits(record) ? await readKeptTree(record, repository) : undefined);
  const usersTree = users && (await mergeChange(repository, from, users, base)).tree;
  const facts = {
    tip: commit,
    carried: kept && (await onBase(await move(kept))),
    users_commit: users && (usersTree ? await onBase(usersTree) : commit),
    started_on: origin.on,
    baseline: undefined,
    base_failures: undefined,
    proven: undefined,
  };
  const outcome = unverified(record);
  return {
    record: { ...record, base, head, commit: commit ?? null, outcome, task: { ...moved, ...facts } },
    tip: commit,
    branchTip,
  };
}
