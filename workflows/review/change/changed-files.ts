import { hasCode } from '../../../base/errors.ts';
import { type GitOptions, git, gitBytes, listNames, toPath } from '../../../base/git/git.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { DEFAULT_PARTS, maxChangeBytes, tooLarge } from './limits.ts';
import {
  type Entry,
  MAX_READ_BYTES,
  scratchObjects,
  sizesOfOld,
  treeOf,
  withNewIndexOld,
} from './scratch-git.ts';

/** A file that differs between two trees. `bytes` adds up its two sides. */
export interface ChangedFile {
  path: string;
  formerPath?: string;
  before?: Entry;
  after?: Entry;
  bytes: number;
  /** One of its sides is too large to be read at all. */
  isUnread: boolean;
}

/** Where and how Git compares trees. */
export interface Comparing extends GitOptions {
  scratch: string;
}

/** A file is huge if its share of the diff is over this size. */
const HUGE_BYTES = 5 << 20;
const DIFF = ['diff-tree', '-r', '--no-ext-diff', '--no-textconv', '--ignore-submodules=none'];

/** With no work tree and no index there is no .gitattributes, by which a change could mark its own text as binary. */
export function comparing(repository: Repository, scratch: string): Comparing {
  const env = { ...scratchObjects(repository, scratch), GIT_DIR: repository.gitDir, GIT_WORK_TREE: scratch };
  return { ...withNewIndexOld({ cwd: scratch, env }, scratch), scratch };
}

/** Lists what differs, with renames paired, and reads no content into this process. */
export async function listChanged(base: string, tree: string, options: Comparing): Promise<ChangedFile[]> {
  const unpaired = await readRaw(['--no-renames', base, tree], options);
  const sizeOf = await sizesOfOld(
    unpaired.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()),
    options,
  );
  const describe = ({ before, after }: Sides): ChangedFile => ({
    ...pathsOf({ before, after }),
    before,
    after,
    bytes: sizeOf(before) + sizeOf(after),
    isUnread: Math.max(sizeOf(before), sizeOf(after)) > MAX_READ_BYTES,
  });
  const files = unpaired.map(describe);
  if (files.every(({ before }) => before) || files.every(({ after }) => after)) return files;
  const readable = await treesOf(
    files.filter(({ isUnread }) => !isUnread),
    options,
  );
  const paired = await readRaw(['-M', ...readable], options);
  return [...paired.map(describe), ...files.filter(({ isUnread }) => isUnread)];
}

/** A large file with a small edit is not huge. */
export async function isHuge(file: ChangedFile, options: Comparing): Promise<boolean> {
  if (file.bytes <= HUGE_BYTES) return false;
  if (file.isUnread || !file.before || !file.after) return true;
  return (await patchWithin(HUGE_BYTES, await treesOf([file], options), options)) === undefined;
}

/** The patch of just these files, and the files in its order. */
export async function readPatch(files: ChangedFile[], options: Comparing, maxParts = DEFAULT_PARTS) {
  const trees = await treesOf(files, options);
  const [order, patch] = await Promise.all([
    readRaw(['-M', ...trees], options),
    patchWithin(maxChangeBytes(maxParts), trees, options),
  ]);
  if (patch) return { order, patch: patch.toString() };
  const counts = (await git([...DIFF, '-M', '--shortstat', ...trees], options)).match(/\d+/g) ?? [];
  const lines = counts.reduce((sum, count) => sum + Number(count), 0);
  throw tooLarge(
    maxParts,
    files.reduce((sum, { bytes }) => sum + bytes, 0),
    lines,
  );
}

function patchWithin(maxBytes: number, trees: string[], options: GitOptions): Promise<Buffer | undefined> {
  return gitBytes([...DIFF, '-M', '--patch', ...trees], { ...options, maxBytes }).catch((error) => {
    if (hasCode(error.cause, 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')) return undefined;
    throw error;
  });
}

/** Two trees that hold only these files, since a command line has no room for thousands of paths. */
function treesOf(files: ChangedFile[], options: Comparing): Promise<string[]> {
  const treeOfSide = (side: keyof Sides) =>
    treeOf(
      files.flatMap((file) => file[side] ?? []),
      withNewIndexOld(options, options.scratch),
    );
  return Promise.all([treeOfSide('before'), treeOfSide('after')]);
}

type Sides = Pick<ChangedFile, 'before' | 'after'>;

export function pathsOf({ before, after }: Sides): Pick<ChangedFile, 'path' | 'formerPath'> {
  const isRenamed = before && after && before.name !== after.name;
  return {
    path: toPath((after ?? before)?.name ?? ''),
    formerPath: isRenamed ? toPath(before.name) : undefined,
  };
}

async function readRaw(args: string[], options: GitOptions): Promise<Sides[]> {
  const fields = (await listNames([...DIFF, '--raw', '-z', ...args], options)).reverse();
  const entry = (name: string, mode = '', id = '') => (mode === '000000' ? undefined : { mode, id, name });
  const files: Sides[] = [];
  for (let heading = fields.pop(); heading; heading = fields.pop()) {
    const [oldMode, newMode, oldId, newId, status] = heading.slice(1).split(' ');
    const oldName = fields.pop() ?? '';
    const newName = status?.startsWith('R') ? (fields.pop() ?? '') : oldName;
    files.push({ before: entry(oldName, oldMode, oldId), after: entry(newName, newMode, newId) });
  }
  return files;
}
