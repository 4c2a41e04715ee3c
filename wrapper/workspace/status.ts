import { existingCredentials, KEY_FOLDER } from '../../base/boundary/credentials.ts';
import { NeverSend } from '../../base/config/never-send.ts';
import { withoutFilters } from '../../base/git/filters.ts';
import { type GitOptions, gitBytes, splitNul } from '../../base/git/git.ts';
import { join, pathKey, relative } from '../../base/os/path.ts';
import { isInside } from '../../base/os/paths.ts';
import { hasSecretName } from '../../base/secrets/file-names.ts';
import type { Call } from '../vendors/vendor.ts';
import { holdsKey, shown } from './files.ts';
import { sendableFiles } from './view.ts';

export const STATUS_LEGEND = 'as `git status --short` marks them, without those that you may not read';

/** Under these options, Git runs no filter, and a partial clone fetches nothing. */
export async function readOnlyGit(cwd: string): Promise<GitOptions> {
  return { cwd, env: { ...(await withoutFilters(cwd)), GIT_ALLOW_PROTOCOL: 'none' } };
}

interface Change {
  marks: string;
  path: string;
}

/** A submodule's own files are not looked at, because its settings may name other filters. */
export async function readStatus(
  cwd: string,
  root: string,
  paths: string[],
  timeoutMs: number,
): Promise<Change[]> {
  const flags = ['--porcelain', '-z', '--untracked-files=all', '--no-renames', '--ignore-submodules=dirty'];
  const options = { ...(await readOnlyGit(cwd)), timeoutMs };
  const rows = splitNul(await gitBytes(['status', ...flags, '--', ...paths], options));
  return rows.map((row) => ({ marks: row.slice(0, 2), path: join(root, row.slice(3)) }));
}

export async function showStatus(changes: Change[], call: Call, root: string): Promise<string[]> {
  const paths = changes.map(({ path }) => path);
  const named = await nameable(paths, call, root);
  return changes
    .filter(({ path }) => named.has(path))
    .map(({ marks, path }) => `${marks} ${shown(relative(call.cwd, path))}`);
}

/** Those of these paths, which need not exist, whose names a model may be told. */
export function nameable(paths: string[], call: Call, root: string): Promise<Set<string>> {
  const inView = paths.filter((path) => isInside(path, call.cwd) && call.view?.holds(path));
  return withoutPrivate(inView, call, root);
}

/** Leaves out each path of the repository at which a file would be private, whether or not one is there now. */
export async function withoutPrivate(paths: string[], call: Call, root: string): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const isNeverSent = new NeverSend(call.config).testWithin(root);
  const closed = existingCredentials().filter((place) => isInside(place, root));
  const isPrivate = (path: string) =>
    hasSecretName(path) ||
    KEY_FOLDER.test(path) ||
    holdsKey(relative(root, path)) ||
    isNeverSent?.(path) ||
    closed.some((place) => isInside(pathKey(path), pathKey(place)));
  const open = paths.filter((path) => !isPrivate(path));
  return new Set(await sendableFiles(open, call));
}
