import { chmodSync, lstatSync, mkdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { tryOr } from '../../../base/errors.ts';
import { differing } from '../../../base/git/diff.ts';
import { resolveTree } from '../../../base/git/repository.ts';
import { rmSync } from '../../../base/os/files.ts';
import { dirname, join } from '../../../base/os/path.ts';
import { realPath } from '../../../base/os/paths.ts';
import { bookkeep } from '../../../base/warnings.ts';
import type { Violation } from '../check/claims.ts';
import { runCommand } from '../check/commands.ts';
import { type Checking, setUpClone } from '../check/verify.ts';
import { renewGitFolder } from '../clone/clone.ts';
import { removeClone } from '../clone/spare.ts';
import { survey } from '../clone/survey.ts';
import { filesOf, type Worktree } from '../clone/worktree.ts';
import type { Check } from '../result.ts';
import type { Run } from '../run.ts';
import { openGuard } from './guard.ts';

// The user's commands run in clones of their own. What they change there is copied to the worker's, if it passes the guard.

/** What a command left at each path. A file that it removed has no content, and a link or a pipe has no bytes. */
type Edits = Map<string, { bytes?: Buffer; link?: string; isExecutable: boolean } | undefined>;

export interface Tidying {
  violations: Violation[];
  /** The result of the tidier, or of the set-up before it, if that failed. */
  failure?: Check;
}

/**
 * Runs `--tidy` on the worker's edits. The set-up runs on the base, since it may need a lockfile that only the tidier mends.
 * `wanted` are files that the worker reports without having changed them, so that they are tidied in any case.
 */
export async function tidy(run: Run, wanted: string[]): Promise<Tidying> {
  const { plan, checking, worktree, ledger } = run;
  const command = checking?.request.tidy;
  if (!checking || !command) return { violations: [] };
  // Only a tidied tree is ever proven.
  const isTidy =
    ledger.tree === ledger.tidied ||
    (await resolveTree(plan.repository.root, ledger.tree)) === run.stored.task.proven;
  if (isTidy && wanted.length === 0) return { violations: [] };
  const { base, branch, repository } = plan;
  const { tree } = ledger;
  return inCloneOfBase(checking, 'to set up the tidier', async (clone, failure) => {
    if (failure) return { violations: [], failure };
    const tidyTree = async (from: string, to: string, stage: string) => {
      await clone.switchTo(from, to);
      await renewGitFolder(clone, branch);
      const before = survey(clone.root).files;
      const check = await runCommand(command, 'setup', { ...checking, cwd: clone.root, stage });
      const moved = differing(before, survey(clone.root).files);
      return { check, moved, created: new Set(moved.filter((path) => !before.has(path))) };
    };

    const { check, moved, created } = await tidyTree(base, tree, "to tidy the worker's edits");
    if (!check.passed) return { violations: [], failure: check };
    const [tracked, ignored] = await Promise.all([filesOf(repository, tree), clone.ignored([...created])]);
    const isKept = (path: string) => tracked.has(path) || (created.has(path) && !ignored.has(path));
    const edits = newEdits(run, clone, moved.filter(isKept));
    const own = new Set([...(await worktree.changesTo(tree)).keys(), ...wanted]);
    const others = [...edits.keys()].filter((path) => !own.has(path));
    if (others.length > 0) {
      for (const path of others.filter((path) => created.has(path))) rmSync(join(clone.root, path));
      await tidyTree(tree, base, 'on the base, to see what it changes anyway');
      // A file that it makes on the base too is one that the project does not commit, such as a cache.
      for (const [path, left] of readEdits(clone, others))
        if (created.has(path) ? left : isDeepStrictEqual(left, edits.get(path))) edits.delete(path);
    }
    const violations = await adopt(run, edits, '--tidy');
    if (violations.length === 0) ledger.tidied = ledger.tree;
    return { violations };
  });
}

/** Takes into the change the tracked files, such as a lockfile, that the set-up has just rewritten in a clone of it. */
export async function adoptRewrites(run: Run, clone: Worktree): Promise<Violation[]> {
  const { checking, ledger } = run;
  // A set-up that rewrites a file each time would never come to an end.
  if (!checking || ledger.tree === ledger.rewritten) return [];
  const paths = await clone.modified();
  if (paths.length === 0) return [];
  const edits = newEdits(run, clone, paths);
  const onBase = await inCloneOfBase(checking, 'on the base, to see what it changes anyway', async (other) =>
    readEdits(other, paths),
  );
  for (const [path, left] of onBase) if (isDeepStrictEqual(left, edits.get(path))) edits.delete(path);
  const violations = await adopt(run, edits, '--setup');
  if (violations.length === 0) ledger.rewritten = ledger.tree;
  return violations;
}

async function inCloneOfBase<T>(
  checking: Checking,
  stage: string,
  use: (clone: Worktree, failure?: Check) => Promise<T>,
): Promise<T> {
  const { worktree, failure } = await setUpClone(checking, checking.base, stage);
  const remove = () => bookkeep('remove a clone', () => removeClone(worktree.root));
  return use(worktree, failure).finally(remove);
}

/** Reads files without following a link. */
function readEdits({ root }: Worktree, paths: string[]): Edits {
  function read(file: string) {
    const stats = realPath(dirname(file)) === dirname(file) && tryOr(() => lstatSync(file), undefined);
    if (!stats || stats.isDirectory()) return undefined;
    if (stats.isFile()) return { bytes: readFileSync(file), isExecutable: Boolean(stats.mode & 0o100) };
    return { link: stats.isSymbolicLink() ? readlinkSync(file) : '', isExecutable: false };
  }
  return new Map(paths.map((path) => [path, read(join(root, path))]));
}

/** A formatter may write a file again just as it was. A set-up may have left a new file in the worker's clone too. */
function newEdits({ worktree, start, ledger }: Run, clone: Worktree, paths: string[]): Edits {
  const now = readEdits(worktree, paths);
  const isLeftover = (path: string) =>
    start.files.has(path) && !worktree.tracked.has(path) && !ledger.reported.has(path);
  return new Map(
    [...readEdits(clone, paths)].filter(
      ([path, left]) => isLeftover(path) || !isDeepStrictEqual(left, now.get(path)),
    ),
  );
}

/** Writes all of a command's edits in the worker's clone, or none. */
async function adopt(run: Run, edits: Edits, option: string): Promise<Violation[]> {
  if (edits.size === 0) return [];
  const { worktree, ledger, stored } = run;
  const guard = await openGuard(run);
  const refused = [...edits].flatMap(([path, left]) => {
    const why = guard(path) ?? (left && !left.bytes ? 'now a link or a special file' : undefined);
    return why ? [{ path, problem: `was changed by ${option}, but is ${why}` }] : [];
  });
  if (refused.length > 0) return refused;

  // The record goes first, so that after a kill these are not taken for changes that the worker hid.
  ledger.excuse(...edits.keys());
  stored.note({ reported: [...ledger.reported] });
  for (const [path, left] of edits) if (!left) rmSync(join(worktree.root, path), { force: true });
  for (const [path, left] of edits) {
    if (!left?.bytes) continue;
    const file = join(worktree.root, path);
    mkdirSync(dirname(file), { recursive: true });
    // The old file may be read-only, or share its content with another name.
    rmSync(file, { force: true });
    writeFileSync(file, left.bytes);
    chmodSync(file, left.isExecutable ? 0o755 : 0o644);
  }
  return ledger.afterWorker();
}
