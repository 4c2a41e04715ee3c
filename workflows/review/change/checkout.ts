import { writeFileSync } from 'node:fs';
import { NeverSend } from '../../../base/config/never-send.ts';
import type { Config } from '../../../base/config/schema.ts';
import { type GitOptions, git, gitUpTo, splitNul } from '../../../base/git/git.ts';
import type { Section } from '../../../base/git/patch.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { openScratchRepository, withNewIndex, withScratchObjects } from '../../../base/git/scratch.ts';
import { isAllStaged, MAX_STORED_BYTES, snapshot } from '../../../base/git/snapshot.ts';
import { fillIndex, listTree, sizesOf } from '../../../base/git/tree.ts';
import { isPossibleName } from '../../../base/os/disk.ts';
import { join, posix } from '../../../base/os/path.ts';
import { makeFolder, randomHex } from '../../../base/store/files.ts';
import { isSecretFile } from '../keys/screen.ts';
import { isOwnOutput } from './locate.ts';

const MOST_FILES = 1500;
const MOST_NAMES = 40;
const NOTE_FILE = 'THIS-COPY-IS-PARTIAL.txt';
const NOTE =
  'The repository is large. This copy holds the changed files, the files that name them or what they declare, and the ' +
  'nearest others. A file that is missing here may well be in the repository, so its absence is no finding.\n';
const DECLARED =
  /\b(?:function|def|fn|func|fun|class|interface|struct|enum|trait|type|export const) +(\w{3,})/g;

/** A working tree that fits in no tree, as with a nested repository that has no commit, equals none. */
export async function isCheckedOut(
  repository: Repository,
  scratch: string,
  tree: string,
  isStaged = false,
): Promise<boolean> {
  const without = isOwnOutput(repository);
  if (isStaged) return isAllStaged(repository, scratch, without);
  return (await snapshot(repository, scratch, { without }).catch(() => undefined))?.tree === tree;
}

/**
 * Writes the files of a tree that a model may read, as Git stores them, into a new folder under `scratch`, and returns
 * that folder. With `around`, a large tree gives only the files that bear most on those changes.
 */
export async function checkOutTree(
  repository: Repository,
  scratch: string,
  tree: string,
  config: Config,
  around?: Section[],
): Promise<string> {
  // Diffs run in `scratch`, where a known name would let the tree's .gitattributes apply to a changed path.
  const folder = makeFolder(join(scratch, randomHex(), 'tree'));
  const objects = withScratchObjects(repository, scratch);
  const within = await openScratchRepository(makeFolder(join(scratch, randomHex())), { id: tree });
  // A link is written as a file that names its target, so that no commit can lead a reviewer out of the folder.
  const settings = ['core.symlinks=false', 'core.ignoreCase=false'];
  const options = withNewIndex(
    { cwd: folder, env: { ...within(folder).env, ...objects.env }, settings },
    scratch,
  );

  const all = await listTree(tree, objects);
  const isPartial = around !== undefined && all.length > MOST_FILES + around.length;
  const entries = isPartial ? nearest(all, around, await filesNaming(around, tree, objects)) : all;
  if (isPartial) writeFileSync(join(folder, NOTE_FILE), NOTE);
  const sizeOf = await sizesOf(entries, options);
  const neverSend = new NeverSend(config);
  const isSendable = (path: string) =>
    isPossibleName(path) && !isSecretFile({ path }) && !neverSend.entryCovering(join(repository.root, path));
  await fillIndex(
    entries.filter((entry) => sizeOf(entry) <= MAX_STORED_BYTES && isSendable(entry.path)),
    options,
  );
  await git(['checkout-index', '--all', '--force'], options);
  return folder;
}

/** The changed files come first, then those that name them, and then the others by the folder that they share with one. */
function nearest<File extends { path: string }>(
  files: File[],
  sections: Section[],
  users: Set<string>,
): File[] {
  const changed = new Set(sections.map(({ path }) => path));
  const own = new Set([...changed].map((path) => posix.dirname(path)));
  const above = new Set([...own].flatMap(foldersUpFrom));
  const distances = new Map<string, number>();
  function distanceOf(folder: string): number {
    const distance =
      distances.get(folder) ??
      (own.has(folder) ? 0 : 1 + foldersUpFrom(folder).findIndex((outer) => above.has(outer)));
    distances.set(folder, distance);
    return distance;
  }
  const rankOf = (path: string) =>
    changed.has(path) ? -2 : users.has(path) ? -1 : distanceOf(posix.dirname(path));
  return files
    .map((file) => ({ file, rank: rankOf(file.path) }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MOST_FILES + changed.size)
    .map(({ file }) => file);
}

const foldersUpFrom = (folder: string): string[] =>
  folder === '.' ? [folder] : [folder, ...foldersUpFrom(posix.dirname(folder))];

async function filesNaming(sections: Section[], tree: string, options: GitOptions): Promise<Set<string>> {
  const names = new Set([
    ...sections.map(({ path, formerPath }) => posix.parse(formerPath ?? path).name),
    ...sections.flatMap(({ text }) => [...text.matchAll(DECLARED)].map(([, name = '']) => name)),
  ]);
  const patterns = [...names].slice(0, MOST_NAMES).flatMap((name) => ['-e', name]);
  const command = [
    'grep',
    '-I',
    '-F',
    '-w',
    '-l',
    '-z',
    '--no-color',
    '--no-recurse-submodules',
    ...patterns,
  ];
  // A partial clone must not download every file for a search. Git also fails when nothing matches.
  const env = { ...options.env, GIT_NO_LAZY_FETCH: '1' };
  const found = await gitUpTo(1 << 22, [...command, tree, '--'], { ...options, env }).catch(() => '');
  return new Set(splitNul(found).map((row) => row.slice(tree.length + 1)));
}
