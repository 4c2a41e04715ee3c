import { basename, normalize } from 'node:path/posix';
import type { Changes } from '../../../base/git/diff.ts';
import { git, gitBytes, toName } from '../../../base/git/git.ts';
import { type Entry, editTree, isPlainFile, isSubmodule } from '../../../base/git/tree.ts';
import { gitGlobs } from '../../../base/glob.ts';
import { decodeLeniently } from '../../../base/input.ts';
import { asObject, asText, parseObject } from '../../../base/json.ts';
import type { Trial } from '../check/verify.ts';
import { filesOf, type Worktree } from '../clone/worktree.ts';
import type { DelegateRequest } from '../options.ts';
import type { Check } from '../result.ts';
import { canExecute, DEFAULT_CHECKS, isCode, isDocumentation, isManifest } from './kinds.ts';

/** A tree that has passed the verifiers. */
export interface Passed {
  /** Runs Git in the repository, with an index of its own. Its `base` is where the task started. */
  worktree: Worktree;
  tree: string;
  request: DelegateRequest;
  /** Whether each verifier passed on the base. */
  baseline: boolean[];
  /** The verifiers that fail without the change. */
  failures?: Check[];
  /** What the caller has said since the request. */
  notes?: string[];
  /** The user's latest commit on the task's branch. Its checks count as the base's do. */
  usersCommit?: string;
}

export interface Suspect extends Passed {
  failures: Check[];
  notes: string[];
  changes: Changes;
  /** The files of the base, and those of the tree that passed. */
  before: Map<string, Blob>;
  after: Map<string, Blob>;
  /** The verifiers, and the scripts of the base's package.json that they call, with one on each line. */
  commands: string;
  isCheck(path: string): boolean;
  /** The changed files that are neither checks nor documentation. */
  product: string[];
  /** Those of them that still exist, and can execute. */
  sources: string[];
  /** The checks that are code, and that the change adds or edits. */
  tests: string[];
}

type Blob = Pick<Entry, 'mode' | 'id'>;

/** What to put at each path. A path with no blob is removed. */
export type Edits = Map<string, Blob | undefined>;

/** A command that is nothing but a script outside the source, such as `sh check.sh`, takes its verdict from that script. */
const SCRIPT =
  /(?<=^|&&|;) *(?:\w+=\S* +)*(?:(?:\S*\/)?(?:(?:ba)?sh|node|tsx|python[\d.]*|ruby)(?: -\S+)* )?(?!(?:\.\/)?(?:src|lib|bin)\/)([\w./-]+) *(?:2>&1 *)?(?=$|&&|;|\|\|)/gm;
/** So does any command that names a script such as `check.js` or `ci/run-tests.sh`, whatever its arguments are. */
const NAMED_SCRIPT =
  /(?<!\S)(?!(?:\.\/)?(?:src|lib|bin)\/)((?:[\w./-]*[/_-])?(?:check|verify|test)s?(?:[_-][\w-]+)?\.\w+)/g;

export async function readSuspect(passed: Passed): Promise<Suspect> {
  const { worktree, tree, request, failures = [], notes = [] } = passed;
  const blobs = (files: Map<string, Entry>) => new Map([...files].filter(([, entry]) => !isSubmodule(entry)));
  const before = blobs(worktree.tracked);
  const after = blobs(await filesOf(worktree.repository, tree));
  const changes = await worktree.changesTo(tree);

  const verify = request.verify?.join('\n') ?? '';
  const { scripts } = parseObject(await readBlob(worktree, before.get('package.json'))) ?? {};
  // One script may call another, and the loop reaches those that it adds.
  const called = new Set([verify]);
  for (const command of called)
    for (const [, name = ''] of command.matchAll(/\b(?:p?npm|yarn|bun) (?:run |-\S+ )*([\w:-]+)/g))
      called.add(asText(asObject(scripts)[name]) ?? '');
  const commands = [...called].join('\n');
  const run = [
    ...`${commands}\n${request.setup ?? ''}`.matchAll(SCRIPT),
    ...commands.matchAll(NAMED_SCRIPT),
  ].map(([, path = '']) => normalize(path));
  const isCheck = gitGlobs(request.checks ?? [...DEFAULT_CHECKS, ...run.filter((path) => before.has(path))]);

  const paths = [...changes.keys()];
  const product = paths.filter((path) => !isCheck(path) && !isDocumentation(path));
  const sources: string[] = [];
  for (const path of product) {
    const entry = after.get(path);
    // A new mode alone changes no code.
    if (!isPlainFile(entry) || isManifest(path) || entry?.id === before.get(path)?.id) continue;
    // Only TypeScript and a file with no extension need to be read.
    const text = /^[^.]*$|\.[cm]?ts$/.test(basename(path)) ? await readBlob(worktree, entry) : '';
    if (canExecute(path, text)) sources.push(path);
  }
  const tests = paths.filter((path) => after.has(path) && isCode(path) && isCheck(path));
  return { ...passed, failures, notes, changes, before, after, commands, isCheck, product, sources, tests };
}

