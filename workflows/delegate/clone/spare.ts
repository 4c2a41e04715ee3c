// Writing and deleting every file is most of what a task costs in a large repository. So the tracked files of a
// finished clone are kept as a spare, and the next clone writes only those that differ. A worker's clone that
// had a set-up is parked whole among the spares, so that a follow-up need not install everything again.

import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { findSecretFiles, listFiles } from '../../../base/boundary/commands/secret-files.ts';
import { forSystem, type Raw, toRaw, toText } from '../../../base/boundary/view/listing.ts';
import { tryOr } from '../../../base/errors.ts';
import { renameSync, rmSync } from '../../../base/os/files.ts';
import { removeFolder } from '../../../base/os/folders.ts';
import { join } from '../../../base/os/path.ts';
import { hasSecretName } from '../../../base/secrets/file-names.ts';
import { overCap } from '../../../base/store/expiry.ts';
import { listFolder, makeFolder, randomHex, statePath } from '../../../base/store/files.ts';
import { homeOf } from '../check/commands.ts';
import { modesOf } from './modes.ts';
import { indexOf, type Worktree } from './worktree.ts';

/** A smaller clone is written anew in less time than a spare is worth. */
export const FEWEST_FILES = 2000;
const KEPT = { files: 4, bytes: Infinity, days: 3 };

/** A clone of this process as Git wrote it, before anything ran there. */
interface Written {
  /** Only a clone with the same key may take its files. */
  key: string;
  index: Buffer;
  /** Git reads again every file that is not older than its index, since an edit in that second may not show otherwise. */
  indexTime: Date;
  isKept(path: string): boolean;
}

const written = new Map<string, Written>();
const digest = (text: string) => createHash('sha256').update(text).digest('hex');
const parkingOf = (root: string) => statePath('spares', digest(root));
const transitOf = (root: string) => `${root}.spare`;

/**
 * Fills the empty folder of a new clone with the files of its base. `conversion` holds whatever, besides its blob,
 * decides a file's bytes.
 */
export async function fillClone(worktree: Worktree, conversion: string[]): Promise<void> {
  const { root, base, tracked, repository } = worktree;
  if (tracked.size < FEWEST_FILES) return worktree.checkOut(base);
  const key = digest([repository.commonDir, ...conversion].join('\0'));
  takeSpare(key, root);
  await worktree.checkOut(base);
  const [index, indexTime] = [readFileSync(indexOf(root)), new Date(lstatSync(indexOf(root)).mtimeMs - 1)];
  // A filter may have decrypted a file, which must not outlast its task.
  const filtered = new Set(await worktree.filtered());
  const isKept = (path: string) => tracked.has(path) && !filtered.has(path) && !hasSecretName(path);
  written.set(root, { key, index, indexTime, isKept });
}

/** Removes a clone with its index and its home. With `parks`, `unparkClone` may bring back its files. */
export function removeClone(root: string, { parks = false } = {}): void {
  const clone = written.get(root);
  written.delete(root);
  const discard = (spare: string) => claim(spare, root) && removeFolder(transitOf(root));
  removeFolder(transitOf(root));
  discard(parkingOf(root));
  tryOr(() => (parks ? park(root) : clone && keepSpare(root, clone)), undefined);
  for (const path of [
    root,
    indexOf(root),
    `${indexOf(root)}.lock`,
    modesOf(root),
    homeOf(root),
    transitOf(root),
  ])
    removeFolder(path);
  const surplus = overCap(listSpares(), KEPT, ({ mtimeMs }) => ({ size: 0, mtimeMs }));
  for (const { path } of surplus) discard(path);
}

/** What a set-up left is never verified again, since only the worker reads it. Its secret files are not kept. */
function park(root: string): void {
  if (!lstatSync(root).isDirectory()) return;
  for (const path of [join(root, '.git'), ...findSecretFiles(root, listFiles(root), [root])])
    removeFolder(path);
  makeFolder(statePath('spares'));
  renameSync(root, parkingOf(root));
}

/** Says whether the clone that was parked is at `root` again. It has neither a `.git` nor an index. */
export const unparkClone = (root: string): boolean => move(parkingOf(root), root);

/** Newest first. */
function listSpares() {
  return listFolder(statePath('spares'))
    .map((name) => statePath('spares', name))
    .map((path) => ({ path, mtimeMs: lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((one, other) => other.mtimeMs - one.mtimeMs);
}

/** Of the processes that want the same spare, only one can move it. */
const move = (from: string, to: string) => tryOr(() => renameSync(from, to) === undefined, false);
const claim = (spare: string, root: string) => move(spare, transitOf(root));

function takeSpare(key: string, root: string): void {
  if (!listSpares().some(({ path }) => path.includes(key) && claim(path, root))) return;
  // With the index from before anything ran, Git writes anew each file that a command has touched.
  if (move(join(transitOf(root), 'files'), root)) move(join(transitOf(root), 'index'), indexOf(root));
  removeFolder(transitOf(root));
}

function keepSpare(root: string, { key, index, indexTime, isKept }: Written): void {
  if (!lstatSync(root).isDirectory()) return;
  const spare = makeFolder(transitOf(root));
  const files = join(spare, 'files');
  mkdirSync(files);
  // Landlock's grant stays with the top folder, so that one is left behind.
  for (const name of readdirSync(root)) renameSync(join(root, name), join(files, name));
  sweep(toRaw(files), isKept);
  writeFileSync(join(spare, 'index'), index);
  utimesSync(join(spare, 'index'), indexTime, indexTime);
  renameSync(spare, join(makeFolder(statePath('spares')), `${key}-${randomHex()}`));
}

/** Leaves only the files that pass the test, in folders that have the top's mode. Says whether any is left. */
function sweep(
  folder: Raw,
  isKept: (path: string) => boolean,
  prefix = '',
  mode = lstatSync(forSystem(folder)).mode,
): boolean {
  const entries = readdirSync(forSystem(folder), { withFileTypes: true, encoding: 'latin1' });
  const kept = entries.filter((entry) => {
    const [path, file] = [prefix + toText(entry.name), `${folder}/${entry.name}`];
    const stays = entry.isDirectory()
      ? lstatSync(forSystem(file)).mode === mode && sweep(file, isKept, `${path}/`, mode)
      : isKept(path);
    if (!stays) rmSync(forSystem(file), { recursive: true });
    return stays;
  });
  return kept.length > 0;
}
