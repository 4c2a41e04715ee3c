import { showBytes } from './bytes.ts';
import { type GitOptions, gitBytes, splitNul, toPath } from './git.ts';
import type { Section } from './patch.ts';
import { splitPatch } from './patch.ts';
import type { Entry } from './tree.ts';

export const CHANGE_KINDS = ['created', 'modified', 'deleted'] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** What Git says has changed, by path. */
export type Changes = Map<string, ChangeKind>;

/** One file that differs. A side is missing if the file was created or deleted. */
export interface Difference {
  path: string;
  /** Its path before a rename. */
  formerPath?: string;
  kind: ChangeKind;
  before?: Entry;
  after?: Entry;
}

/** The command that compares two trees, and runs no program that a setting or an attribute names. */
export const DIFF_TREE = ['diff-tree', '-r', '--no-ext-diff', '--no-textconv', '--ignore-submodules=none'];

/** The files that differ between two trees or commits. A rename is a deletion and a creation, unless `renames` pairs them. */
export async function diffTrees(
  from: string,
  to: string,
  options: GitOptions,
  { renames = false } = {},
): Promise<Difference[]> {
  return parseRaw(
    await gitBytes([...DIFF_TREE, '--raw', '-z', renames ? '-M' : '--no-renames', from, to], options),
  );
}

/** The patch of each file, with renames paired. `args` end in the two trees, and perhaps some paths. */
export async function readPatch(args: string[], options: GitOptions): Promise<Section[]> {
  // The listing that comes first names the files exactly, which the patch's own headers do not.
  const output = await gitBytes([...DIFF_TREE, '-M', '--raw', '-z', '--patch', ...args], options);
  const end = output.indexOf('\0\0') + 1;
  const files = parseRaw(output.subarray(0, end));
  return splitPatch(showBytes(output.subarray(end + 1))).map((text, index) => ({
    path: files[index]?.path ?? '',
    formerPath: files[index]?.formerPath,
    text,
  }));
}

/** Reads what any of Git's diff commands prints for `--raw -z`. */
export function parseRaw(listing: Buffer): Difference[] {
  const fields = splitNul(listing.toString('latin1')).reverse();
  const entry = (name: string, mode = '', id = '') => (mode === '000000' ? undefined : { mode, id, name });
  const files: Difference[] = [];
  for (let heading = fields.pop(); heading; heading = fields.pop()) {
    const [oldMode, newMode, oldId, newId, status = ''] = heading.slice(1).split(' ');
    const oldName = fields.pop() ?? '';
    const newName = status.startsWith('R') ? (fields.pop() ?? '') : oldName;
    files.push({
      path: toPath(newName),
      formerPath: oldName === newName ? undefined : toPath(oldName),
      kind: status === 'A' ? 'created' : status === 'D' ? 'deleted' : 'modified',
      before: entry(oldName, oldMode, oldId),
      after: entry(newName, newMode, newId),
    });
  }
  return files;
}

export const kindsByPath = (files: Difference[]): Changes =>
  new Map(files.map(({ path, kind }) => [path, kind]));

/** The keys whose values differ between two maps. */
export function differing(before: Map<string, string>, after: Map<string, string>): string[] {
  const keys = new Set([...before.keys(), ...after.keys()]);
  return [...keys].filter((key) => before.get(key) !== after.get(key));
}
