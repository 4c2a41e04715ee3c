import { createHash } from 'node:crypto';
import { createReadStream, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../../wrapper/errors.ts';
import { gitBytes, splitNul } from '../../wrapper/git.ts';
import { tryGit } from '../../wrapper/repository.ts';
import { type Changes, parseChanges } from './scope.ts';

/** Every difference from `base`, with untracked and ignored files as created. */
export async function listChanges(cwd: string, base: string): Promise<Changes> {
  const [changes, untracked] = await Promise.all([
    withoutOwnFilters(cwd)
      .then((env) =>
        gitBytes(['diff', '--name-status', '--no-renames', '--no-ext-diff', '-z', base, '--'], { cwd, env }),
      )
      .then(parseChanges),
    gitBytes(['ls-files', '--others', '-z'], { cwd }),
  ]);
  for (const path of splitNul(untracked)) changes.set(path, 'created');
  return changes;
}

/** `git diff` runs clean filters, and a worker could have put one in the repository's own settings. */
async function withoutOwnFilters(cwd: string): Promise<NodeJS.ProcessEnv> {
  const listing = await tryGit(
    ['config', '-z', '--show-scope', '--name-only', '--get-regexp', '^filter\\.'],
    { cwd },
  );
  const keys = splitNul(listing ?? '').filter(
    (_, index, fields) => index % 2 === 1 && /^(local|worktree)$/.test(fields[index - 1] ?? ''),
  );
  const variables = keys.flatMap((key, index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, ''],
  ]);
  return { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(keys.length) };
}

/** A digest of the type, mode and content of each changed path. Git vouches for all the others. */
export async function snapshot(root: string, changes: Changes): Promise<Map<string, string>> {
  const digests = new Map<string, string>();
  for (const [path, kind] of changes) digests.set(path, `${kind} ${await digestOf(join(root, path))}`);
  return digests;
}

async function digestOf(path: string): Promise<string> {
  const stats = lstatOrNothing(path);
  const hash = createHash('sha256').update(`${stats?.mode} `);
  if (stats?.isSymbolicLink()) hash.update(readlinkSync(path));
  if (stats?.isFile()) for await (const chunk of createReadStream(path)) hash.update(chunk);
  // A submodule, or a repository within this one.
  const inside = stats?.isDirectory() ? readdirSync(path).filter((name) => name !== '.git') : [];
  for (const name of inside.sort()) hash.update(`${name}\0${await digestOf(join(path, name))}`);
  return hash.digest('hex');
}

/** A deleted file's folder may since have become a file. Anything else that cannot be read is an error. */
function lstatOrNothing(path: string) {
  try {
    return lstatSync(path);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR') && !path.includes('\uFFFD')) return undefined;
    throw error;
  }
}

/** The keys whose values differ between two maps. */
export function differing(before: Map<string, string>, after: Map<string, string>): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter(
    (key) => before.get(key) !== after.get(key),
  );
}
