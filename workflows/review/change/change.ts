import { lstatSync } from 'node:fs';
import { refuseWideWorkspace } from '../../../base/boundary/view.ts';
import { sendableFolder, sendablePath } from '../../../base/config/bounds.ts';
import { type RepositoryFile, readBaseSettings } from '../../../base/config/repository-file.ts';
import { UsageError } from '../../../base/errors.ts';
import { showBytes } from '../../../base/git/bytes.ts';
import { type GitOptions, tryGit } from '../../../base/git/git.ts';
import { fetchChangedFiles } from '../../../base/git/partial-clone.ts';
import { parseDiff, type Section } from '../../../base/git/patch.ts';
import { findRepository, type Repository, requireRepository } from '../../../base/git/repository.ts';
import { withScratchObjects } from '../../../base/git/scratch.ts';
import { checkGlob } from '../../../base/glob.ts';
import { readText, readWhole, toUtf8 } from '../../../base/input.ts';
import { unfence } from '../../../base/json.ts';
import { basename, join } from '../../../base/os/path.ts';
import { isReadOnce } from '../../../base/os/paths.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { rememberWorkspaceSecrets } from '../../../base/secrets/workspace.ts';
import { warn } from '../../../base/warnings.ts';
import { pathFrom } from '../../../wrapper/call/resolve.ts';
import type { Context } from '../../context.ts';
import type { ReviewRequest } from '../options.ts';
import type { Receipt } from '../receipts.ts';
import type { Estimate, ReviewPins } from '../result.ts';
import type { Unseen } from '../unseen.ts';
import { checkOutTree, isCheckedOut } from './checkout.ts';
import { type ChangedFile, type Comparison, compare, maxChangeBytes } from './compare.ts';
import { openSubmodules } from './forms/submodules.ts';
import { refuseUnignoredDependencies } from './installed.ts';
import { sourceOf } from './locate.ts';
import { type Scoping, scopeDiff, scopeTrees } from './scope.ts';
import { widenSections } from './widen.ts';

/** The files of the base that a review reads, although they have not changed. */
const GUIDES = /(?:^|\/)(?:\.gitattributes|\.agy-dispatch\.yaml|(?:REVIEW|AGENTS|CLAUDE)\.md)$/;

export interface Change {
  kind: 'change' | 'plan';
  /** This tells a person exactly what is reviewed. */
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
  /** The same, with each hunk widened to its function where Git can do that. */
  widened: Section[];
  /** Whether the files under `root` already hold the change. */
  applied: boolean;
  /** The commit whose files are reviewed, or on which the uncommitted ones lie. */
  head?: string;
  /** The base's .agy-dispatch.yaml. */
  settings: RepositoryFile;
  /** Files that were left out before their content was read. */
  leftOut: Estimate['left_out'];
  /** Those of them that a pass must wait for, and what identifies the content of each changed file. */
  unseen: Unseen[];
  contents?: Map<string, string>;
  /** The smaller files that are left out or sent in a form. They are searched for keys and never sent. */
  withheld?: Section[];
  /** The larger ones, which have yet to be searched. */
  unsearched?: ChangedFile[];
  /** What a job keeps of a Git change, to review the same one later. */
  located?: ReviewPins['located'];
  /** Untracked files that our own output was sent to, which are no part of `tree`. */
  reportFiles?: string[];
  /** How to run Git so that it finds the objects of `base` and `tree`. */
  git?: GitOptions;
  comparison?: Comparison;
  /** The diff from another tree to `tree`, scoped and widened as the change is. It is not masked yet. */
  scopedSince?(from: string): Promise<Section[]>;
  hasMoved(): Promise<boolean>;
  /** A file as the change leaves it, if that is known to Git. */
  readFromTree?(path: string): Promise<string | undefined>;
}

export type ChangeRequest = Scoping &
  Pick<ReviewRequest, 'cwd' | 'base' | 'commit' | 'range' | 'plan' | 'diff' | 'staged' | 'pr' | 'dryRun'>;

/** What collecting a change needs besides the request. */
export interface Collecting extends Pick<Context, 'config' | 'cwd'> {
  scratch: string;
  /** What the request meant when its job was submitted. */
  pins?: ReviewPins;
  /** Puts the snapshot's objects in the repository, where a job finds them later and Git collects them in time. */
  keep?: boolean;
  /** A delegated task gives its own change, and the round before. */
  task?: { located: NonNullable<ReviewPins['located']>; previous?: Receipt };
}

export async function collectChange(request: ChangeRequest, collecting: Collecting): Promise<Change> {
  const { config } = collecting;
  refuseClashes(request);
  const cwd = sendableFolder(pathFrom(collecting.cwd, request.cwd ?? '.'), '--cwd', config);
  const { plan, diff } = request;
  const repository = await findRepository(cwd);
  const root = sendableFolder(repository?.root ?? cwd, 'the repository', config);
  refuseWideWorkspace(root);
  rememberWorkspaceSecrets(root);
  for (const glob of [...(request.exclude ?? []), ...(request.include ?? [])]) checkGlob(glob, root);
  const file = plan ?? diff;
  const found =
    file === undefined
      ? await fromGit(repository ?? (await requireRepository(cwd)), request, collecting)
      : await fromFile(file, request, collecting);
  return {
    root,
    repository,
    ...found,
    leftOut: found.leftOut.map(({ path, why }) => ({ path: maskSecrets(path), why })),
  };
}

