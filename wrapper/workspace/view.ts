import { relative } from 'node:path';
import { type View, viewOf } from '../../base/boundary/view.ts';
import type { Halt } from '../../classifier/evidence.ts';
import type { Call } from '../vendors/vendor.ts';

export async function viewOfCall(call: Call): Promise<View> {
  const { cwd, ownCwd, copyOf, readFolders, config, profile, trustWorkspace } = call;
  return viewOf({ cwd, ownCwd, copyOf, readFolders, trustWorkspace, writes: profile === 'edit' }, config);
}

/** The files that our map and our searches may draw on. Settings that cannot be read leave none. */
export async function sendableFiles(files: string[], { vendor, cwd }: Call): Promise<string[]> {
  return vendor.withoutDenied?.(files, cwd).catch(() => []) ?? files;
}

/** No rule can name a protected folder that is not there yet, and no step shows what a command wrote, so the disk is checked. */
export async function findPlanted(call: Call): Promise<Halt | undefined> {
  const { view, profile, ownCwd, trustWorkspace, cwd } = call;
  // A workflow checks its own folder itself.
  if (!view || profile !== 'edit' || ownCwd || trustWorkspace) return undefined;
  const now = await viewOfCall(call).catch(() => view);
  const planted = now.protectedPaths.find((path) => !view.protectedPaths.includes(path));
  if (!planted) return undefined;
  // The model chose the name and a leader will read it, so it is passed on only if it is plain.
  const name = relative(cwd, planted);
  return { cause: 'forbidden-write', detail: /^[\w./-]{1,120}$/.test(name) ? name : undefined };
}
