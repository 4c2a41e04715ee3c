import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { explain, MachineError, tryOr, UsageError } from '../errors.ts';
import { renameSync, rmSync } from '../os/files.ts';
import { withScratch } from '../os/folders.ts';
import { basename, dirname, join } from '../os/path.ts';
import { isFolder, realPath } from '../os/paths.ts';
import { shellQuote } from '../os/shell.ts';
import { DAY_MS, makeFolder, statePath } from '../store/files.ts';
import { plural, sha256 } from '../text.ts';
import { bookkeep } from '../warnings.ts';
import { withoutFilters } from './filters.ts';
import { type GitOptions, git, toPath, tryGit } from './git.ts';
import type { Repository } from './repository.ts';
import { saveCopies } from './save-copies.ts';
import { findWork, stampOf, type Work } from './save-list.ts';
import { openScratchRepository, withNewIndex } from './scratch.ts';
import { snapshotFiles } from './snapshot.ts';
import { editTree } from './tree.ts';

export interface Saved {
  ref: string;
  /** Says where the work is, and gives the command that brings it back. */
  advice: string;
}

export interface SavedFiles extends Saved {
  /** The same advice, for only those saved files that have changed since. It is empty if none has. */
  adviceOnChanged(): string;
}

interface Saving {
  /** Also copies secret files and large ignored ones, for a run that has no boundary. Call `adviceOnChanged` after it. */
  everything?: boolean;
  /** Runs no Git filter, since a model has written these files. Where one is set, they go to our own repository. */
  unfiltered?: boolean;
}

const SAVES = 'refs/agy-dispatch/saved';
/** A save expires after this many days, unless it is among the newest few. */
const KEPT = { days: 90, newest: 10 };
const MOST_NAMED = 10;
const SETTINGS = ['core.bigFileThreshold=8m', 'core.compression=1', 'core.filesRefLockTimeout=5000'];

/**
 * Saves the files under `folder`, or that one file, if they are in no commit. A save holds only those files, never a
 * secret one, and its parent holds what was staged differently. Ignored files, and those of a folder that is no repository, go to a
 * repository of our own, from which no push can publish them. It throws if the work cannot be saved.
 */
export async function saveUncommitted(
  folder: string,
  label: string,
  saving: Saving = {},
): Promise<SavedFiles | undefined> {
  const saves: SavedFiles[] = [];
  await saveAll(realPath(folder), label, saving, saves).catch((cause) => {
    for (const save of saves) save.adviceOnChanged();
    if (cause instanceof UsageError) throw cause;
    const { message, advice } = explain(cause);
    throw new MachineError(`cannot save the uncommitted work in ${folder} first: ${message}`, advice, {
      cause,
    });
  });
  const gather = (say: (save: SavedFiles) => string) => saves.map(say).filter(Boolean).join(' ');
  return (
    saves[0] && {
      ref: saves[0].ref,
      advice: gather((save) => save.advice),
      adviceOnChanged: () => gather((save) => save.adviceOnChanged()),
    }
  );
}

/** Saves a whole tree, and with it the commits of `parents`. Their objects must be in `repository` already. */
export async function saveTree(
  { root }: Pick<Repository, 'root'>,
  tree: string,
  parents: string[],
  label: string,
): Promise<Saved | undefined> {
  const options = { cwd: root };
  const [only] = parents;
  if (only && parents.length === 1 && (await git(['rev-parse', `${only}^{tree}`], options)) === tree) {
    const loose = await git(['rev-list', '-1', only, '--not', '--branches', '--tags', '--remotes'], options);
    if (loose === '') return undefined;
  }
  const ref = await keep(tree, parents, label, options);
  const copy = join(dirname(root), `${basename(root)}-saved-${basename(ref)}`);
  const command = spell(['git', '-C', root, 'worktree', 'add', '--detach', copy, ref]);
  return { ref, advice: `The work is saved as ${ref}, and ${command} puts it in a new folder.` };
}

async function saveAll(path: string, label: string, saving: Saving, saves: SavedFiles[]): Promise<void> {
  const { everything, unfiltered } = saving;
  const folder = isFolder(path) ? path : dirname(path);
  const root = await tryGit(['rev-parse', '--show-toplevel'], { cwd: folder });
  const env = unfiltered ? await withoutFilters(folder) : undefined;
  const inRepository = root === undefined ? undefined : await findWork(path, { cwd: root, env }, everything);
  const cwd = (inRepository && root) ?? folder;
  const work = inRepository ?? (await findWork(path, await ownRepository(folder), everything));
  if (!work) return;
  // Without its filter, a file that the repository keeps encrypted would be stored there in the clear.
  const staysHome =
    inRepository && !Object.keys(env ?? {}).some((name) => name.startsWith('GIT_CONFIG_KEY_'));
  const apart = staysHome ? work.ignored : [...work.files, ...work.ignored];
  const made = [
    inRepository && (await saveFiles(staysHome ? work : { ...work, files: [] }, label, { cwd })),
    apart.length > 0 && (await saveFiles({ files: apart, staged: [] }, label, await ownRepository(cwd))),
    work.others.length > 0 && (await saveCopies(cwd, work.others)),
  ];
  saves.push(...made.filter((save) => typeof save === 'object'));
  // A broken `.git` leads Git back to this repository.
  for (const nested of work.repositories) if (nested !== path) await saveAll(nested, label, saving, saves);
}

