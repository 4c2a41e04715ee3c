// Where a disk has no executable bit, a clone's bits are noted in a file beside it, and put into each tree of its files.

import { chmodSync, existsSync, lstatSync, readFileSync, utimesSync } from 'node:fs';
import { type GitOptions, git, toName } from '../../../base/git/git.ts';
import { type Entry, updateIndex } from '../../../base/git/tree.ts';
import { KEEPS_MODES } from '../../../base/os/disk.ts';
import { join } from '../../../base/os/path.ts';
import { writePrivate } from '../../../base/store/files.ts';

interface Clone {
  root: string;
  tracked: Map<string, Entry>;
}

export const modesOf = (root: string): string => `${root}.modes`;

const readNoted = (root: string): Map<string, boolean> =>
  new Map(KEEPS_MODES || !existsSync(modesOf(root)) ? [] : JSON.parse(readFileSync(modesOf(root), 'utf8')));

/** Notes whether each of these files is executable, unless the disk shows it. */
export function noteModes(root: string, modes: [path: string, isExecutable: boolean][]): void {
  if (!KEEPS_MODES) writePrivate(modesOf(root), JSON.stringify([...new Map([...readNoted(root), ...modes])]));
}

export function isExecutable({ root, tracked }: Clone, path: string): boolean {
  if (KEEPS_MODES) return Boolean(lstatSync(join(root, path)).mode & 0o100);
  return readNoted(root).get(path) ?? tracked.get(path)?.mode === '100755';
}

export function setExecutable({ root }: Clone, path: string, isOn: boolean): void {
  const file = join(root, path);
  const { mode } = lstatSync(file);
  noteModes(root, [[path, isOn]]);
  if (KEEPS_MODES) chmodSync(file, isOn ? mode | 0o111 : mode & ~0o111);
  // The next survey must find the file changed.
  else utimesSync(file, new Date(), new Date());
}

/** Gives the noted bits to those of `paths` that have one. `tree` is that of the index which `options` name. */
export async function withNotedModes(tree: string, root: string, paths: string[], options: GitOptions) {
  const noted = readNoted(root);
  const marked = paths.filter((path) => noted.has(path) && lstatSync(join(root, path)).isFile());
  if (marked.length === 0) return tree;
  for (const isOn of [true, false]) {
    const names = marked.filter((path) => noted.get(path) === isOn).map(toName);
    await updateIndex([`--chmod=${isOn ? '+' : '-'}x`, '-z', '--stdin'], names, options);
  }
  return git(['write-tree'], options);
}