/** A file that is absent reads as empty. */
export async function readBlob({ options }: Worktree, blob?: Blob): Promise<string> {
  if (!blob) return '';
  return decodeLeniently(await gitBytes(['cat-file', 'blob', blob.id], options))
    .replaceAll('\r\n', '\n')
    .replace(/\n$/, '');
}

export async function writeBlob({ options }: Worktree, input: string, mode = '100644'): Promise<Blob> {
  return { mode, id: await git(['hash-object', '-w', '--no-filters', '--stdin'], { ...options, input }) };
}

/** The lines that one place of a file lost and gained. `line` is the number of the first that it gained. */
export interface Hunk {
  line: number;
  removed: string[];
  added: string[];
}

export async function readHunks({ worktree, tree }: Suspect, path: string): Promise<Hunk[]> {
  const diff = ['diff-tree', '-p', '-U0', '--text', '--no-ext-diff', '--no-textconv', worktree.base, tree];
  const patch = await git([...diff, '--', `:(top,literal)${path}`], worktree.options);
  return patch
    .split(/^@@ -\S+ \+/m)
    .slice(1)
    .map((hunk) => {
      const lines = hunk.split(/\r?\n/);
      const marked = (mark: string) => lines.filter((line) => line[0] === mark).map((line) => line.slice(1));
      return { line: Number.parseInt(hunk, 10), removed: marked('-'), added: marked('+') };
    });
}

/** The checks that hold one of these words. */
export async function findChecksNaming(suspect: Suspect, tree: string, words: string[]): Promise<string[]> {
  const patterns = words.slice(0, 50).flatMap((word) => ['-e', word]);
  // Git exits 1 if nothing matches.
  const listing = await git(['grep', '-lIFwz', ...patterns, tree], suspect.worktree.options).catch(() => '');
  const paths = listing.split('\0').map((row) => row.slice(tree.length + 1));
  return paths.filter((path) => path !== '' && suspect.isCheck(path));
}

export const stemOf = (path: string): string => basename(path).replace(/(?<=.)\..*/s, '');

/** The edits that give these paths the base's version. For a new file, that is its absence. */
export const undo = ({ before }: Suspect, paths: string[]): Edits =>
  new Map(paths.map((path) => [path, before.get(path)]));

/** Runs the verifiers on the tree that passed, with these edits, and returns those that fail. */
export type Attempt = (edits: Edits, stage: string, fresh?: boolean) => Promise<Check[]>;

export function attemptsOn(suspect: Suspect, trial: Trial): Attempt {
  return async (edits, stage, fresh = false) => {
    const how = { fresh, stage: fresh ? `${stage}, in a fresh clone` : stage };
    return (await trial(await treeWithEdits(suspect, edits), how)).filter(({ passed }) => !passed);
  };
}

/** The tree that passed, with these edits. */
export function treeWithEdits({ worktree, tree }: Suspect, edits: Edits): Promise<string> {
  const absent = { mode: '0', id: '0'.repeat(tree.length) };
  const entries = [...edits].map(([path, { mode, id } = absent]) => ({ mode, id, name: toName(path) }));
  return editTree(tree, entries, worktree.options);
}
