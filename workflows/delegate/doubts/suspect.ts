import type { Changes } from '../../../base/git/diff.ts';
import { git, gitBytes, toName } from '../../../base/git/git.ts';
import { type Entry, editTree, isSubmodule } from '../../../base/git/tree.ts';
import { decodeLeniently } from '../../../base/input.ts';
import { filesOf, type Worktree } from '../clone/worktree.ts';
import type { DelegateRequest } from '../options.ts';
import { isTest } from './kinds.ts';

/** A tree that has passed the verifiers. */
export interface Passed {
  /** Runs Git in the repository, with an index of its own. Its `base` is where the task started. */
  worktree: Worktree;
  tree: string;
  request: DelegateRequest;
  /** Whether each verifier passed on the base. */
  baseline: boolean[];
  /** The user's latest commit on the task's branch. Its checks count as the base's do. */
  usersCommit?: string;
}

export interface Suspect extends Passed {
  changes: Changes;
  /** The files of the base, and those of the tree that passed. */
  before: Map<string, Blob>;
  after: Map<string, Blob>;
}

type Blob = Pick<Entry, 'mode' | 'id'>;

/** What to put at each path. A path with no blob is removed. */
export type Edits = Map<string, Blob | undefined>;

export async function readSuspect(passed: Passed): Promise<Suspect> {
  const { worktree, tree } = passed;
  const blobs = (files: Map<string, Entry>) => new Map([...files].filter(([, entry]) => !isSubmodule(entry)));
  const after = blobs(await filesOf(worktree.repository, tree));
  return { ...passed, changes: await worktree.changesTo(tree), before: blobs(worktree.tracked), after };
}

/** A file that is absent reads as empty. */
export async function readBlob({ options }: Worktree, blob?: Blob): Promise<string> {
  if (!blob) return '';
  return decodeLeniently(await gitBytes(['cat-file', 'blob', blob.id], options))
    .replaceAll('\r\n', '\n')
    .replace(/\n$/, '');
}

export async function writeBlob({ options }: Worktree, input: string): Promise<Blob> {
  return {
    mode: '100644',
    id: await git(['hash-object', '-w', '--no-filters', '--stdin'], { ...options, input }),
  };
}

/** The tree that passed, with these edits. */
export function treeWithEdits({ worktree, tree }: Suspect, edits: Edits): Promise<string> {
  const absent = { mode: '0', id: '0'.repeat(tree.length) };
  const entries = [...edits].map(([path, { mode, id } = absent]) => ({ mode, id, name: toName(path) }));
  return editTree(tree, entries, worktree.options);
}

export const listAddedTests = ({ changes }: Suspect): string[] =>
  [...changes].filter(([path, kind]) => kind === 'created' && isTest(path)).map(([path]) => path);
