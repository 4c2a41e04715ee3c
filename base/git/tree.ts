import { type GitOptions, git, inBatches, joinNul, listNames, toPath } from './git.ts';

/** A file in a tree or an index. `name` holds one character for each byte. */
export interface Entry {
  mode: string;
  id: string;
  name: string;
}

export const isPlainFile = (entry?: Entry): boolean => entry?.mode.startsWith('100') ?? false;
export const isLink = (entry?: Entry): boolean => entry?.mode === '120000';
export const isSubmodule = (entry?: Entry): boolean => entry?.mode === '160000';

/** Every file, link and submodule of a tree. Given `paths`, it lists those alone, and what is in one that ends in a slash. */
export async function listTree(
  tree: string,
  options: GitOptions,
  paths?: string[],
): Promise<(Entry & { path: string })[]> {
  const rows: string[][] = [];
  for (const which of paths ? inBatches(paths).map((batch) => [tree, '--', ...batch]) : [['-r', tree]])
    rows.push(await listNames(['--literal-pathspecs', 'ls-tree', '--full-tree', '-z', ...which], options));
  return [...new Set(rows.flat())].map((row) => {
    const [mode = '', , id = ''] = row.split(/[ \t]/, 3);
    const name = row.slice(row.indexOf('\t') + 1);
    return { mode, id, name, path: toPath(name) };
  });
}

/** Gives the size of each entry's content. It is infinite for a file that was hashed and not stored. */
export async function sizesOf(entries: Entry[], options: GitOptions): Promise<(entry?: Entry) => number> {
  const ids = [...new Set(entries.filter((entry) => !isSubmodule(entry)).map(({ id }) => id))];
  const input = ids.map((id) => `${id}\n`).join('');
  const lines = (await git(['cat-file', '--batch-check=%(objectsize)'], { ...options, input })).split('\n');
  const sizes = new Map(
    ids.map((id, index) => [id, /^\d+$/.test(lines[index] ?? '') ? Number(lines[index]) : Infinity]),
  );
  return (entry) => sizes.get(entry?.id ?? '') ?? 0;
}

// The functions below overwrite the index that `options` names, so it must be one of ours: see `withNewIndex`.

/** The tree `start` with these entries in it. The mode `0` removes a file. With no `start`, they go into the index as it is. */
export async function editTree(
  start: string | undefined,
  entries: Entry[],
  options: GitOptions,
): Promise<string> {
  if (start) await git(['read-tree', start], options);
  await fillIndex(entries, options);
  return git(['write-tree'], options);
}

export async function fillIndex(entries: Entry[], options: GitOptions): Promise<void> {
  const rows = entries.map(({ mode, id, name }) => `${mode} ${id}\t${name}`);
  await updateIndex(['--replace', '-z', '--index-info'], rows, options);
}

/** Gives `git update-index` a list of names, or of rows that end in names. An empty list starts no process. */
export async function updateIndex(flags: string[], names: string[], options: GitOptions): Promise<void> {
  const input = Buffer.from(joinNul(names), 'latin1');
  if (names.length > 0) await git(['update-index', ...flags], { ...options, input });
}
