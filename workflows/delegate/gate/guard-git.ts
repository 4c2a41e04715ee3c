import { existsSync, lstatSync, mkdirSync, rmdirSync } from 'node:fs';
import { tryOr } from '../../../base/errors.ts';
import { git, splitNul } from '../../../base/git/git.ts';
import { renameSync } from '../../../base/os/files.ts';
import { dirname, join, relative, resolve } from '../../../base/os/path.ts';
import { ancestors, expandHome, isInside, linksOn, realPath } from '../../../base/os/paths.ts';
import { randomHex } from '../../../base/store/files.ts';
import type { Violation } from '../check/claims.ts';

/**
 * Git runs what its hooks, its included settings and a submodule's `.git` name. A verifier cannot write those that are
 * `readOnly`, but it can put a new one in such a place. `release` renames each of those, before any Git finds it.
 */
export async function guardGit(checkout: string) {
  const root = realPath(checkout);
  const [{ hooks, settings }, submodules] = await Promise.all([obeyedByGit(root), gitPlaces(root)]);
  const isOwn = (path: string) => isInside(realPath(path), root);
  // A sandbox can protect only what exists.
  const missing = hooks
    .filter(isOwn)
    .flatMap(ancestors)
    .filter((folder) => !existsSync(folder));
  for (const folder of missing) tryOr(() => mkdirSync(folder, { recursive: true }), undefined);

  const obeyed = [...hooks, ...settings].filter((path) => isOwn(path) || isInside(path, root));
  const places = [...new Set([...submodules, ...obeyed])].filter(
    (path) => !isInside(path, join(root, '.git')),
  );
  const inodeOf = (path: string) =>
    existsSync(path) ? `${lstatSync(path, { bigint: true }).ino} ${realPath(path)}` : undefined;
  const before = places.map(inodeOf);
  function setAside(path: string): Violation {
    // A link may lead to another repository of the user's, which is not ours to rename.
    const made = linksOn(path)[0]?.[0] ?? path;
    const aside = `${made}.${randomHex()}`;
    if (existsSync(made)) renameSync(made, aside);
    return {
      path: relative(root, path),
      problem: `was made by a verifier, and is set aside as ${relative(root, aside)}`,
    };
  }
  return {
    readOnly: obeyed.filter(isOwn).map((path) => realPath(path)),
    release(): Violation[] {
      const violations = places
        .filter((path, index) => ![undefined, before[index]].includes(inodeOf(path)))
        .map(setAside);
      for (const folder of missing)
        if (realPath(folder) === folder) tryOr(() => rmdirSync(folder), undefined);
      return violations;
    },
  };
}

/** A project may keep its hooks, as Husky does, or an included settings file outside `.git`. Neither need exist. */
async function obeyedByGit(root: string) {
  const listing = await git(['config', '--list', '--show-origin', '-z'], { cwd: root });
  const hooks: string[] = [];
  const settings: string[] = [];
  for (const [, origin = '', key = '', value] of listing.matchAll(/([^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g)) {
    const file = origin.startsWith('file:') ? resolve(root, origin.slice('file:'.length)) : undefined;
    if (file) settings.push(file);
    if (value && key === 'core.hookspath') hooks.push(resolve(root, expandHome(value)));
    if (value && /^include(?:if\..*)?\.path$/.test(key))
      settings.push(resolve(file ? dirname(file) : root, expandHome(value)));
  }
  return { hooks, settings: [...new Set(settings)] };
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
