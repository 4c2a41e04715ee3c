import { lstatSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { hasCode } from '../../base/errors.ts';
import { differing } from '../../base/git/diff.ts';
import { joinNul, splitNul } from '../../base/git/git.ts';
import { isInside } from '../../base/os/paths.ts';
import { readStored } from '../../base/state/stored.ts';
import type { DelegationRecord } from './formats.ts';
import type { PlainGit } from './plain-git.ts';
import { survey } from './survey.ts';
import { startPath, startSchema } from './workplace.ts';
import type { Worktree } from './worktree.ts';

/** The base with the edits in a kept worktree. Git sees only copies of them, under the base's ignore rules and attributes. */
export async function keptTree(
  { delegation_id: id, task }: DelegationRecord,
  worktree: Worktree,
  plain: PlainGit,
  makeScratch: () => string,
): Promise<string> {
  const { root, base, repository, submodules } = worktree;
  const feed = (cwd: string, args: string[], paths: string[]) =>
    plain([...args, '-z', '--stdin'], { cwd, input: joinNul(paths) });
  const rules = makeScratch();
  await plain(['read-tree', base], { cwd: rules });
  const tracked = new Set(splitNul(await plain(['ls-files', '-z'], { cwd: rules })));

  const { files } = survey(root);
  const start = readStored(startPath(id), startSchema, `The task's edits are in ${root}.`);
  // Version 1.0.0 kept no start, so any file may have changed.
  const moved = (
    start ? differing(new Map(start.files), files) : [...new Set([...tracked, ...files.keys()])]
  ).filter((path) => !submodules.some((submodule) => isInside(path, submodule)));

  await feed(
    rules,
    ['checkout-index'],
    [...tracked].filter((path) => basename(path) === '.gitignore'),
  );
  const excludes = ['-c', `core.excludesFile=${join(repository.commonDir, 'info/exclude')}`];
  // Exit 1 means none. `./` keeps a name from being read as a pathspec's magic.
  const listing = await feed(
    rules,
    [...excludes, 'check-ignore', '--no-index'],
    moved.map((path) => `./${path}`),
  ).catch((error) => (hasCode(error.cause, '1') ? '' : Promise.reject(error)));
  const ignored = new Set(splitNul(listing).map((path) => path.slice(2)));
  const edits = moved.filter(
    (path) =>
      tracked.has(path) ||
      (!start?.brought_in.includes(path) && (!ignored.has(path) || task?.reported.includes(path))),
  );
  const isStorable = (path: string) => {
    const entry = files.has(path) ? lstatSync(join(root, path), { throwIfNoEntry: false }) : undefined;
    return entry?.isFile() || entry?.isSymbolicLink();
  };

  const copies = makeScratch();
  // The worker's attributes go in last, so that they apply to none of its other files.
  for (const areAttributes of [false, true]) {
    const paths = edits.filter((path) => (basename(path) === '.gitattributes') === areAttributes);
    const present = paths.filter(isStorable);
    // Node 24's cpSync fails on a link that leads nowhere.
    for (const path of present) await cp(join(root, path), join(copies, path), { verbatimSymlinks: true });
    await feed(
      copies,
      ['update-index', '--force-remove'],
      paths.filter((path) => !isStorable(path)),
    );
    await feed(copies, ['update-index', '--add', '--replace'], present);
  }
  return String(await plain(['write-tree'], { cwd: copies })).trim();
}
