import { existsSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { boundedPath } from '../../../base/config/bounds.ts';
import { UsageError } from '../../../base/errors.ts';
import { findRepository, type Repository, resolveCommit } from '../../../base/git/repository.ts';
import { gitToTheEnd } from '../../../base/git/to-the-end.ts';
import { completeId } from '../../../base/names.ts';
import { isRunning } from '../../../base/os/identity.ts';
import { maskDeep } from '../../../base/secrets/scrub.ts';
import { takeCustody } from '../../../base/store/custody.ts';
import { listFolder, statePath } from '../../../base/store/files.ts';
import { leniently, readStored, writeStored } from '../../../base/store/record.ts';
import { repositoryAt } from '../../here.ts';
import { closeWorkplace, worktreePath } from '../clone/workplace.ts';
import { type DelegationRecord, delegationSchema, recordSchema } from '../result.ts';

const { format: _format, owner: _owner, outcome: _outcome, task: _task, ...shown } = recordSchema.shape;

export const listedSchema = z.object({
  ...shown,
  /** `interrupted`: its process died, and its edits are in the worktree. */
  state: z.union([delegationSchema.shape.outcome, z.enum(['running', 'interrupted'])]),
  worktree: z.nullable(z.string()),
  doubts: delegationSchema.shape.doubts.def.innerType,
  /** The worker is waiting for an answer to these. */
  questions: z.array(z.string()),
});

export type Listed = z.infer<typeof listedSchema>;

const recordPath = (id: string) => statePath('delegations', `${id}.json`);

export function saveRecord(record: DelegationRecord): void {
  writeStored(recordPath(record.delegation_id), record);
}

export const listTaskIds = (): string[] =>
  listFolder(statePath('delegations')).flatMap((name) => /^(.*)\.json$/.exec(name)?.[1] ?? []);

/** Completes the id of a task, as a caller gave it. */
export const wholeTaskId = (given: string): string => completeId(given, listTaskIds());

export function latestTaskId(): string {
  const here = repositoryAt();
  const task = listDelegations().find(({ repository }) => repository === here);
  if (task) return task.delegation_id;
  throw new UsageError(`there is no delegation in ${here}`, 'Give an id from `agy-dispatch delegate list`.');
}

export function listDelegations(): Listed[] {
  return listTaskIds()
    .flatMap((id) => leniently(() => readDelegation(id)) ?? [])
    .sort((a, b) => b.created_at.localeCompare(a.created_at));
}

/** Removes a task's worktree and record, and its branch if that is as we left it and holds no commit of the user's. */
export function discard(id: string): Promise<Listed & { branch_removed: boolean }> {
  return withTask(id, async (record) => {
    const listed = readDelegation(id);
    const branch = record.task?.users_commit ? null : record.branch;
    return { ...listed, worktree: null, branch_removed: await removeTask({ ...record, branch }) };
  });
}

/** The record goes last, so that a removal which was cut short can be repeated. Says whether the branch was deleted. */
export async function removeTask(record: DelegationRecord): Promise<boolean> {
  const { delegation_id: id, repository: cwd, branch, commit } = record;
  const worktree = worktreePath(id);
  const custody = existsSync(worktree) ? await takeCustody(worktree) : undefined;
  if (custody?.found === 'busy')
    throw new UsageError(`a call is writing in ${worktree}`, 'Wait for it, or cancel its job.');
  await closeWorkplace(record).finally(custody?.release);
  const untouched =
    branch !== null && (await resolveCommit(cwd, `refs/heads/${branch}`).catch(() => {})) === commit;
  // Git itself refuses to delete a branch that is checked out.
  const isDeleted = untouched && (await gitToTheEnd(['branch', '--delete', '--force', '--', branch], cwd)).ok;
  rmSync(recordPath(id), { force: true });
  return isDeleted;
}

export function readRecord(id: string): DelegationRecord {
  const record =
    /^task-[\da-f]{8}$/.test(id) &&
    readStored(recordPath(id), recordSchema, `Its edits, if any, are in ${worktreePath(id)}.`);
  if (!record)
    throw new UsageError(
      `there is no delegation "${id}"`,
      "Put a task's id right after the command. `agy-dispatch delegate list` shows the tasks that have not been landed or discarded.",
    );
  if (record.task && !record.task.opted_out) record.task.request.confine ||= undefined;
  return record;
}

/** Runs `action` while this process alone works on a task. It gets the task's record as it then is. */
export async function withTask<T>(id: string, action: (record: DelegationRecord) => Promise<T>): Promise<T> {
  if (readDelegation(id).state === 'running') throw stillRunning(id);
  const custody = await takeCustody(recordPath(id), recordPath(id));
  if (custody.found === 'busy') throw stillRunning(id);
  try {
    return await action(readRecord(id));
  } finally {
    custody.release();
  }
}

const stillRunning = (id: string) =>
  new UsageError(`${id} is still running`, 'Wait for it, or cancel its job.');

function readDelegation(id: string): Listed {
  const { format: _, owner, outcome, task, ...rest } = readRecord(id);
  const worktree = existsSync(worktreePath(id)) ? worktreePath(id) : null;
  return {
    ...rest,
    state: outcome ?? (isRunning(owner) ? 'running' : 'interrupted'),
    worktree,
    doubts: task?.doubts ?? [],
    questions: maskDeep(task?.questions ?? []),
  };
}

export async function repositoryOf({
  delegation_id: id,
  repository: root,
}: DelegationRecord): Promise<Repository> {
  const repository = existsSync(root) && (await findRepository(boundedPath(root, 'the repository')));
  if (repository) return repository;
  throw new UsageError(
    `the repository of ${id} is no longer at ${root}`,
    'Move it back, or discard the task.',
  );
}
