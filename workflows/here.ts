import { findRepositoryRoot } from '../base/os/paths.ts';

/** Returns the root of the repository that holds `folder`, or the folder itself outside Git. Expects a real path. */
export const repositoryAt = (folder: string): string => findRepositoryRoot(folder) ?? folder;
