import { createHash } from 'node:crypto';
import { createReadStream, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { hasCode } from '../../../base/errors.ts';
import { type ChangeKind, type Changes, parseRaw } from '../../../base/git/diff.ts';
import { withoutFilters } from '../../../base/git/filters.ts';
import { splitNul, toName, toPath } from '../../../base/git/git.ts';
import type { HonestGit } from './honest-index.ts';

/** What differs from the base, ignored files included. A `name` keeps its bytes, since it need not be UTF-8. */
export type WorkingState = { name: string; kind: ChangeKind; isTracked: boolean }[];

const BYTES = 'latin1';

/** The last flag overrules any setting that would ignore more of a submodule than its untracked files. */
const DIFF = ['diff', '--raw', '--no-renames', '--no-ext-diff', '-z', '--ignore-submodules=untracked'];

export async function readWorkingState(cwd: string, base: string, run: HonestGit): Promise<WorkingState> {
  const [tracked, untracked] = await Promise.all([
    withoutFilters(cwd).then((env) => run([...DIFF, base, '--'], env)),
    run(['ls-files', '--others', '-z']),
  ]);
  return [
    ...parseRaw(tracked).map(({ kind, before, after }) => ({
      name: (after ?? before)?.name ?? '',
      kind,
      isTracked: true,
    })),
    ...splitNul(untracked.toString(BYTES)).map((name) => ({
      name,
      kind: 'created' as const,
      isTracked: false,
    })),
  ];
}

export const changesOf = (state: WorkingState): Changes =>
  new Map(state.map(({ name, kind }) => [toPath(name), kind]));

/** A digest of the type, mode and content of each changed path. Git vouches for all the others. */
export async function digestChanges(root: string, state: WorkingState): Promise<Map<string, string>> {
  const digests = new Map<string, string>();
  for (const { name, kind, isTracked } of state) {
    const digest = `${isTracked ? kind : 'untracked'} ${await digestOf(`${toName(root)}/${name}`)}`;
    // Two names that are not UTF-8 may decode to the same path, so digests are appended and never replaced.
    digests.set(toPath(name), (digests.get(toPath(name)) ?? '') + digest);
  }
  return digests;
}

async function digestOf(path: string): Promise<string> {
  const file = Buffer.from(path, BYTES);
  const stats = lstatOrNothing(file);
  const hash = createHash('sha256').update(`${stats?.mode} `);
  if (stats?.isSymbolicLink()) hash.update(readlinkSync(file, BYTES));
  if (stats?.isFile()) for await (const chunk of createReadStream(file)) hash.update(chunk);
  // A submodule, or a repository within this one.
  const inside = stats?.isDirectory() ? readdirSync(file, BYTES).filter((name) => name !== '.git') : [];
  for (const name of inside.sort()) hash.update(`${name}\0${await digestOf(`${path}/${name}`)}`);
  return hash.digest('hex');
}

/** A deleted file's folder may since have become a file. Anything else that cannot be read is an error. */
function lstatOrNothing(file: Buffer) {
  try {
    return lstatSync(file);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}
