import { git, tryGit } from '../../../base/git/git.ts';
import { safeLine } from '../../../base/secrets/scrub.ts';
import { tasks } from '../task/records.ts';
import type { TaskRecord } from '../task/task.ts';
import { isAncestor } from '../task/trees.ts';
import type { Target } from './checkout.ts';
import { LandingRefusal } from './result.ts';

const MAX_LISTED = 10;

/** A task's change is the difference between these two commits. */
export interface Change {
  base: string;
  tip: string;
}

/** The change starts at the task's base, or later if the user has merged one branch into the other. Work in a snapshot is never part of it. */
export async function findChange(
  { repository, head }: Target,
  record: TaskRecord,
  tip: string,
): Promise<Change> {
  const cwd = repository.root;
  const shared = record.head ? undefined : await tryGit(['merge-base', head, tip], { cwd });
  return { base: shared && !(await isAncestor(cwd, shared, record.base)) ? shared : record.base, tip };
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
  const ours = tasks.list().flatMap((task) => (startOf(task) === start ? (task.branch ?? []) : []));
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
