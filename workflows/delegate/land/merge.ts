import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { hasCode, UsageError } from '../../../base/errors.ts';
import { git, splitNul, tryGit } from '../../../base/git/git.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { shellQuote } from '../../../base/os/shell.ts';
import { safeLine } from '../../../base/secrets/scrub.ts';
import { makeFolder } from '../../../base/store/files.ts';
import { type Checking, type Verification, verifyBase, verifyTree } from '../check/verify.ts';
import { clonesPath, commitTree } from '../clone/clone.ts';
import { openWorktree } from '../clone/worktree.ts';
import { describeDoubts, findDoubts } from '../doubts/doubts.ts';
import type { DelegateRequest } from '../options.ts';
import { mergeRequest } from '../plan/resume.ts';
import type { Doubt } from '../result.ts';
import type { TaskRecord } from '../task/task.ts';
import type { Target } from './checkout.ts';
import { LandingRefusal } from './result.ts';

const MAX_LISTED = 10;

/** A merge brings the task's base too, so the user's branch must already hold it. */
export async function requireOnlyTask(
  { repository, branch: into, head }: Target,
  { delegation_id: id, base }: TaskRecord,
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
  { delegation_id: id, title, branch }: TaskRecord,
  tip: string,
): Promise<string> {
  const cwd = repository.root;
  const bases = (await tryGit(['merge-base', '--all', head, tip], { cwd }))?.split('\n');
  if (!bases)
    throw new UsageError(`${into} and ${id} share no history`, 'Switch to the branch that the task is for.');
  if (bases.includes(head)) return tip;

  const tree = await withScratch(async (makeScratch) => {
    const { options } = await openWorktree(makeScratch(makeScratch()), repository, head);
    await git(['read-tree', head], options);
    // `merge-tree --write-tree` would need Git 2.38. Exit 1 means a conflict.
    await git(['merge-recursive', ...bases, '--', head, tip], options).catch(async (error) => {
      if (!hasCode(error.cause, '1')) throw error;
      const unmerged = splitNul(await git(['ls-files', '--unmerged', '-z'], options));
      throw new LandingRefusal(
        'conflict',
        `the change conflicts with ${into}`,
        `Resolve it yourself with \`git merge ${shellQuote(branch ?? tip)}\`, or delegate the task again from here.`,
        [...new Set(unmerged.map((entry) => entry.slice(entry.indexOf('\t') + 1)))],
      );
    });
    return git(['write-tree'], options);
  });
  return commitTree(repository, tree, [head, tip], `Merge ${id}: ${title}\n`);
}

/** The task's request, with the commands that are given now. */
export function requestToLand(record: TaskRecord, given: Partial<DelegateRequest>): DelegateRequest {
  const request = mergeRequest(record.task.request, given);
  if (!request.verify?.length)
    throw new UsageError(
      `no verifier is stored with ${record.delegation_id}`,
      'Give --verify, and any --setup that it needs.',
    );
  if ([request.setup, ...request.verify].some((command) => command?.trim() === ''))
    throw new UsageError('a command is blank', 'Give each --verify and --setup a value.');
  return request;
}

export function requireNoDoubts(id: string, doubts: Doubt[]): void {
  if (doubts.length === 0) return;
  throw new LandingRefusal(
    'doubts',
    `the verifiers passed, but ${describeDoubts(doubts)}`,
    `Read \`agy-dispatch delegate diff ${id}\`. If the change is right, land it with --force.`,
  );
}

/** Doubts are looked for only once the verifiers pass, and hold only for the commit that they passed on. */
export function requireInspected(
  { delegation_id: id, task, outcome, commit }: TaskRecord,
  tip: string,
): void {
  const hasFailed = task.request.verify?.length && outcome !== 'verified';
  if (tip === commit && !hasFailed) return;
  const cause = tip === commit ? `the verifiers of ${id} did not pass` : `the branch of ${id} has moved`;
  throw new LandingRefusal(
    'unchecked',
    `${cause}, so it has not been checked whether the verifiers really test this change`,
    `Run \`agy-dispatch delegate continue ${id}\` to verify it again, and then land it.`,
  );
}

/** Whether the record's doubts, or their absence, were found with these very commands. */
export const hasSameChecks = ({ task }: TaskRecord, { setup, verify }: DelegateRequest): boolean =>
  task.baseline !== undefined &&
  isDeepStrictEqual([setup, verify], [task.request.setup, task.request.verify]);

export async function verifyMerge(
  checking: Checking,
  tree: string,
  { seekDoubts, usersCommit }: { seekDoubts: boolean; usersCommit?: string },
): Promise<Verification> {
  const { id, repository, base, request } = checking;
  if (!seekDoubts) return verifyTree(checking, tree, 'the merge');
  const baseline = await verifyBase(checking);
  return verifyTree(checking, tree, 'the merge', async (trial) => {
    const worktree = await openWorktree(makeFolder(join(clonesPath(id), 'merged')), repository, base);
    return findDoubts({ worktree, tree, request, baseline, usersCommit }, trial);
  });
}
