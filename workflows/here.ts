import { findRepositoryRoot, realPath } from '../base/os/paths.ts';

/** Returns the root of the repository that holds `folder`, or the folder itself outside Git. */
export function repositoryAt(folder = '.'): string {
  const real = realPath(folder);
  return findRepositoryRoot(real) ?? real;
}
