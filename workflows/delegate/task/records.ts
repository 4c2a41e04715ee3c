import { existsSync } from 'node:fs';
import { boundedPath } from '../../../base/config/bounds.ts';
import { UsageError } from '../../../base/errors.ts';
import { findRepository, type Repository } from '../../../base/git/repository.ts';
import { completeId } from '../../../base/names.ts';
import { isRunning } from '../../../base/os/processes/identity.ts';
import { MASK } from '../../../base/secrets/find.ts';
import { maskDeep } from '../../../base/secrets/scrub.ts';
import { takeCustody } from '../../../base/store/custody.ts';
import { defineKind } from '../../../base/store/kind.ts';
import { worktreePath } from '../clone/workplace.ts';
import type { DelegateRequest } from '../options.ts';
import { nextState, recordSchema, type Task, type TaskEvent, type TaskRecord } from './task.ts';

/** A task never expires, since its worktree may hold the only copy of some work. */
export const tasks = defineKind({
  folder: 'tasks',
  id: /^task-[\da-f]{8}$/,
  schema: recordSchema,
  wayOut: (id) => `Its edits, if any, are in ${worktreePath(id)}.`,
});

/** A ref outside `refs/heads/`, which keeps one of a task's commits and which no push of branches sends. */
export const holdRef = (id: string, name = 'work'): string => `refs/agy-dispatch/tasks/${id}/${name}`;

/** The full ref that holds `record.commit`. */
export const workRef = ({ delegation_id: id, head, branch, task }: TaskRecord): string =>
  head || task.published || branch === null ? holdRef(id) : `refs/heads/${branch}`;

/** Completes the id of a task, as a caller gave it. */
export const wholeTaskId = (given: string): string => completeId(given, tasks.ids());

export function readRecord(id: string): TaskRecord {
  const record = tasks.read(id);
  if (record) return record;
  throw new UsageError(
    `there is no delegation "${id}"`,
    "Put a task's id right after the command. `agy-dispatch delegate list` shows the tasks that have not been landed or discarded.",
  );
}

/** Any secret in the task's commands is masked on its way to the disk. */
export function saveRecord(record: TaskRecord): void {
  const { task } = record;
  const { setup, tidy, verify } = task.request;
  const commands = maskDeep({ setup, tidy, verify });
  tasks.write(record.delegation_id, {
    ...record,
    task: { ...task, request: { ...task.request, ...commands } },
  });
}

/** Whether a stored command lost a secret to masking, and so cannot be run again. */
export const hasMaskedCommand = ({ setup, tidy, verify = [] }: DelegateRequest): boolean =>
  [setup, tidy, ...verify].some((command) => command?.includes(MASK));

export const hasCommands = ({ setup, tidy, verify = [] }: DelegateRequest): boolean =>
  [setup, tidy, ...verify].some((command) => command !== undefined);

/** The record of a task that this process runs. Every change to it is stored at once. */
export class RunningTask {
  #record: TaskRecord;

  constructor(record: TaskRecord) {
    this.#record = record;
    saveRecord(record);
  }

  get record(): TaskRecord {
    return this.#record;
  }

  get task(): Task {
    return this.#record.task;
  }

  /** Moves the task to its next state, and stores what was learned on the way. */
  move(event: TaskEvent, facts: Partial<Omit<Task, 'state'>> = {}): void {
    this.#store({ task: { ...this.task, ...facts, state: nextState(this.task.state, event) } });
  }

  note(facts: Partial<Omit<Task, 'state'>>): void {
    this.#store({ task: { ...this.task, ...facts } });
  }

  noteCommit({ branch, commit, task }: Pick<TaskRecord, 'branch' | 'commit' | 'task'>): void {
    this.#store({ branch, commit, task });
  }

  end(outcome: TaskRecord['outcome'], left: string): void {
    this.#store({ outcome, task: { ...this.task, left } });
  }

  #store(change: Partial<TaskRecord>): void {
    this.#record = { ...this.#record, ...change };
    saveRecord(this.#record);
  }
}

/** `interrupted` means that its process died, and that its edits are in the worktree. */
export const statusOf = ({ outcome, owner }: TaskRecord) =>
  outcome ?? (isRunning(owner) ? 'running' : 'interrupted');

/** Runs `action` while this process alone works on a task. It gets the task's record as it then is. */
export async function withTask<T>(id: string, action: (record: TaskRecord) => Promise<T>): Promise<T> {
  const isIdle = statusOf(readRecord(id)) !== 'running';
  const custody = isIdle ? await takeCustody(tasks.path(id), tasks.path(id)) : undefined;
  if (!custody || custody.found === 'busy')
    throw new UsageError(`${id} is still running`, 'Wait for it, or cancel its job.');
  try {
    return await action(readRecord(id));
  } finally {
    custody.release();
  }
}

export async function repositoryOf({ delegation_id: id, repository: root }: TaskRecord): Promise<Repository> {
  const repository = existsSync(root) && (await findRepository(boundedPath(root, 'the repository')));
  if (repository) return repository;
  throw new UsageError(
    `the repository of ${id} is no longer at ${root}`,
    'Move it back, or discard the task.',
  );
}
