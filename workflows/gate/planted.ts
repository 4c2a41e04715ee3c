import { existsSync, lstatSync, renameSync } from 'node:fs';
import { join, relative } from 'node:path';
import { git, splitNul } from '../../base/git/git.ts';
import { linksOn, realPath } from '../../base/os/paths.ts';
import { randomHex } from '../../base/state/files.ts';
import type { Violation } from '../claims/scope.ts';

/**
 * Git enters a submodule's folder and runs what the `.git` there names. A verifier cannot write one that exists, but it
 * can put a new one in such a folder. The returned function renames each of those, before our Git or the user's finds it.
 */
export async function watchSubmodules(checkout: string): Promise<() => Violation[]> {
  const root = realPath(checkout);
  const places = await gitPlaces(root);
  const inodeOf = (path: string) => (existsSync(path) ? lstatSync(path, { bigint: true }).ino : undefined);
  const before = places.map(inodeOf);
  return () =>
    places
      .filter((path, index) => ![undefined, before[index]].includes(inodeOf(path)))
      .map((path) => {
        const name = relative(root, path);
        // A link may lead to another repository of the user's, which is not ours to rename.
        const made = linksOn(path)[0]?.[0] ?? path;
        const aside = `${made}.${randomHex()}`;
        if (existsSync(made)) renameSync(made, aside);
        return {
          path: name,
          problem: `was made by a verifier, and is set aside as ${relative(root, aside)}`,
        };
      });
}

/** Where the `.git` of each submodule is or would be, and those of their own submodules. */
async function gitPlaces(root: string): Promise<string[]> {
  const entries = splitNul(await git(['ls-files', '--stage', '-z'], { cwd: root }));
  const folders = entries.flatMap((entry) => /^160000 [^\t]*\t(.*)/s.exec(entry)?.[1] ?? []);
  const places: string[] = [];
  for (const folder of new Set(folders)) {
    const place = join(root, folder, '.git');
    const isOpen = existsSync(place) && realPath(place) === place;
    places.push(place, ...(isOpen ? await gitPlaces(join(root, folder)).catch(() => []) : []));
  }
  return places;
}
