import { homedir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { findRepository } from '../../../base/git/repository.ts';
import { ancestors, findRepositoryRoot, isFolder, isInside, realPath } from '../../../base/os/paths.ts';
import type { Call } from '../vendor.ts';

export interface Project {
  /** The folders in which the user may have started the vendor: the cwd, and those above it in its repository. */
  starts: string[];
  /** Each folder that may hold a project's settings, with the folder that its rules describe in this run. */
  sources: { folder: string; base: string }[];
  /** Where a path of the user's checkout lies in this copy or linked worktree. Any other path stays as it is. */
  inWorktree(path: string, quote?: (folder: string) => string): string;
}

/** Our copies and linked worktrees lack untracked settings, so those of the checkouts that they come from count too. */
export async function locateProject({ cwd, copyOf }: Pick<Call, 'cwd' | 'copyOf'>): Promise<Project> {
  const root = findRepositoryRoot(cwd) ?? cwd;
  const origins = [copyOf ?? root, await mainCheckout(copyOf ?? root)].flatMap((origin) =>
    origin && origin !== root ? [origin] : [],
  );
  const home = realPath(homedir());
  const starts = ancestors(cwd).filter((folder) => isInside(folder, root));
  const own = [cwd, ...origins.map(dirname)].flatMap(ancestors).filter((folder) => !isInside(home, folder));
  const twins = origins.flatMap((origin) =>
    starts.map((base) => ({ folder: join(origin, relative(root, base)), base })),
  );
  return {
    starts,
    sources: [...[...new Set(own)].map((folder) => ({ folder, base: folder })), ...twins],
    inWorktree(path, quote = String) {
      const origin = origins.find((folder) => isInside(path, folder));
      return origin && !isInside(path, root) ? quote(root) + path.slice(origin.length) : path;
    },
  };
}

async function mainCheckout(root: string): Promise<string | undefined> {
  if (isFolder(join(root, '.git'))) return undefined;
  // A worktree whose repository is gone has no main checkout.
  const repository = await findRepository(root).catch(() => undefined);
  return repository && basename(repository.commonDir) === '.git' ? dirname(repository.commonDir) : undefined;
}
