import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../../../base/errors.ts';
import { git } from '../../../base/git/git.ts';
import { makeFolder } from '../../../base/store/files.ts';
import { type Checking, type Verification, verifyBase, verifyTree } from '../check/verify.ts';
import { clonesPath, openWorktree } from '../clone/worktree.ts';
import { describeDoubts, findDoubts } from '../doubts/doubts.ts';
import type { DelegateRequest } from '../options.ts';
import { mergeRequest } from '../plan/resume.ts';
import type { DelegationRecord, Doubt } from '../result.ts';
import { LandingRefusal } from './result.ts';

/** The task's request, with the commands that are given now. */
export function requestToLand(record: DelegationRecord, given: Partial<DelegateRequest>): DelegateRequest {
  const { delegation_id: id, task, title } = record;
  const request = mergeRequest(task?.request ?? { prompt: title }, given);
  if (!request.verify?.length)
    throw new UsageError(
      task ? `${id} has no verifier` : `${id} was made by version 1.0.0, which did not store its commands`,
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
  { delegation_id: id, task, outcome, commit }: DelegationRecord,
  tip: string,
): void {
  const hasFailed = task?.request.verify?.length && outcome !== 'verified';
  if (tip === commit && !hasFailed) return;
  const cause = tip === commit ? `the verifiers of ${id} did not pass` : `the branch of ${id} has moved`;
  throw new LandingRefusal(
    'unchecked',
    `${cause}, so it has not been checked whether the verifiers really test this change`,
    `Run \`agy-dispatch delegate continue ${id}\` to verify it again, and then land it.`,
  );
}

/** Whether the record's doubts, or their absence, were found with these very commands. */
export const hasSameChecks = ({ task }: DelegationRecord, { setup, verify }: DelegateRequest): boolean =>
  isDeepStrictEqual([setup, verify], [task?.request.setup, task?.request.verify]);

export async function verifyMerge(
  checking: Checking,
  commit: string,
  { seekDoubts, usersCommit }: { seekDoubts: boolean; usersCommit?: string },
): Promise<Verification> {
  const { id, repository, base, request } = checking;
  const tree = await git(['rev-parse', `${commit}^{tree}`], { cwd: repository.root });
  if (!seekDoubts) return verifyTree(checking, tree, 'the merge');
  const baseline = await verifyBase(checking);
  return verifyTree(checking, tree, 'the merge', async (trial) => {
    const worktree = await openWorktree(makeFolder(join(clonesPath(id), 'merged')), repository, base);
    const changes = await worktree.changes(base, tree);
    return findDoubts({ worktree, tree, changes, request, baseline, usersCommit }, trial);
  });
}