async function saveFiles(
  { files, staged, hasSkipped }: Pick<Work, 'files' | 'staged' | 'hasSkipped'>,
  label: string,
  options: GitOptions,
): Promise<SavedFiles | undefined> {
  if (files.length + staged.length === 0) return undefined;
  const { cwd, env } = options;
  const stamps = files.map((name) => stampOf(cwd, name));
  const [tree, stagedTree] = await withScratch(async (makeScratch) => {
    const scratch = makeScratch();
    const newIndex = () => withNewIndex({ ...options, settings: SETTINGS }, scratch);
    return [
      await snapshotFiles(undefined, { present: files }, newIndex()),
      staged.length > 0 && (await editTree(undefined, staged, newIndex())),
    ] as const;
  });
  // Its date is fixed, so that the same work gives the same commit.
  const parents = stagedTree ? [await commit(stagedTree, [], 'What was staged', 0, options)] : [];
  const ref = await keep(tree, parents, label, options);

  const restore = (source: string, paths: string[]) =>
    spell([
      ...['git', '-C', cwd, ...(env?.GIT_DIR ? ['--git-dir', env.GIT_DIR, '--work-tree', '.'] : [])],
      ...['restore', '--overlay', ...(hasSkipped ? ['--ignore-skip-worktree-bits'] : [])],
      ...['--source', source, '--', ...paths],
    ]);
  const ofStaged = stagedTree ? ` For what was staged, run ${restore(`${ref}^`, ['.'])}.` : '';
  const ofFiles = files.length > 0 ? ` To put it back, run ${restore(ref, ['.'])}.` : '';
  return {
    ref,
    advice: `Uncommitted work is saved as ${ref}.${ofFiles}${ofStaged}`,
    adviceOnChanged() {
      const changed = files.filter((name, index) => stampOf(cwd, name) !== stamps[index]).map(toPath);
      if (changed.length === 0) return '';
      const canName = changed.length <= MOST_NAMED && !changed.some((path) => /[\p{C}`\ufffd]/u.test(path));
      const paths = changed.map((path) => (/^:|[*?[\\]/.test(path) ? `:(literal)${path}` : path));
      return `This changed ${plural(changed.length, 'file')} that held uncommitted work. That work was saved first; to put it back, run ${restore(ref, canName ? paths : ['.'])}.`;
    },
  };
}

const spell = (words: string[]) => `\`${words.map(shellQuote).join(' ')}\``;

function commit(tree: string, parents: string[], message: string, time: number, { cwd, env }: GitOptions) {
  const identity = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'agy-dispatch'],
    [`GIT_${role}_EMAIL`, 'agy-dispatch@localhost'],
    [`GIT_${role}_DATE`, `@${Math.floor(time / 1000)} +0000`],
  ]);
  const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
  return git(args, { cwd, env: { ...env, ...Object.fromEntries(identity) }, input: `${message}\n` });
}

/** A ref is named after what it holds, so saving the same work again only renews its date. */
async function keep(tree: string, parents: string[], label: string, options: GitOptions): Promise<string> {
  const ref = `${SAVES}/${sha256([tree, ...parents].join()).slice(0, 12)}`;
  const saved = await commit(tree, parents, label, Date.now(), options);
  await git(['update-ref', ref, saved], { ...options, settings: SETTINGS });
  await bookkeep('remove old saves', () => expire(options));
  return ref;
}

async function expire(options: GitOptions): Promise<void> {
  const format = '--format=%(committerdate:unix) %(refname) %(objectname)';
  const saves = (await git(['for-each-ref', '--sort=-committerdate', format, SAVES], options)).split('\n');
  const input = saves
    .slice(KEPT.newest)
    .filter((line) => Number.parseInt(line, 10) * 1000 < Date.now() - KEPT.days * DAY_MS)
    .map((line) => `${line.replace(/^\d+/, 'delete')}\n`)
    .join('');
  if (input === '') return;
  await git(['update-ref', '--stdin'], { ...options, input });
  // Git collects the garbage of the user's repository by itself, but nothing ever runs in ours.
  if (options.env?.GIT_DIR) await git(['gc', '--quiet'], options);
}

/** Git options under which `folder` is the working tree of our own repository, which converts no file. */
async function ownRepository(folder: string): Promise<GitOptions> {
  const gitDir = statePath('saved.git');
  if (!existsSync(gitDir)) {
    makeFolder(dirname(gitDir));
    const draft = mkdtempSync(`${gitDir}.`);
    await openScratchRepository(draft);
    writeFileSync(join(draft, 'info/exclude'), 'node_modules/\n.venv/\nvenv/\n__pycache__/\n');
    // Another process may have made it meanwhile.
    tryOr(() => renameSync(draft, gitDir), undefined);
    rmSync(draft, { recursive: true, force: true });
  }
  return { cwd: folder, env: { GIT_DIR: gitDir, GIT_WORK_TREE: folder } };
}
