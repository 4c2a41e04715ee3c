import { findNamed } from '../../base/boundary/view/protected.ts';
import { type View, viewOf } from '../../base/boundary/view.ts';
import { UsageError } from '../../base/errors.ts';
import { isOnShare } from '../../base/os/drives.ts';
import { moveInto } from '../../base/os/files.ts';
import { dirname, join, relative } from '../../base/os/path.ts';
import { isInside } from '../../base/os/paths.ts';
import { makeFolder } from '../../base/store/files.ts';
import { makeKeptFolder } from '../../base/store/kept.ts';
import { bookkeep, warn } from '../../base/warnings.ts';
import type { Halt } from '../../classifier/evidence.ts';
import type { Call } from '../vendors/vendor.ts';

export async function viewOfCall(call: Call): Promise<View> {
  const { cwd, ownCwd, copyOf, readFolders, config, profile, trustWorkspace } = call;
  const shared = [cwd, ...(readFolders ?? [])].find(isOnShare);
  if (shared)
    throw new UsageError(
      `${shared} is on a network share, where a vendor's rules are not known to hold`,
      'Work in a copy on a local drive.',
    );
  return viewOf({ cwd, ownCwd, copyOf, readFolders, trustWorkspace, writes: profile === 'edit' }, config);
}

/** The files that our map and our searches may draw on. Settings that cannot be read leave none. */
export async function sendableFiles(files: string[], { vendor, cwd }: Call): Promise<string[]> {
  return vendor.withoutDenied?.(files, cwd).catch(() => []) ?? files;
}

/**
 * No rule can name a protected folder that is not there yet, and no step shows what a command wrote, so the disk is
 * checked. Whatever is new there is moved out of the workspace.
 */
export async function findPlanted(call: Call): Promise<Halt | undefined> {
  const { view, profile, ownCwd, trustWorkspace, cwd } = call;
  // A workflow checks its own folder itself.
  if (!view || profile !== 'edit' || ownCwd || trustWorkspace) return undefined;
  const now = await viewOfCall(call).catch(() => view);
  const known = new Set(findNamed(cwd, view));
  // What was hidden is the user's own, and a host may write its settings at the top while the call runs.
  const made = [...new Set(findNamed(cwd, now))].filter(
    (path) =>
      !known.has(path) &&
      view.holds(path) &&
      (!view.protectedPaths.includes(path) || now.links.includes(path)),
  );
  const outermost = made.filter((path) => !made.some((other) => other !== path && isInside(path, other)));
  if (outermost.length > 0) await moveOut(outermost, cwd);
  const planted = outermost[0] ?? now.protectedPaths.find((path) => !view.protectedPaths.includes(path));
  return planted ? { cause: 'forbidden-write', detail: plainName(cwd, planted) } : undefined;
}

/** The model chose the name and a leader will read it, so it is passed on only if it is plain. */
const plainName = (cwd: string, path: string) => /^[\w./-]{1,120}$/.exec(relative(cwd, path))?.[0];

/** An editor or a host would run what is in these, as soon as somebody opened the folder above. */
async function moveOut(paths: string[], cwd: string): Promise<void> {
  let folder: string | undefined;
  for (const path of paths) {
    const name = plainName(cwd, path) ?? 'a protected path';
    await bookkeep(`move ${name} out of the workspace`, () => {
      folder ??= makeKeptFolder();
      moveInto(path, makeFolder(dirname(join(folder, relative(cwd, path)))));
      warn(
        'moved-out',
        `${name} appeared during the call, and a host or an editor would run code from it, so it is now under ${folder}`,
      );
    });
  }
}
