import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { git } from '../../../base/git/git.ts';
import { findRepository, type Repository } from '../../../base/git/repository.ts';
import { gitGlobs } from '../../../base/glob.ts';
import { rmSync } from '../../../base/os/files.ts';
import { removeFolder } from '../../../base/os/folders.ts';
import { join } from '../../../base/os/path.ts';
import { isFolder, realPath } from '../../../base/os/paths.ts';
import { FORMAT, statePath, writePrivate } from '../../../base/store/files.ts';
import { format, readStored } from '../../../base/store/record.ts';
import { warn } from '../../../base/warnings.ts';
import { type Checking, describeBase, prepareWorktree } from '../check/verify.ts';
import type { Task, TaskRecord } from '../task/task.ts';
import { clonesPath, makeClone, renewGitFolder } from './clone.ts';
import { readDisk, saveWork } from './save-work.ts';
import { removeClone, unparkClone } from './spare.ts';
import { type Start, survey } from './survey.ts';
import { openWorktree, type Worktree } from './worktree.ts';

const marks = z.array(z.tuple([z.string(), z.string()]));

/** worktrees/ID.json. A task's worktree is ready for a worker, and may hold its edits, exactly as long as this file exists. */
export const startSchema = z.object({
  format,
  files: marks,
  guarded: marks,
  brought_in: z.array(z.string()),
});

export const worktreePath = (id: string): string => realPath(statePath('worktrees', id));
export const startPath = (id: string): string => statePath('worktrees', `${id}.json`);

/** Whether a task's worktree may hold edits that are in no commit. */
export const holdsEdits = ({ delegation_id: id, task }: TaskRecord): boolean =>
  task.carried === undefined && existsSync(worktreePath(id)) && existsSync(startPath(id));

interface Opening extends Pick<Checking, 'id' | 'repository' | 'base' | 'branch'> {
  task: Task;
  earlier?: TaskRecord;
  outdated?: TaskRecord;
  tip?: string;
}

interface Workplace {
  worktree: Worktree;
  start: Start;
  /** What the task's record must note before the worker starts. */
  facts?: Partial<Task>;
}

/** Opens the worktree that a task left, or makes one. The set-up runs on the base, before the branch's changes are laid over it. */
export async function openWorkplace(plan: Opening, checking?: Checking): Promise<Workplace> {
  const { id, repository, base, branch, task, tip, earlier, outdated } = plan;
  const root = worktreePath(id);
  if (outdated && holdsEdits(outdated)) await saveKeptWork(outdated, repository, outdated.task.left, true);
  if (earlier && holdsEdits(earlier)) {
    const start = await saveKeptWork(earlier, repository, earlier.task.left);
    const worktree = await openWorktree(root, repository, base);
    // Without a Git folder of its own, the worker's Git would reach some other repository.
    if (!isFolder(join(root, '.git'))) await replaceGitFolder(await worktree.from(tip ?? base), branch);
    return { worktree, start };
  }

  const isTried = task.baseline !== undefined && task.outputs !== undefined;
  const parked = isTried && tip && task.left && unparkClone(root) ? task.left : undefined;
  if (!parked) removeWorkplace(id);
  const worktree = await (parked
    ? openWorktree(root, repository, base)
    : makeClone(root, repository, base, branch));
  for (const glob of task.request.only ?? [])
    if (![...worktree.tracked.keys()].some(gitGlobs([glob])))
      warn('unmatched-glob', `--only ${glob} matches no file yet; globs start at the repository's root`);
  const request = { ...task.request, ...(isTried && { verify: [] }) };
  const checks = checking && !parked && (await prepareWorktree(worktree, { ...checking, request }));
  if (tip) await worktree.switchTo(parked ?? base, tip);
  const ready = await worktree.from(tip ?? base);
  if (checking || tip) await renewGitFolder(ready, branch);
  const start = await takeStart(ready);
  // These edits come after the start, so they are judged as the worker's.
  if (task.carried) await worktree.switchTo(tip ?? base, task.carried);
  saveStart(id, start);
  const outputs = [...start.files.keys()].filter(
    (path) => !ready.tracked.has(path) && !start.broughtIn.has(path),
  );
  const tried = !isTried &&
    checks && {
      ...describeBase(checks),
      outputs,
    };
  return { worktree, start, facts: { carried: undefined, ...tried } };
}

/** Gives a kept worktree a new `.git`, and changes none of its files. */
export async function replaceGitFolder(worktree: Worktree, branch: string): Promise<void> {
  await git(['read-tree', worktree.base], worktree.options);
  await renewGitFolder(worktree, branch);
}

/** Removes a task's clones, once any work in them is saved. `committed` is a tree that needs no saving. */
export async function closeWorkplace(
  record: TaskRecord,
  committed?: string,
  known?: Repository,
): Promise<void> {
  const { delegation_id: id } = record;
  if (holdsEdits(record)) {
    const repository = existsSync(record.repository) && (known ?? (await findRepository(record.repository)));
    if (!repository)
      return warn('work-saved', `the task's repository is gone, so its work is left in ${worktreePath(id)}`);
    await saveKeptWork(record, repository, committed, true);
  }
  removeWorkplace(id, committed !== undefined && record.task.request.setup !== undefined);
}

/** The tree of a task's last commit with the edits that its worktree keeps. */
export async function readKeptTree(record: TaskRecord, repository: Repository): Promise<string> {
  const { delegation_id: id, task, base } = record;
  const worktree = await openWorktree(worktreePath(id), repository, task.tip ?? base);
  return (await readDisk(worktree, readStart(id).files)).tree;
}

async function saveKeptWork(
  record: TaskRecord,
  repository: Repository,
  knownTree?: string,
  isDoomed?: boolean,
): Promise<Start> {
  const { delegation_id: id, task, base, commit } = record;
  const start = readStart(id);
  const worktree = await openWorktree(worktreePath(id), repository, task.tip ?? base);
  await saveWork(id, worktree, start.files, [knownTree ?? [], commit ?? []].flat(), isDoomed);
  return start;
}

/** The start's file goes first, so that a half-removed worktree is never taken for a worker's deletions. */
function removeWorkplace(id: string, parks = false): void {
  rmSync(startPath(id), { force: true });
  removeClone(worktreePath(id), { parks });
  removeFolder(clonesPath(id));
}

export async function takeStart(worktree: Worktree): Promise<Start> {
  const found = survey(worktree.root);
  return { ...found, broughtIn: await worktree.ignored([...found.files.keys()]) };
}

export function saveStart(id: string, { files, guarded, broughtIn }: Start): void {
  const stored = { format: FORMAT, files: [...files], guarded: [...guarded], brought_in: [...broughtIn] };
  writePrivate(startPath(id), JSON.stringify(stored), { flush: true });
}

/** The start of a task that holds edits. */
export function readStart(id: string): Start {
  const saved = readStored(startPath(id), startSchema, `The task's edits are in ${worktreePath(id)}.`);
  return {
    files: new Map(saved?.files),
    guarded: new Map(saved?.guarded),
    broughtIn: new Set(saved?.brought_in),
  };
}
