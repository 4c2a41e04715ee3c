import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { forSystem, type Raw, toRaw, toText } from '../../../base/boundary/view/listing.ts';
import { tryGit } from '../../../base/git/git.ts';
import { isPossibleName } from '../../../base/os/disk.ts';
import { basename, join } from '../../../base/os/path.ts';
import { createCodeTest } from '../../../wrapper/stream/admission.ts';
import type { Violation } from '../check/claims.ts';
import type { Worktree } from './worktree.ts';

/** Maps each file to a mark, which changes whenever that file does. */
type Marks = Map<string, string>;

export interface Survey {
  /** Every file and link of a clone, ignored ones too, but nothing of Git's. */
  files: Marks;
  /** The Git files of repositories inside the clone. The clone's own are nobody's concern, since we never read them. */
  guarded: Marks;
}

/** The worktree as the worker first found it. `broughtIn` are the ignored files that the set-up left, such as `.env`. */
export interface Start extends Survey {
  broughtIn: Set<string>;
}

/** Looks at a clone without letting Git read any file in it. The files in `skipped` are left out. */
export function survey(root: string, skipped?: Map<string, unknown>): Survey {
  const found: Survey = { files: new Map(), guarded: new Map() };
  /** Links are listed, never followed. */
  function walk(folder: Raw, prefix: string, isGuarded: boolean): void {
    if (!existsSync(forSystem(folder))) return;
    for (const entry of readdirSync(forSystem(folder), { withFileTypes: true, encoding: 'latin1' })) {
      const [path, file] = [prefix + toText(entry.name), `${folder}/${entry.name}`];
      if (path === '.git') continue;
      const isGits = isGuarded || /^\.git$/i.test(entry.name);
      const marks = isGits ? found.guarded : found.files;
      if (entry.isDirectory()) walk(file, `${path}/`, isGits);
      // Two names that are not UTF-8 may decode to the same key, so marks are appended and never replaced.
      else if (!skipped?.has(path)) marks.set(path, (marks.get(path) ?? '') + markOf(file));
    }
  }
  walk(toRaw(root), '', false);
  return found;
}

/** The mark includes the change time, because no program can set that back. */
function markOf(file: Raw): string {
  const stats = lstatSync(forSystem(file), { bigint: true, throwIfNoEntry: false });
  return stats
    ? [stats.mode, stats.size, stats.ino, stats.mtimeNs, `${stats.ctimeNs}\0`].join(' ')
    : 'absent\0';
}

/** Git stores only files and links, and would hang on a pipe. */
export function isStorable(file: string): boolean {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return Boolean(stats?.isFile() || stats?.isSymbolicLink());
}

export const IMPOSSIBLE = 'a name that no plain file can have on this system';

export const RUNS_CODE =
  'was changed, but a host or an editor runs code from it, so it needs --trust-workspace';

/** Returns the paths whose changes our commit could not hold. */
export function findUncommittable({ submodules }: Worktree, paths: Iterable<string>): Violation[] {
  return [...paths].flatMap((path) => {
    if (submodules.some((folder) => path.startsWith(`${folder}/`)))
      return [{ path, problem: 'was changed, but belongs to a submodule' }];
    if (!isPossibleName(path)) return [{ path, problem: `was changed, but is ${IMPOSSIBLE}` }];
    return path.includes('\uFFFD') ? [{ path, problem: 'was changed, but its name is not UTF-8' }] : [];
  });
}

/** Returns the paths from which a host, a vendor or an editor runs code. A command can write one unseen by the stream. */
export function findCodeSources({ root }: Worktree, paths: string[]): Violation[] {
  const runsCode = createCodeTest(root);
  return paths.filter((path) => runsCode(join(root, path))).map((path) => ({ path, problem: RUNS_CODE }));
}

/** Returns the .gitattributes files that name a Git filter which the base does not. */
export async function findNewFilters(worktree: Worktree, files: string[]): Promise<Violation[]> {
  const violations: Violation[] = [];
  const filters = (text: string) => text.split('\n').filter((line) => /\sfilter=/.test(line));
  for (const path of files.filter((name) => basename(name).toLowerCase() === '.gitattributes')) {
    const before = filters(
      (await tryGit(['cat-file', 'blob', `${worktree.base}:${path}`], worktree.options)) ?? '',
    );
    const now = filters(readFileSync(join(worktree.root, path), 'utf8'));
    if (now.some((line) => !before.includes(line))) violations.push({ path, problem: 'adds a Git filter' });
  }
  return violations;
}

export const TAMPERED = 'was changed, and belongs to Git or lies outside the worktree';
export const tampering = (paths: string[]): Violation[] => paths.map((path) => ({ path, problem: TAMPERED }));
