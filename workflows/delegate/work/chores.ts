import { existsSync, lstatSync, mkdirSync } from 'node:fs';
import { tryOr } from '../../../base/errors.ts';
import { git, joinNul } from '../../../base/git/git.ts';
import { renameExactly } from '../../../base/os/disk.ts';
import { rmSync } from '../../../base/os/files.ts';
import { dirname, foldCase, join } from '../../../base/os/path.ts';
import { type Entry, type Envelope, readClaims, type Violation } from '../check/claims.ts';
import { isExecutable, noteModes, setExecutable } from '../clone/modes.ts';
import { filesOf } from '../clone/worktree.ts';
import type { Run } from '../run.ts';
import { type Guard, openGuard } from './guard.ts';

type Rename = Entry & { from: string };

/** Carries out the renames and modes that a report asks for, which a worker without a shell cannot. It returns those that it refused. */
export async function doChores(run: Run, report: Pick<Envelope, 'files_changed'>): Promise<Violation[]> {
  const { worktree, ledger } = run;
  const { entries } = readClaims(report, worktree.root);
  // A report may cover the whole task, so a file that has gone already is not moved again.
  const renames = entries.filter((entry): entry is Rename => entry.from !== undefined);
  const now = await filesOf(worktree.repository, ledger.tree);
  // A strict schema makes a model give `executable` for every file, so `false` counts only where it can mean nothing else.
  const modes = entries.filter(({ path, change, executable }) =>
    executable
      ? change !== 'deleted'
      : executable === false && change === 'modified' && now.get(path)?.id === worktree.tracked.get(path)?.id,
  );
  if (renames.length + modes.length === 0) return [];

  const guard = await openGuard(run);
  const refused = renameAll(run, renames, entries, guard, await readFilters(run, renames));
  for (const { path, executable } of modes) {
    if (refused.some((violation) => violation.path === path)) continue;
    const file = join(worktree.root, path);
    const stats = tryOr(() => lstatSync(file), undefined);
    if (!stats || isExecutable(worktree, path) === executable) continue;
    const why = guard(path) ?? (stats.isFile() ? undefined : 'not a file');
    if (why) refused.push({ path, problem: `keeps its mode, since it is ${why}` });
    else setExecutable(worktree, path, executable === true);
  }
  const paths = [...renames, ...modes].flatMap(({ path, from }) => [path, from ?? []].flat());
  return [...refused, ...(await ledger.afterWorker(paths.map((path) => join(worktree.root, path))))];
}

/** The filter that Git stores each file through, if it has one that may encrypt. */
async function readFilters({ worktree }: Run, renames: Rename[]): Promise<Map<string, string>> {
  const input = joinNul(renames.flatMap(({ path, from }) => [path, from]));
  const listing = await git(['check-attr', '-z', '--stdin', 'filter'], { ...worktree.options, input });
  const rows = [...listing.matchAll(/([^\0]+)\0filter\0([^\0]*)\0?/g)];
  return new Map(
    rows.flatMap(([, path = '', name = '']) =>
      /^(unspecified|unset|lfs)$/.test(name) ? [] : [[path, name]],
    ),
  );
}

function renameAll(
  { worktree, ledger }: Run,
  renames: Rename[],
  entries: Entry[],
  guard: Guard,
  filters: Map<string, string>,
): Violation[] {
  const inClone = (path: string) => join(worktree.root, path);
  const refused: Violation[] = [];
  const isFree = ({ path, from }: Rename) =>
    // Where case is ignored, a file stands in the way of its own new spelling.
    !existsSync(inClone(path)) || (!ledger.has(path) && foldCase(path) === foldCase(from));

  function move({ path, from }: Rename): void {
    const runs = isExecutable(worktree, from);
    renameExactly(inClone(from), inClone(path));
    noteModes(worktree.root, [
      [path, runs],
      [from, false],
    ]);
  }

  function rename(entry: Rename): string | undefined {
    const { path, from } = entry;
    const [source, target] = [guard(from), guard(path)];
    if (source) return `${from} is ${source}`;
    if (target) return `it is ${target}`;
    if (!ledger.has(from)) return `${from} is not a file; list each file of a folder`;
    if (filters.has(from) && filters.get(from) !== filters.get(path))
      return `Git would store it without the filter of ${from}, which may encrypt it`;
    if (isFree(entry)) {
      mkdirSync(dirname(inClone(path)), { recursive: true });
      move(entry);
    } else if (!ledger.has(path)) return 'it exists already';
    // The old name is in use again, so this rename is one of an earlier round.
    else if (entries.some((other) => other.path === from && other.change !== 'deleted')) return undefined;
    // The file was moved before, and the worker has written it anew at its old path.
    else if (ledger.changes.get(path) === 'created' && ledger.reported.has(path) && ledger.reported.has(from))
      move(entry);
    // The worker has written the new file itself.
    else if (ledger.changes.get(path) === 'created') rmSync(inClone(from));
    else return 'it exists already';
    ledger.excuse(from, path);
    return undefined;
  }

  const waiting = renames.filter(({ from }) => existsSync(inClone(from)) || ledger.has(from));
  while (waiting.length > 0) {
    // One rename may make room for another.
    const [entry] = waiting.splice(Math.max(0, waiting.findIndex(isFree)), 1) as [Rename];
    const why = tryOr(() => rename(entry), 'no file can be made there');
    if (why) refused.push({ path: entry.path, problem: `was not made by a rename, since ${why}` });
  }
  return refused;
}
