import { git, splitNul, toName } from '../../../base/git/git.ts';
import { pathspec } from '../../../base/git/globs.ts';
import { fillIndexOld, plainRepository } from './scratch-git.ts';

const EMPTY_BLOB = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';

/** Asks Git which of `paths` the globs match. The files need not exist, and no repository is needed. */
export async function matchGlobs(
  paths: string[],
  globs: string[] | undefined,
  scratch: string,
): Promise<Set<string>> {
  if (!globs?.length) return new Set();
  const options = await plainRepository(scratch, EMPTY_BLOB);
  await fillIndexOld(
    paths.map((path) => ({ mode: '100644', id: EMPTY_BLOB, name: toName(path) })),
    options,
  );
  return new Set(splitNul(await git(['ls-files', '-z', '--', ...globs.map(pathspec)], options)));
}
