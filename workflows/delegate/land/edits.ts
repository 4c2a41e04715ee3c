import { chmodSync, lstatSync, mkdirSync, rmdirSync, writeFileSync } from 'node:fs';
import { tryOr } from '../../../base/errors.ts';
import { type Difference, diffTrees, kindsByPath } from '../../../base/git/diff.ts';
import { git, splitNul } from '../../../base/git/git.ts';
import { type Repository, resolveTree } from '../../../base/git/repository.ts';
import { withNewIndex } from '../../../base/git/scratch.ts';
import { editTree, fillIndex, isPlainFile, isSubmodule } from '../../../base/git/tree.ts';
import { isPossibleName, renameExactly } from '../../../base/os/disk.ts';
import { renameSync, rmSync } from '../../../base/os/files.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { dirname, join } from '../../../base/os/path.ts';
import { stepsTo } from '../task/trees.ts';
import { formerSpelling, requireRoom } from './checkout.ts';
import { fitDraft } from './drafts.ts';
import { LandingRefusal } from './result.ts';

/** Two trees of the user's files: without the change, and with it. */
export interface Edits {
  before: string;
  after: string;
}

/** New versions of files wait in this folder, which ignores itself. It is in the worktree, since a rename cannot cross disks. */
const DRAFTS = '.agy-dispatch-landing';

export const clearDrafts = ({ root }: Repository): void =>
  rmSync(join(root, DRAFTS), { recursive: true, force: true });

/** The tree `now` without those of `edits` that a killed landing has written, so that none is merged twice. */
export async function withoutEdits({ root: cwd }: Repository, now: string, edits: Edits): Promise<string> {
  // Git collects such a tree after some weeks.
  for (const tree of [edits.before, edits.after]) if (!(await resolveTree(cwd, tree))) return now;
  const unwritten = kindsByPath(await diffTrees(now, edits.after, { cwd }));
  const entries = (await diffTrees(edits.before, edits.after, { cwd }))
    .filter(({ path }) => !unwritten.has(path))
    .flatMap(({ before, after }) => before ?? (after ? { ...after, mode: '0' } : []));
  return withScratch((makeScratch) => editTree(now, entries, withNewIndex({ cwd }, makeScratch())));
}

/**
 * Turns the user's files from one tree into the other, and leaves their index alone. Git deletes a file before it
 * writes the new one, so a kill could lose it. Here each file is replaced by one rename.
 */
export async function writeEdits(repository: Repository, { before, after }: Edits): Promise<void> {
  const { root: cwd } = repository;
  const files = (await diffTrees(before, after, { cwd })).filter(
    (file) => !isSubmodule(file.before ?? file.after),
  );
  const impossible = files.map(({ path }) => path).filter((path) => !isPossibleName(path));
  if (impossible.length > 0)
    throw new LandingRefusal(
      'git-refused',
      'the change has names that no file can have on this system',
      'Have those files renamed with `agy-dispatch delegate continue`, then land again.',
      impossible,
    );
  try {
    await withScratch(async (makeScratch) => {
      const indexOf = async (side: keyof Edits) => {
        const options = withNewIndex({ cwd }, makeScratch());
        await fillIndex(
          files.flatMap((file) => file[side] ?? []),
          options,
        );
        return options;
      };
      mkdirSync(join(cwd, DRAFTS));
      writeFileSync(join(cwd, DRAFTS, '.gitignore'), '*\n');
      await git(['checkout-index', '--all', `--prefix=${DRAFTS}/files/`], await indexOf('after'));
      const old = await indexOf('before');
      await git(['checkout-index', '--all', `--prefix=${DRAFTS}/old/`], old);
      const differing = splitNul(await git(['ls-files', '-z', '--modified'], old));
      // A sparse checkout lacks some files.
      await requireRoom(
        repository,
        kindsByPath(files),
        differing.filter((path) => look(join(cwd, path))),
      );
    });
    await fitDrafts(cwd, files);
    replaceFiles(cwd, files);
  } finally {
    clearDrafts(repository);
  }
}

const look = (path: string) => tryOr(() => lstatSync(path), undefined);

async function fitDrafts(root: string, files: Difference[]): Promise<void> {
  const unfit: string[] = [];
  for (const file of files) {
    const { path, before } = file;
    const own = join(root, path);
    const versions = { own, old: join(root, DRAFTS, 'old', path), draft: join(root, DRAFTS, 'files', path) };
    if (isPlainFile(before) && look(own)?.isFile() && !(await fitDraft(root, file, versions)))
      unfit.push(path);
  }
  if (unfit.length > 0)
    throw new LandingRefusal(
      'files-in-the-way',
      'the change would overwrite content of yours that a Git filter keeps out of every commit',
      'Copy those files, take that content out of them, and land again.',
      unfit,
    );
}

/** A renamed file is deleted only once its new version is there, unless it is in the way of one. */
function replaceFiles(root: string, files: Difference[]): void {
  const deleted = new Set(files.filter(({ after }) => !after).map(({ path }) => path));
  const changes = kindsByPath(files);
  for (const { path, before, after } of files) {
    if (!after) continue;
    const [draft, place] = [join(root, DRAFTS, 'files', path), join(root, path)];
    for (const step of stepsTo(path)) if (deleted.delete(step)) rmSync(join(root, step), { force: true });
    const former = before ? undefined : formerSpelling(root, path, changes);
    if (former && deleted.delete(former)) renameExactly(join(root, former), place);
    const old = look(place);
    if (old?.isDirectory()) rmSync(place, { recursive: true });
    else if (old?.isFile() && before?.mode === after.mode) chmodSync(draft, old.mode);
    mkdirSync(dirname(place), { recursive: true });
    renameSync(draft, place);
  }
  const written = new Set(files.filter(({ after }) => after).map(({ path }) => path));
  for (const path of deleted) {
    const folders = stepsTo(path).slice(0, -1);
    if (folders.some((folder) => written.has(folder))) continue;
    rmSync(join(root, path), { force: true });
    for (const folder of folders.reverse()) tryOr(() => rmdirSync(join(root, folder)), undefined);
  }
}
