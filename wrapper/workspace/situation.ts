import { join, relative } from 'node:path';
import { existingCredentials, KEY_FOLDER } from '../../base/boundary/credentials.ts';
import { isRepository } from '../../base/boundary/view/listing.ts';
import type { View } from '../../base/boundary/view.ts';
import { NeverSend } from '../../base/config/never-send.ts';
import { withoutFilters } from '../../base/git/filters.ts';
import { type GitOptions, gitBytes, splitNul } from '../../base/git/git.ts';
import { ancestors, isInside } from '../../base/os/paths.ts';
import { fitLines } from '../../base/quote.ts';
import { hasSecretName } from '../../base/secrets/file-names.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import type { Service } from '../call/request.ts';
import { GIT_WORD, HOW_TO_ASK_GIT, MAX_ROUNDS } from '../search/request.ts';
import type { Call } from '../vendors/vendor.ts';
import { holdsKey, shown } from './files.ts';
import { sendableFiles, viewOfCall } from './view.ts';

/** A call waits no longer than this for the list of changes, and then goes without it. */
const STATUS_MS = 3000;
const MAX_CHANGES_BYTES = 2000;

export const STATUS_LEGEND = 'as `git status --short` marks them, without those that you may not read';

/** Works out what the model may read. A user's read-only question is also told where it stands, and may ask Git. */
export async function situate(given: Call): Promise<Call & { view: View }> {
  const { cwd, question, sandbox, withoutSearch } = given;
  if (!question || sandbox !== 'read-only' || withoutSearch)
    return { ...given, view: await viewOfCall(given) };
  const root = ancestors(cwd).find(isRepository);
  const reading = root && readStatus(cwd, root).catch(() => undefined);
  const view = await viewOfCall(given).finally(() => reading);
  const call = { ...given, view };
  const { folder } = question;
  const place =
    folder !== cwd && isInside(folder, cwd) && view.holds(folder)
      ? `The user's current folder is ${JSON.stringify(relative(cwd, folder))}, so "here" and the request's relative paths may start there.\n`
      : '';
  if (!root) return { ...call, situation: place };
  const changes = await reading;
  const git: Service = {
    words: [GIT_WORD],
    howTo: HOW_TO_ASK_GIT,
    turns: MAX_ROUNDS,
    answer: async (asking) => (await import('../search/git/answer.ts')).answerGit(call, root, asking),
  };
  const state = changes ? describeChanges(await showStatus(changes, call, root)) : '';
  return { ...call, situation: maskSecrets(place + state), services: [...(call.services ?? []), git] };
}

function describeChanges(lines: string[]): string {
  if (lines.length === 0) return 'No file that you may read has uncommitted changes.\n';
  const fitting = fitLines(lines, MAX_CHANGES_BYTES, '`@@git status` lists them all');
  return `These files are modified or new, ${STATUS_LEGEND}:\n${fitting.map((line) => `| ${line}\n`).join('')}`;
}

/** Under these options, Git runs no filter, and a partial clone fetches nothing. */
export async function readOnlyGit(cwd: string): Promise<GitOptions> {
  return { cwd, env: { ...(await withoutFilters(cwd)), GIT_ALLOW_PROTOCOL: 'none' } };
}

export interface Change {
  marks: string;
  path: string;
}

/** A submodule's own files are not looked at, because its settings may name other filters. */
export async function readStatus(
  cwd: string,
  root: string,
  { paths = ['.'], timeoutMs = STATUS_MS } = {},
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
    closed.some((place) => isInside(path, place));
  const open = paths.filter((path) => !isPrivate(path));
  return new Set(await sendableFiles(open, call));
}
