import { accessSync, constants, existsSync, lstatSync, readdirSync } from 'node:fs';
import { existingCredentials, KEY_FOLDER } from '../boundary/credentials.ts';
import { tryOr, UsageError } from '../errors.ts';
import { basename, join, relative } from '../os/path.ts';
import { isInside } from '../os/paths.ts';
import { hasSecretName, isSignIn } from '../secrets/file-names.ts';
import { type GitOptions, git, listNames, toPath } from './git.ts';
import type { Entry } from './tree.ts';

/** A name is relative to the working tree, and has one character for each byte, since it need not be UTF-8. */
export interface Work {
  /** The names of the changed and the untracked files. */
  files: string[];
  /** Staged content that is neither committed nor on disk. */
  staged: Entry[];
  /** The names of the ignored files that a person may have written. */
  ignored: string[];
  /** With `everything`, the names of the secret files, and of the ignored ones that are too large or too many. */
  others: string[];
  /** The paths of the repositories and submodules inside, which may hold work of their own. */
  repositories: string[];
  /** Whether Git has been told to overlook one of `files`. */
  hasSkipped?: boolean;
}

const MOVE_OR_CONFINE =
  'Move them out of this folder, run in a fresh `git worktree`, or use --sandbox workspace-write, which cannot touch ignored files.';
const MAX_BYTES = 1 << 30;
const MAX_OTHERS = 20_000;
/** An ignored file or folder that is larger than this goes into no commit. */
const MAX_IGNORED = { bytes: 8 << 20, files: 200 };
const GENERATED =
  /^(?:node_modules|\.?venv|__pycache__|target|dist|build|coverage|\.(?:next|nuxt|gradle|tox|terraform|DS_Store)|\.\w*cache)$|\.(?:py[co]|o|class|tsbuildinfo)$/;
/** A build or an install makes these too. They are too plain a name to go by for a few small files. */
const BULKY =
  /^(?:out|obj|_build|deps|vendor|Pods|DerivedData|bower_components|site-packages|cmake-build-.*|\.(?:build|dart_tool|svelte-kit|turbo|angular|output|yarn|pnpm-store|parcel-cache|direnv|nox|stack-work))$|\.log$/;
/** A folder with one of these is a cache, a Python environment or a build's. */
const MARKS = ['CACHEDIR.TAG', 'pyvenv.cfg', 'conda-meta', 'CMakeCache.txt'];
/** How many fields stand before the name in each kind of line of `git status --porcelain=v2`. */
const FIELDS: Record<string, number> = { 1: 8, u: 10, '?': 1, '!': 1 };

export const placeOf = (root: string, name: string) =>
  Buffer.concat([Buffer.from(`${root}/`), Buffer.from(name, 'latin1')]);
const statOf = (root: string, name: string) => tryOr(() => lstatSync(placeOf(root, name)), undefined);
const isSecret = (name: string) => hasSecretName(name) || isSignIn(`/${name}`) || KEY_FOLDER.test(`/${name}`);

/** Whether a path lies where a build or an install writes. */
export const isRebuilt = (path: string): boolean =>
  path.split('/').some((name) => GENERATED.test(name) || BULKY.test(name));

/** A text that changes whenever the file does. */
export function stampOf(root: string, name: string): string {
  const stats = statOf(root, name);
  return [stats?.ino, stats?.size, stats?.ctimeMs].join();
}

/** Lists the work under `folder` that is in no commit. Returns undefined if the repository ignores the whole folder. */
export async function findWork(
  folder: string,
  options: GitOptions,
  everything = false,
): Promise<Work | undefined> {
  const root = options.cwd;
  const list = (...args: string[]) =>
    listNames(['--literal-pathspecs', ...args, '-z', '--', relative(root, folder) || '.'], options);
  const all = ['--untracked-files=all', '--ignored=matching', '--ignore-submodules=none'];
  const [status, skipped] = await Promise.all([
    list('status', '--porcelain=v2', '--no-renames', ...all),
    list('ls-files', '-v', '--stage').then((index) => findOverlookedEdits(index, options)),
  ]);
  const work: Work = {
    files: skipped.filter((name) => !isSecret(name)),
    staged: [],
    ignored: [],
    others: everything ? skipped.filter(isSecret) : [],
    repositories: [],
  };
  const closed = (status.length > 0 ? existingCredentials() : []).filter((place) => !isInside(folder, place));
  const isClosed = (path: string) => closed.some((place) => isInside(path, place));
  for (const line of status) {
    const fields = line.split(' ');
    const [kind = '', states = '', , , mode = '', , , id = ''] = fields;
    if (!FIELDS[kind]) continue;
    const name = fields.slice(FIELDS[kind]).join(' ').replace(/\/$/, '');
    const path = join(root, toPath(name));
    if (kind === '!' && line.endsWith('/') && isInside(folder, path)) return undefined;
    if (isClosed(path)) continue;
    const small = kind === '!' ? handwritten(root, name) : [];
    work.ignored.push(...small);
    if (kind === '!' || isSecret(name)) {
      if (everything)
        addOthers(work, root, name, (inner) => small.includes(inner) || isClosed(join(root, toPath(inner))));
      continue;
    }
    if (statOf(root, name)?.isDirectory() && existsSync(join(path, '.git'))) work.repositories.push(path);
    else if (canSave(root, name)) work.files.push(name);
    if (kind === '1' && /^[AMT][^.]$/.test(states)) work.staged.push({ mode, id, name });
  }
  checkSize(
    root,
    work.files,
    'uncommitted files',
    'Commit or move the large files, or list them in .gitignore if they need no saving.',
  );
  checkSize(root, work.others, 'ignored files', MOVE_OR_CONFINE);
  return { ...work, hasSkipped: skipped.length > 0 };
}

