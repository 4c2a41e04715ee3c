import { accessSync, constants, existsSync, lstatSync, readdirSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { existingCredentials, KEY_FOLDER } from '../boundary/credentials.ts';
import { tryOr, UsageError } from '../errors.ts';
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
  /** The paths of the repositories and submodules inside, which may hold work of their own. */
  repositories: string[];
  /** Whether Git has been told to overlook one of `files`. */
  hasSkipped?: boolean;
}

const MAX_BYTES = 1 << 30;
/** An ignored file or folder that is larger than this is taken for a program's output. */
const MAX_IGNORED = { bytes: 8 << 20, files: 200 };
const GENERATED =
  /^(?:node_modules|\.?venv|__pycache__|target|dist|build|coverage|\.(?:next|nuxt|gradle|tox|terraform|DS_Store)|\.\w*cache)$|\.(?:py[co]|o|class|tsbuildinfo)$/;
/** How many fields stand before the name in each kind of line of `git status --porcelain=v2`. */
const FIELDS: Record<string, number> = { 1: 8, u: 10, '?': 1, '!': 1 };

const placeOf = (root: string, name: string) =>
  Buffer.concat([Buffer.from(`${root}/`), Buffer.from(name, 'latin1')]);
const statOf = (root: string, name: string) => tryOr(() => lstatSync(placeOf(root, name)), undefined);
const isSecret = (name: string) => hasSecretName(name) || isSignIn(`/${name}`) || KEY_FOLDER.test(`/${name}`);

/** A text that changes whenever the file does. */
export function stampOf(root: string, name: string): string {
  const stats = statOf(root, name);
  return [stats?.ino, stats?.size, stats?.ctimeMs].join();
}

/** Lists the work under `folder` that is in no commit. Returns undefined if the repository ignores the whole folder. */
export async function findWork(folder: string, options: GitOptions): Promise<Work | undefined> {
  const root = options.cwd;
  const list = (...args: string[]) =>
    listNames(['--literal-pathspecs', ...args, '-z', '--', relative(root, folder) || '.'], options);
  const everything = ['--untracked-files=all', '--ignored=matching', '--ignore-submodules=none'];
  const [status, skipped] = await Promise.all([
    list('status', '--porcelain=v2', '--no-renames', ...everything),
    list('ls-files', '-v', '--stage').then((index) => findOverlookedEdits(index, options)),
  ]);
  const work: Work = { files: [...skipped], staged: [], ignored: [], repositories: [] };
  const closed = (status.length > 0 ? existingCredentials() : []).filter((place) => !isInside(folder, place));
  for (const line of status) {
    const fields = line.split(' ');
    const [kind = '', states = '', , , mode = '', , , id = ''] = fields;
    if (!FIELDS[kind]) continue;
    const name = fields.slice(FIELDS[kind]).join(' ').replace(/\/$/, '');
    const path = join(root, toPath(name));
    if (kind === '!' && line.endsWith('/') && isInside(folder, path)) return undefined;
    if (isSecret(name) || closed.some((place) => isInside(path, place))) continue;
    if (kind === '!') work.ignored.push(...handwritten(root, name));
    else if (statOf(root, name)?.isDirectory() && existsSync(join(path, '.git')))
      work.repositories.push(path);
    else if (canSave(root, name)) work.files.push(name);
    if (kind === '1' && /^[AMT][^.]$/.test(states)) work.staged.push({ mode, id, name });
  }
  checkSize(root, work.files);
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
    .filter(({ name }) => canSave(options.cwd, name) && !isSecret(name) && !/^"|\n/.test(name));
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

function checkSize(root: string, names: string[]): void {
  const files = names.map((name) => ({ name, size: statOf(root, name)?.size ?? 0 }));
  if (files.reduce((sum, { size }) => sum + size, 0) <= MAX_BYTES) return;
  const largest = files.reduce((most, file) => (file.size > most.size ? file : most));
  throw new UsageError(
    `${root} has over 1 GiB of uncommitted files, which is too much to save first; the largest is ${toPath(largest.name)}`,
    'Commit or move the large files, or list them in .gitignore if they need no saving.',
  );
}