function refuseClashes(request: ChangeRequest): void {
  const given = (['commit', 'base', 'staged', 'range', 'pr', 'plan', 'diff'] as const).filter(
    (name) => request[name] !== undefined && request[name] !== false,
  );
  if (given.length > 1 && given.join() !== 'base,staged')
    throw new UsageError(
      `${given.map((name) => (name === 'commit' ? 'COMMIT' : `--${name}`)).join(' and ')} cannot be combined`,
      'Give one of them.',
    );
  if ([...(request.exclude ?? []), ...(request.include ?? [])].includes(''))
    throw new UsageError('a glob is empty', 'Write globs from the root of the repository, as in src/**.');
}

/** A diff that was copied from a chat often has a code fence around it. */
function withoutFence(diff: string): string {
  const inside = unfence(diff);
  return inside === diff.trim() ? diff : `${inside}\n`;
}

async function fromFile(
  given: string,
  request: ChangeRequest,
  { config, cwd }: Collecting,
): Promise<Omit<Change, 'root'>> {
  const flag = request.plan === undefined ? 'diff' : 'plan';
  const path = given === '-' ? undefined : sendablePath(pathFrom(cwd, given), `--${flag}`, config);
  const input = { path, label: `--${flag}`, maxBytes: maxChangeBytes(request.maxParts) };
  // A diff has the bytes of the files that it compares, which need not be UTF-8.
  const read = async () =>
    flag === 'diff' ? showBytes(toUtf8(await readWhole(input))).replaceAll('\r\n', '\n') : readText(input);
  const readOnce = path === undefined || isReadOnce(path);
  const text = await read();
  const subject = path ?? 'stdin';
  const scoped =
    flag === 'diff'
      ? scopeDiff(parseDiff(withoutFence(text), basename(subject)), request)
      : { sections: text.trim() === '' ? [] : [{ path: basename(subject), text }], leftOut: [], unseen: [] };
  return {
    kind: flag === 'plan' ? 'plan' : 'change',
    range: `the ${flag} ${path ? 'in' : 'on'} ${subject}`,
    subject,
    base: null,
    tree: null,
    ...scoped,
    widened: scoped.sections,
    applied: false,
    settings: {},
    hasMoved: async () => !readOnce && (await read().catch(() => undefined)) !== text,
  };
}

async function fromGit(
  repository: Repository,
  request: ChangeRequest,
  { config, scratch, pins, keep, task }: Collecting,
): Promise<Change> {
  const cwd = repository.root;
  const source = sourceOf(repository, request, scratch, keep);
  const located = (pins ?? task)?.located ?? (await source.locate());
  const { unreadable = [], ...place } = located;
  const { base, tree } = located;
  const hasMoved = async () => (await source.currentTree(located).catch(() => undefined)) !== tree;
  const isLeftBehind = pins !== undefined && (await hasMoved());
  if (isLeftBehind)
    warn(
      'review-outdated',
      `${source.name} has changed since this job was submitted, and the review covers it as it was then`,
    );
  await fetchChangedFiles(repository, scratch, located, (path) => GUIDES.test(path));
  const file = await readBaseSettings(base, tree, withScratchObjects(repository, scratch));
  const settings = { ...file, review: { exclude: config.review?.exclude, ...file.review } };
  const comparison = await openSubmodules(repository, await compare(repository, scratch, base, tree));
  if (source.isWorkingTree) await refuseUnignoredDependencies(comparison.files, cwd);
  const scoped = await scopeTrees(comparison, request, settings);

  const locked = unreadable.map((path) => {
    const stats = lstatSync(join(cwd, path), { throwIfNoEntry: false });
    return { path, why: 'unreadable' as const, content: `${stats?.size} ${stats?.ctimeMs}` };
  });

  const isAtHand = async () =>
    source.isWorkingTree
      ? !isLeftBehind
      : isCheckedOut(repository, scratch, tree, request.staged && !isLeftBehind);
  // No reviewer reads anything in a dry run, or while a job is submitted.
  const needsCheckout = !request.dryRun && !keep && !(await isAtHand());
  const options = withScratchObjects(repository, scratch);
  return {
    kind: 'change',
    ...place,
    ...scoped,
    widened: await widenSections(scoped.sections, comparison),
    located,
    root: needsCheckout
      ? await checkOutTree(repository, scratch, tree, config, request.staged ? scoped.sections : undefined)
      : cwd,
    repository,
    applied: true,
    settings,
    leftOut: [...scoped.leftOut, ...locked],
    unseen: [...scoped.unseen, ...locked],
    git: options,
    comparison,
    async scopedSince(from) {
      const since = await openSubmodules(repository, await compare(repository, scratch, from, tree));
      return widenSections((await scopeTrees(since, request, settings)).sections, since);
    },
    hasMoved: async () => !isLeftBehind && hasMoved(),
    readFromTree: (path) => tryGit(['cat-file', 'blob', `${tree}:${path}`], options),
  };
}
