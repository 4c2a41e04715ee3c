import { existsSync } from 'node:fs';
import { hasCode, UsageError } from '../errors.ts';
import { dirname, join } from '../os/path.ts';
import { findRepositoryRoot, realPath } from '../os/paths.ts';
import { git, tryGit } from './git.ts';

export interface Repository {
  root: string;
  /** This worktree's own Git folder, and the one that all worktrees share. */
  gitDir: string;
  commonDir: string;
}

export async function findRepository(cwd: string): Promise<Repository | undefined> {
  if (!findRepositoryRoot(cwd)) return undefined;
  const ask = (...flags: string[]) => git(['rev-parse', ...flags], { cwd });
  const flags = ['--show-toplevel', '--git-dir', '--git-common-dir'];
  const lines = (await ask(...flags)).split('\n');
  // If a path holds a line break, only a command for each one tells them apart.
  const paths = lines.length === flags.length ? lines : await Promise.all(flags.map((flag) => ask(flag)));
  const [root = '', gitDir = '', commonDir = ''] = paths.map((path) => realPath(path, cwd));
  return { root, gitDir, commonDir };
}

export async function requireRepository(cwd: string): Promise<Repository> {
  const repository = await findRepository(cwd);
  if (repository) return repository;
  if (isInJjWorkspace(realPath(cwd)))
    throw new UsageError(
      `${cwd} is in a jj workspace that has no Git repository of its own`,
      'Work in a workspace that is colocated with Git. For a review, you can also run `jj diff --git | agy-dispatch review --diff -`.',
    );
  throw new UsageError(`${cwd} is not in a Git repository`, 'Run it in one, or name one with --cwd.');
}

const isInJjWorkspace = (folder: string): boolean =>
  existsSync(join(folder, '.jj')) || (folder !== dirname(folder) && isInJjWorkspace(dirname(folder)));

/** Returns undefined for a name that is not a commit. Git exits 1 for that, and in another way when it is broken. */
export function resolveCommit(
  cwd: string,
  ref: string,
  env?: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  return git(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`], { cwd, env }).catch(
    (error) => {
      if (hasCode(error.cause, '1')) return undefined;
      throw error;
    },
  );
}

/** The tree of a commit, or a tree itself. It is undefined for any other name. */
export const resolveTree = (cwd: string, ref: string): Promise<string | undefined> =>
  tryGit(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{tree}`], { cwd });

/** The full name of the branch that is checked out, or `HEAD` if there is none. */
export const currentBranch = async (cwd: string): Promise<string> =>
  (await tryGit(['symbolic-ref', '--quiet', 'HEAD'], { cwd })) ?? 'HEAD';

/** The id of the empty tree, in a repository whose ids are as long as `id`. */
export const emptyTreeLike = (id: string): string =>
  id.length === 64
    ? '6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321'
    : '4b825dc642cb6eb9a060e54bf8d69288fbee4904';