function canSave(root: string, name: string): boolean {
  const stats = statOf(root, name);
  if (!stats?.isFile()) return stats?.isSymbolicLink() ?? false;
  return tryOr(() => accessSync(placeOf(root, name), constants.R_OK) === undefined, false);
}

/** `git status` says nothing of a file that is marked `assume-unchanged` or `skip-worktree`. */
async function findOverlookedEdits(index: string[], options: GitOptions): Promise<string[]> {
  const marked = index
    .filter((line) => /^[hsS] 100/.test(line))
    .map((line) => ({ id: line.split(' ')[2], name: line.slice(line.indexOf('\t') + 1) }))
    .filter(({ name }) => canSave(options.cwd, name) && !isSignIn(`/${name}`) && !/^"|\n/.test(name));
  if (marked.length === 0) return [];
  const input = Buffer.from(marked.map(({ name }) => `${name}\n`).join(''), 'latin1');
  const ids = (await git(['hash-object', '--stdin-paths'], { ...options, input })).split('\n');
  return marked.filter(({ id }, at) => id !== ids[at]).map(({ name }) => name);
}

/** The files at an ignored name, unless there are more or larger ones than a person writes. */
function handwritten(root: string, start: string): string[] {
  const names = [start];
  const files: string[] = [];
  for (const name of names) {
    if (GENERATED.test(basename(name)) || isSecret(name)) continue;
    const stats = statOf(root, name);
    if (stats?.isDirectory()) {
      const inside = tryOr(() => readdirSync(placeOf(root, name), 'latin1'), []);
      if (names.length + inside.length > MAX_IGNORED.files) return [];
      if (!inside.includes('.git')) names.push(...inside.map((entry) => `${name}/${entry}`));
    } else if (canSave(root, name) && (stats?.size ?? 0) <= MAX_IGNORED.bytes) files.push(name);
  }
  return files;
}

/** Adds what lies at a secret or an ignored name, unless a build or a new sign-in can make it again. */
function addOthers(work: Work, root: string, start: string, isSettled: (name: string) => boolean): void {
  const names = [start];
  for (const name of names) {
    if (
      [GENERATED, BULKY].some((kind) => kind.test(basename(name))) ||
      isSignIn(`/${name}`) ||
      isSettled(name)
    )
      continue;
    if (canSave(root, name)) work.others.push(name);
    else if (statOf(root, name)?.isDirectory()) {
      const inside = tryOr(() => readdirSync(placeOf(root, name), 'latin1'), []);
      if (inside.includes('.git')) work.repositories.push(join(root, toPath(name)));
      else if (!MARKS.some((mark) => inside.includes(mark)))
        for (const entry of inside) names.push(`${name}/${entry}`);
    }
    if (work.others.length > MAX_OTHERS)
      throw new UsageError(
        `${root} has over ${MAX_OTHERS} ignored files, as in ${toPath(start)}, which is too many to save first`,
        MOVE_OR_CONFINE,
      );
  }
}

function checkSize(root: string, names: string[], what: string, advice: string): void {
  const files = names.map((name) => ({ name, size: statOf(root, name)?.size ?? 0 }));
  if (files.reduce((sum, { size }) => sum + size, 0) <= MAX_BYTES) return;
  const largest = files.reduce((most, file) => (file.size > most.size ? file : most));
  throw new UsageError(
    `${root} has over 1 GiB of ${what}, which is too much to save first; the largest is ${toPath(largest.name)}`,
    advice,
  );
}
