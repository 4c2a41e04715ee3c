import { basename } from 'node:path';
import { sendableFolder, sendablePath } from '../../wrapper/bounds.ts';
import { UsageError } from '../../wrapper/errors.ts';
import { git } from '../../wrapper/git.ts';
import { isReadOnce, readText } from '../../wrapper/input.ts';
import {
  findRepository,
  type Repository,
  requireRepository,
  resolveCommit,
  tryGit,
} from '../../wrapper/repository.ts';
import { diffTrees, MAX_CHANGE_BYTES, parseDiff, type Section } from './diff.ts';
import type { ReviewRequest } from './request.ts';
import { findBase, scratchObjects, snapshotTree } from './snapshot.ts';

export interface Change {
  kind: 'change' | 'plan';
  /** For people: what exactly is reviewed. */
  range: string;
  /** What the rounds of one review have in common: a branch, or a file. */
  subject: string;
  /** Where the legs may read. */
  root: string;
  repository?: Repository;
  /** The change's fingerprint. A plan or a diff file has none. */
  base: string | null;
  tree: string | null;
  sections: Section[];
  /** Whether the files under `root` already hold the change. */
  applied: boolean;
  hasMoved(): Promise<boolean>;
  /** A file as the change leaves it, if that is known to Git. */
  readFromTree?(path: string): Promise<string | undefined>;
}

export async function collectChange(request: ReviewRequest, scratch: string): Promise<Change> {
  const given = (['base', 'range', 'plan', 'diff'] as const).filter((name) => request[name] !== undefined);
  if (given.length > 1)
    throw new UsageError(`--${given.join(' and --')} cannot be combined`, 'Give one of them.');
  const cwd = await sendableFolder(request.cwd ?? '.', '--cwd');
  if (request.plan !== undefined) return fromFile('plan', request.plan, cwd);
  if (request.diff !== undefined) return fromFile('diff', request.diff, cwd);
  return fromGit(await requireRepository(cwd), request, scratch);
}

async function fromFile(flag: 'plan' | 'diff', given: string, cwd: string): Promise<Change> {
  const path = await sendablePath(given, `--${flag}`);
  const read = () => readText({ path, label: `--${flag}`, maxBytes: MAX_CHANGE_BYTES });
  const readOnce = isReadOnce(path);
  const text = await read();
  const repository = await findRepository(cwd);
  const sections = flag === 'diff' ? parseDiff(text, basename(path)) : [{ path: basename(path), text }];
  return {
    kind: flag === 'plan' ? 'plan' : 'change',
    range: `the ${flag} in ${path}`,
    subject: path,
    root: await sendableFolder(repository?.root ?? cwd, 'the repository'),
    repository,
    base: null,
    tree: null,
    sections: text.trim() === '' ? [] : sections,
    applied: false,
    hasMoved: async () => !readOnce && (await read().catch(() => undefined)) !== text,
  };
}

async function fromGit(repository: Repository, request: ReviewRequest, scratch: string): Promise<Change> {
  const cwd = await sendableFolder(repository.root, 'the repository');
  const [from, to] = request.range === undefined ? [request.base] : parseRange(request.range);
  const resultingTree = async () => {
    if (to === undefined) return snapshotTree(repository, scratch);
    const commit = await resolveCommit(cwd, to);
    if (!commit) throw new UsageError(`"${to}" is not a commit`, 'Give --range as A..B, of two commits.');
    return git(['rev-parse', `${commit}^{tree}`], { cwd });
  };
  const tree = await resultingTree();
  const [{ base, label }, branch] = await Promise.all([
    findBase(repository, from, to),
    tryGit(['symbolic-ref', '--quiet', 'HEAD'], { cwd }),
  ]);
  return {
    kind: 'change',
    range: `${label} to ${to ?? 'the working tree'}`,
    subject: branch ?? 'HEAD',
    root: cwd,
    repository,
    base,
    tree,
    sections: await diffTrees(repository, scratch, base, tree),
    applied: to === undefined,
    hasMoved: async () => (await resultingTree().catch(() => undefined)) !== tree,
    readFromTree: (path) =>
      tryGit(['cat-file', 'blob', `${tree}:${path}`], { cwd, env: scratchObjects(repository, scratch) }),
  };
}

function parseRange(range: string): [string, string] {
  const [, from, to] = /^(.+?)\.{2,3}(.*)$/.exec(range) ?? [];
  if (from) return [from, to || 'HEAD'];
  throw new UsageError(`--range cannot be "${range}"`, 'Give it as A..B, such as main..HEAD.');
}
