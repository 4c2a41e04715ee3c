import { existsSync, readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { tryOr } from '../../base/errors.ts';
import { git, splitNul } from '../../base/git/git.ts';
import { findRepository, type Repository, resolveCommit } from '../../base/git/repository.ts';
import { rmSync } from '../../base/os/files.ts';
import { removeFolder } from '../../base/os/folders.ts';
import { dirname, join } from '../../base/os/path.ts';
import { isFolder, realPath } from '../../base/os/paths.ts';
import { isRunning } from '../../base/os/processes/identity.ts';
import { takeCustody } from '../../base/store/custody.ts';
import { FORMAT, listFolder, statePath } from '../../base/store/files.ts';
import { bookkeep } from '../../base/warnings.ts';
import { envelopeSchema } from '../delegate/check/claims.ts';
import { fetchCommits, saveWork } from '../delegate/clone/save-work.ts';
import { type Start, survey } from '../delegate/clone/survey.ts';
import {
  readStart,
  replaceGitFolder,
  saveStart,
  startPath,
  takeStart,
  worktreePath,
} from '../delegate/clone/workplace.ts';
import { openWorktree, type Worktree } from '../delegate/clone/worktree.ts';
import { saveRecord, tasks } from '../delegate/task/records.ts';
import { recordSchema, type Task, type TaskRecord, type TaskState } from '../delegate/task/task.ts';
import { requestOfTask } from './jobs.ts';
import { readOld, removeIfEmpty } from './old-files.ts';

/** Format 1 spread a task's state over these keys. */
const oldTaskSchema = z.extend(z.omit(recordSchema.shape.task, { state: true }), {
  pending: z.optional(z.string()),
  handoff: z.optional(z.string()),
  questions: z.optional(z.array(z.string())),
  disputed: z.optional(envelopeSchema.shape.files_changed),
  tampered: z.optional(z.boolean()),
  /** Without this, the request's `confine: false` only meant the default of its day, and is no opt-out. */
  opted_out: z.optional(z.boolean()),
});

/** Release 1.0.0 stored no `task`, and no start of its worktree. */
const oldRecordSchema = z.extend(z.omit(recordSchema, { format: true, task: true }), {
  task: z.optional(oldTaskSchema),
});

type OldRecord = z.infer<typeof oldRecordSchema>;

/** The mark that an inferred start gives to a file which the worker has changed. No real file has it. */
const CHANGED = 'changed';

/** Moves the tasks of format 1. Says whether it has finished, or must run again because an old task is still at work. */
export async function upgradeTasks(): Promise<boolean> {
  const folder = statePath('delegations');
  let isFinished = true;
  for (const name of listFolder(folder).filter((file) => /^task-[\da-f]{8}\.json$/.test(file)))
    if (!(await bookkeep(`upgrade ${name}`, () => moveTask(join(folder, name))))) isFinished = false;
  removeIfEmpty(folder);
  return isFinished;
}

/** Every step can be repeated, and the old record goes last. A damaged one stays as it is. */
async function moveTask(path: string): Promise<boolean> {
  const old = z.safeParse(oldRecordSchema, readOld(path)).data;
  if (!old || path !== statePath('delegations', `${old.delegation_id}.json`)) return true;
  if (old.outcome === null && isRunning(old.owner)) return false;
  // An older program holds this while it lands, continues or discards the task.
  const custody = await takeCustody(path, path);
  if (custody.found === 'busy') return false;
  try {
    if (!existsSync(tasks.path(old.delegation_id))) {
      const record: TaskRecord = { format: FORMAT, ...old, task: taskOf(old) };
      const changed = await upgradeWorktree(record, old.task === undefined && old.commit === null);
      saveRecord(old.task ? record : { ...record, task: { ...record.task, reported: changed } });
    }
    rmSync(path, { force: true });
    return true;
  } finally {
    custody.release();
  }
}

function taskOf({ delegation_id: id, title, task }: OldRecord): Task {
  if (!task) {
    // If a job made the task, that job still has the request.
    const request = requestOfTask(id);
    const known = request ? { request } : { request: { prompt: title }, request_lost: true as const };
    return { state: { name: 'reported' }, ...known, notes: [], reported: [], doubts: [] };
  }
  const { pending, handoff, questions, disputed, tampered, opted_out, request, ...facts } = task;
  const confine = opted_out ? request.confine : request.confine || undefined;
  return { ...facts, state: stateOf(task), request: { ...request, confine } };
}

function stateOf({
  pending,
  handoff,
  questions,
  disputed,
  tampered,
}: z.infer<typeof oldTaskSchema>): TaskState {
  if (tampered) return { name: 'tampered' };
  if (questions) return { name: 'asking', questions };
  return pending === undefined
    ? { name: 'reported', disputed }
    : { name: 'working', message: pending, handoff };
}

/**
 * Turns a linked worktree of the user's repository into a clone, and gives it a start if it lacks one. No file of the
 * worker's changes. Returns the paths that an inferred start takes for changed.
 */
async function upgradeWorktree(record: TaskRecord, lacksStart: boolean): Promise<string[]> {
  const { delegation_id: id, base, branch, commit, task } = record;
  const root = worktreePath(id);
  const repository = await findHome(record);
  const link = repository && findLink(root, repository);
  const hasStart = existsSync(startPath(id));
  let changed: string[] = [];
  if (existsSync(root) && (hasStart || lacksStart)) {
    const worktree = repository && (await openWorktree(root, repository, task.tip ?? base));
    const start = hasStart ? readStart(id) : await inferStart(worktree);
    const isLinked = link !== undefined || !isFolder(join(root, '.git'));
    if (worktree && isLinked) {
      // Only the link holds the commits that were made here by hand.
      const known = commit ? [commit] : [];
      if ((await fetchCommits(worktree, [worktree.base, ...known])).length > 0)
        await saveWork(id, worktree, start.files, known);
      await replaceGitFolder(worktree, branch ?? task.request.branch ?? `agy-dispatch/${id}`);
    }
    saveStart(id, isLinked ? { ...start, guarded: survey(root).guarded } : start);
    changed = [...start.files].flatMap(([path, mark]) => (mark === CHANGED ? [path] : []));
  }
  if (link) removeFolder(link);
  return changed;
}

/** The task's repository, if it is still there and still has the task's base. */
async function findHome({ repository: root, base }: TaskRecord): Promise<Repository | undefined> {
  const repository = existsSync(root) ? await findRepository(root) : undefined;
  return repository && (await resolveCommit(root, base)) ? repository : undefined;
}

/** The folder by which a repository knows a linked worktree. */
function findLink(root: string, { commonDir }: Repository): string | undefined {
  const parent = join(commonDir, 'worktrees');
  const leadsHere = (gitDir: string) =>
    realPath(dirname(readFileSync(join(gitDir, 'gitdir'), 'utf8').trimEnd()), gitDir) === root;
  return listFolder(parent)
    .map((name) => join(parent, name))
    .find((gitDir) => tryOr(() => leadsHere(gitDir), false));
}

/** Whatever Git sees as changed is taken for the worker's. With no repository to ask, every file is. */
async function inferStart(worktree: Worktree | undefined): Promise<Start> {
  if (!worktree) return { files: new Map(), guarded: new Map(), broughtIn: new Set() };
  const { base, options } = worktree;
  const start = await takeStart(worktree);
  await git(['read-tree', base], options);
  await git(['update-index', '-q', '--ignore-submodules', '--refresh'], options);
  const changed = await git(['ls-files', '-z', '--modified', '--others', '--exclude-standard'], options);
  for (const path of splitNul(changed)) start.files.set(path, CHANGED);
  return start;
}
