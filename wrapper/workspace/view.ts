import { refuseWideWorkspace, type View, viewOf } from '../../base/boundary/view.ts';
import type { Call } from '../vendors/vendor.ts';

export async function viewOfCall(call: Call): Promise<View> {
  const { cwd, ownCwd, copyOf, readFolders, config, profile, trustWorkspace } = call;
  // Any other workspace was checked with the request.
  if (profile === 'permissive') refuseWideWorkspace(cwd);
  return viewOf({ cwd, ownCwd, copyOf, readFolders, trustWorkspace, writes: profile === 'edit' }, config);
}

/** The files that our map and our searches may draw on. Settings that cannot be read leave none. */
export async function sendableFiles(files: string[], { vendor, cwd }: Call): Promise<string[]> {
  return vendor.withoutDenied?.(files, cwd).catch(() => []) ?? files;
}
