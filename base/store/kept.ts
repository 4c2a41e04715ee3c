import { statSync } from 'node:fs';
import { tryOr } from '../errors.ts';
import { removeFolder } from '../os/folders.ts';
import { join } from '../os/path.ts';
import { DAY_MS, listFolder, makeFolder, newId, statePath } from './files.ts';

const KEPT_MS = 30 * DAY_MS;

/** Makes a private folder for files that are taken from a workspace as they are, and removes the old ones. */
export function makeKeptFolder(): string {
  const parent = statePath('kept');
  for (const path of listFolder(parent).map((name) => join(parent, name)))
    tryOr(() => Date.now() - statSync(path).mtimeMs > KEPT_MS && removeFolder(path), false);
  return makeFolder(join(parent, newId()));
}
