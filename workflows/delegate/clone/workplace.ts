import { existsSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { splitNul } from '../../../base/git/git.ts';
import { findRepository, type Repository } from '../../../base/git/repository.ts';
import { removeFolder } from '../../../base/os/folders.ts';
import { realPath } from '../../../base/os/paths.ts';
import { FORMAT, statePath, writePrivate } from '../../../base/store/files.ts';
import { format, readStored } from '../../../base/store/record.ts';
import { warn } from '../../../base/warnings.ts';
import { homeOf } from '../check/commands.ts';
import { type Checking, prepareWorktree } from '../check/verify.ts';
import type { DelegationRecord } from '../result.ts';
import type { Start } from '../work/ledger.ts';
import { saveWork } from './save-work.ts';
import { survey } from './survey.ts';
import {
  clonesPath,
  indexOf,
  makeClone,
  openWorktree,
  renewGitFolder,
  unlinkWorktree,
  type Worktree,
} from './worktree.ts';

const marks = z.array(z.tuple([z.string(), z.string()]));

/** worktrees/ID.json. A task's clone is ready for a worker, and may hold its edits, exactly as long as this file exists. */
export const startSchema = z.object({
  format,
  files: marks,
  guarded: marks,
  brought_in: z.array(z.string()),
});

export const worktreePath = (id: string): string => realPath(statePath('worktrees', id));
export const startPath = (id: string) => statePath('worktrees', `${id}.json`);

type Opening = Pick<Checking, 'id' | 'repository' | 'base' | 'branch' | 'request'> & {
  tip?: string;
  earlier?: DelegationRecord;
};

export interface Workplace {
  worktree: Worktree;
  start: Start;
  /** Whether each verifier passed on the base, if they have just been tried. */
  baseline?: boolean[];
}

/** Whether a task's clone may hold edits that are on no branch. */
export function holdsEdits({ delegation_id: id, task, commit }: DelegationRecord): boolean {
  return existsSync(worktreePath(id)) && (task ? existsSync(startPath(id)) : commit === null);
}

/** Opens the clone that a task left, or makes one. The set-up runs on the base, before the branch's changes are laid over it. */
export async function openWorkplace(plan: Opening, checking?: Checking): Promise<Workplace> {
  const { id, repository, base, branch, request, tip, earlier } = plan;
  if (earlier && holdsEdits(earlier)) {
    const worktree = await openWorktree(worktreePath(id), repository, base);
    const start = await saveKeptWork(earlier, worktree, earlier.task?.left);
    if (unlinkWorktree(worktree.root, repository)) {
      await worktree.run(['read-tree', tip ?? base]);
      await renewGitFolder(worktree.from(tip ?? base), branch);
      start.guarded = survey(worktree.root).guarded;
    }
    return { worktree, start: saveStart(id, start) };
  }

  removeWorkplace(id, repository);
  const worktree = await makeClone(worktreePath(id), repository, base, branch);
  for (const glob of request.only ?? [])
    if ((await worktree.matching([glob])).length === 0)
      warn('unmatched-glob', `--only ${glob} matches no file yet; globs start at the repository's root`);
  const baseline =
    checking && (await prepareWorktree(worktree, request, { ...checking, cwd: worktree.root }));
  if (tip) await worktree.switchTo(base, tip);
  if (checking || tip) await renewGitFolder(worktree.from(tip ?? base), branch);
  return { worktree, start: saveStart(id, await takeStart(worktree.from(tip ?? base))), baseline };
}

/** Removes a task's clones, once any work in them is saved. `committed` is a tree that needs no saving. */
export async function closeWorkplace(record: DelegationRecord, committed?: string): Promise<void> {
  const { delegation_id: id, base } = record;
  const repository = existsSync(record.repository) ? await findRepository(record.repository) : undefined;
  if (holdsEdits(record)) {
    const root = worktreePath(id);
    if (!repository)
      return warn('work-saved', `the task's repository is gone, so its work is left in ${root}`);
    await saveKeptWork(record, await openWorktree(root, repository, base), committed);
  }
  removeWorkplace(id, repository);
}

async function saveKeptWork(
  record: DelegationRecord,
  worktree: Worktree,
  knownTree?: string,
): Promise<Start> {
  const { delegation_id: id, task, commit } = record;
  const start = readStart(id) ?? (await inferStart(worktree));
  const known = [knownTree, commit].flatMap((object) => object ?? []);
  await saveWork(id, worktree.from(task?.tip ?? worktree.base), start.files, known);
  return start;
}

/** The start's file goes first, so that a half-removed clone is never taken for a worker's deletions. */
function removeWorkplace(id: string, repository?: Repository): void {
  const root = worktreePath(id);
  rmSync(startPath(id), { force: true });
  for (const path of [root, indexOf(root), `${indexOf(root)}.lock`, homeOf(root), clonesPath(id)])
    removeFolder(path);
  if (repository) unlinkWorktree(root, repository);
}

async function takeStart(worktree: Worktree): Promise<Start> {
  const found = survey(worktree.root);
  return { ...found, broughtIn: await worktree.ignored(worktree.base, [...found.files.keys()]) };
}

/** Version 1.0.0 kept no start, so whatever Git sees as changed is taken for the worker's. */
async function inferStart(worktree: Worktree): Promise<Start> {
  // This also fills our index from the base, which the next two commands compare the files with.
  const start = await takeStart(worktree);
  await worktree.run(['update-index', '-q', '--ignore-submodules', '--refresh']);
  const changed = await worktree.run(['ls-files', '-z', '--modified', '--others', '--exclude-standard']);
  for (const path of splitNul(changed)) start.files.set(path, 'changed');
  return start;
}

function saveStart(id: string, start: Start): Start {
  const { files, guarded, broughtIn } = start;
  const stored = { format: FORMAT, files: [...files], guarded: [...guarded], brought_in: [...broughtIn] };
  writePrivate(startPath(id), JSON.stringify(stored), { flush: true });
  return start;
}

function readStart(id: string): Start | undefined {
  const saved = readStored(startPath(id), startSchema, `The task's edits are in ${worktreePath(id)}.`);
  return (
    saved && {
      files: new Map(saved.files),
      guarded: new Map(saved.guarded),
      broughtIn: new Set(saved.brought_in),
    }
  );
}
