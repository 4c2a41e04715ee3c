import type { Changes } from '../../../base/git/diff.ts';
import { splitNul } from '../../../base/git/git.ts';
import type { Worktree } from '../clone/worktree.ts';
import type { DelegateRequest } from '../options.ts';
import { isTest } from './kinds.ts';

export interface Suspect {
  /** Runs Git in the repository, with an index of its own. Its `base` is where the task started. */
  worktree: Worktree;
  /** The tree that passed, and how it differs from the base. */
  tree: string;
  changes: Changes;
  request: DelegateRequest;
  /** Whether each verifier passed on the base. */
  baseline: boolean[];
  /** The user's latest commit on the task's branch. Its checks count as the base's do. */
  usersCommit?: string;
}

export interface Blob {
  mode: string;
  id: string;
}

/** The files of the base, and of the tree that passed. */
export type Versions = Record<'before' | 'after', Map<string, Blob>>;

/** What to put at each path. A path with no blob is removed. */
export type Edits = Map<string, Blob | undefined>;

export async function listBlobs(worktree: Worktree, tree: string): Promise<Map<string, Blob>> {
  const listing = splitNul(await worktree.run(['ls-tree', '-r', '-z', '--full-tree', tree]));
  return new Map(
    listing.flatMap((entry) => {
      const [, mode = '', id = '', path] = /^(\d+) blob (\w+)\t(.*)/s.exec(entry) ?? [];
      return path === undefined ? [] : [[path, { mode, id }] as const];
    }),
  );
}

/** A file that is absent reads as empty. */
export async function readBlob(worktree: Worktree, blob?: Blob): Promise<string> {
  const text = blob ? await worktree.run(['cat-file', 'blob', blob.id]) : '';
  return text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

export async function writeBlob(worktree: Worktree, text: string): Promise<Blob> {
  return { mode: '100644', id: await worktree.run(['hash-object', '-w', '--no-filters', '--stdin'], text) };
}

/** The tree that passed, with these edits. */
export async function editTree({ worktree, tree }: Suspect, edits: Edits): Promise<string> {
  const absent = { mode: '0', id: '0'.repeat(tree.length) };
  const entries = [...edits].map(([path, { mode, id } = absent]) => `${mode} ${id}\t${path}\0`);
  await worktree.run(['read-tree', tree]);
  await worktree.run(['update-index', '--replace', '-z', '--index-info'], entries.join(''));
  return worktree.run(['write-tree']);
}

export const listAddedTests = ({ changes }: Suspect): string[] =>
  [...changes].filter(([path, kind]) => kind === 'created' && isTest(path)).map(([path]) => path);
