import { relative } from 'node:path';
import { isInside } from '../../base/os/paths.ts';
import type { Call } from '../vendors/vendor.ts';
import { sendableFiles, viewOfCall } from '../workspace/view.ts';
import { searchedFolders } from './request.ts';

export interface SearchedFile {
  path: string;
  /** Relative to the workspace if it lies there, and otherwise absolute. */
  name: string;
}

/** The files of the view that a call may search. Their order is fixed, so that pages of hits do not overlap. */
export async function listSearched(call: Call): Promise<SearchedFile[]> {
  const { cwd, view, profile } = call;
  if (!view) return [];
  // A worker may have added files. One that was hidden stays so, whatever the worker did to .gitignore.
  const now = profile === 'edit' ? await viewOfCall(call).catch(() => view) : view;
  const visible = now === view ? view.files : now.files.filter((path) => view.holds(path));
  const paths = await sendableFiles(visible, call);
  const found = searchedFolders(call).flatMap((folder) =>
    paths.filter((path) => isInside(path, folder)).sort(),
  );
  return [...new Set(found)].map((path) => ({
    path,
    name: isInside(path, cwd) ? relative(cwd, path) : path,
  }));
}
