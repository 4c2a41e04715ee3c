import { createHash } from 'node:crypto';
import { createReadStream, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { hasCode } from '../../base/errors.ts';
import { parseChanges } from '../../base/git/diff.ts';
import { splitNul } from '../../base/git/git.ts';
import type { WorkingState } from './working-state.ts';

/** Paths here are held one character to a byte, so that a name in any encoding finds its file. */
const BYTES = 'latin1';
const bytesOf = (path: string) => Buffer.from(path, BYTES);

/** A digest of the type, mode and content of each changed path. Git vouches for all the others. */
export async function snapshot(
  root: string,
  { tracked, untracked }: WorkingState,
): Promise<Map<string, string>> {
  const changes = [
    ...parseChanges(tracked.toString(BYTES)),
    ...splitNul(untracked.toString(BYTES)).map((path) => [path, 'untracked'] as const),
  ];
  const folder = Buffer.from(root).toString(BYTES);
  const digests = new Map<string, string>();
  for (const [path, kind] of changes) {
    const name = bytesOf(path).toString();
    digests.set(name, `${digests.get(name) ?? ''}${kind} ${await digestOf(`${folder}/${path}`)}`);
  }
  return digests;
}

async function digestOf(path: string): Promise<string> {
  const file = bytesOf(path);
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
