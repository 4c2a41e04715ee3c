import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { UsageError } from '../../../base/errors.ts';
import { maskDeep } from '../../../base/secrets/scrub.ts';
import { takeCustody } from '../../../base/store/custody.ts';
import { repositoryAt } from '../../here.ts';
import { closeWorkplace, worktreePath } from '../clone/workplace.ts';
import { delegationSchema, doubtSchema } from '../result.ts';
import { removeRefs } from './branch.ts';
import { removeFiles } from './files.ts';
import { statusOf, tasks, withTask } from './records.ts';
import { recordSchema, type TaskRecord } from './task.ts';

const { format: _format, owner: _owner, outcome: _outcome, task: _task, ...shown } = recordSchema.shape;

export const listedSchema = z.object({
  ...shown,
  state: z.union([delegationSchema.shape.outcome, z.enum(['running', 'interrupted'])]),
  /** The commit that we left the branch at. It differs from `commit` if that holds the user's uncommitted work. */
  branch_commit: z.nullable(z.string()),
  worktree: z.nullable(z.string()),
  doubts: z.array(doubtSchema),
  /** The worker is waiting for an answer to these. */
  questions: z.array(z.string()),
});

export type Listed = z.infer<typeof listedSchema>;

/** Every task, newest first. */
export const listDelegations = (): Listed[] =>
  tasks
    .list()
    .map(summarize)
    .sort((a, b) => b.created_at.localeCompare(a.created_at));

function summarize(record: TaskRecord): Listed {
  const { format, owner, outcome, task, ...rest } = record;
  const worktree = worktreePath(record.delegation_id);
  return {
    ...rest,
    state: statusOf(record),
    branch_commit: record.branch && (task.published?.commit ?? record.commit),
    worktree: existsSync(worktree) ? worktree : null,
    doubts: task.doubts,
    questions: task.state.name === 'asking' ? maskDeep(task.state.questions) : [],
  };
}

export function latestTaskId(cwd?: string): string {
  const here = repositoryAt(cwd);
  const task = listDelegations().find(({ repository }) => repository === here);
  if (task) return task.delegation_id;
  throw new UsageError(`there is no delegation in ${here}`, 'Give an id from `agy-dispatch delegate list`.');
}

/** Removes a task's worktree and record, and its branch if that is as we left it and holds no commit of the user's. */
export function discard(id: string): Promise<Listed & { branch_removed: boolean }> {
  return withTask(id, async (record) => {
    const branch = record.task.users_commit ? null : record.branch;
    return { ...summarize(record), worktree: null, branch_removed: await removeTask({ ...record, branch }) };
  });
}

/** The record goes last, so that a removal which was cut short can be repeated. Says whether the branch was deleted. */
export async function removeTask(record: TaskRecord): Promise<boolean> {
  const { delegation_id: id } = record;
  const worktree = worktreePath(id);
  const custody = existsSync(worktree) ? await takeCustody(worktree) : undefined;
  if (custody?.found === 'busy')
    throw new UsageError(`a call is writing in ${worktree}`, 'Wait for it, or cancel its job.');
  await closeWorkplace(record).finally(custody?.release);
  const isDeleted = await removeRefs(record);
  removeFiles(id);
  tasks.remove(id);
  return isDeleted;
}
