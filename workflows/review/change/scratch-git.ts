import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UsageError } from '../../../base/errors.ts';
import { type GitOptions, git, joinNul, listNames, toPath } from '../../../base/git/git.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { randomHex } from '../../../base/store/files.ts';

/** A file in a tree. `name` holds one character for each byte, since a name need not be UTF-8. */
export interface Entry {
  mode: string;
  id: string;
  name: string;
}

/** A file over this size is only ever hashed. It is never stored, compared or checked out. */
export const MAX_READ_BYTES = 32 << 20;

/** Git variables under which new objects go to a scratch folder, so that the user's repository is only read. */
export function scratchObjects({ commonDir }: Repository, scratch: string): NodeJS.ProcessEnv {
  mkdirSync(join(scratch, 'objects'), { recursive: true });
  // The path is quoted, since a colon would otherwise separate two folders.
  return {
    GIT_OBJECT_DIRECTORY: join(scratch, 'objects'),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(resolve(commonDir, 'objects')),
  };
}

/** An empty repository with a new index, in which Git converts no file. Its ids are as long as `id`. */
export async function plainRepository(scratch: string, id: string): Promise<GitOptions> {
  const format = id.length === 40 ? 'sha1' : 'sha256';
  const gitDir = join(scratch, `${format}.git`);
  if (!existsSync(gitDir)) {
    await git(['init', '--bare', '--template=', `--object-format=${format}`, gitDir], { cwd: scratch });
    mkdirSync(join(gitDir, 'info'), { recursive: true });
    writeFileSync(join(gitDir, 'info/attributes'), '* -filter -text -ident !working-tree-encoding\n');
  }
  return withNewIndexOld({ cwd: scratch, env: { GIT_DIR: gitDir, GIT_WORK_TREE: scratch } }, scratch);
}

export function withNewIndexOld({ cwd, env }: GitOptions, scratch: string): GitOptions {
  return { cwd, env: { ...env, GIT_INDEX_FILE: join(scratch, `index-${randomHex()}`) } };
}

/** Without these settings, Git would write part of an index into the repository, and skip names that only Windows forbids. */
export const OWN_INDEX = ['splitIndex', 'sparseCheckout', 'protectNTFS', 'ignoreCase'].flatMap((name) => [
  '-c',
  `core.${name}=false`,
]);

export async function fillIndexOld(entries: Entry[], options: GitOptions): Promise<void> {
  const input = Buffer.from(joinNul(entries.map(({ mode, id, name }) => `${mode} ${id}\t${name}`)), 'latin1');
  await git([...OWN_INDEX, 'update-index', '-z', '--index-info'], { ...options, input });
}

/** Makes a tree of just these entries. `options` must name a new index. */
export async function treeOf(entries: Entry[], options: GitOptions): Promise<string> {
  await fillIndexOld(entries, options);
  const held = new Set(await listNames(['ls-files', '-z'], options));
  const lost = entries.find(({ name }) => !held.has(name));
  if (lost)
    throw new UsageError(
      `the change holds ${toPath(lost.name)}, a path that Git refuses to check out`,
      'Take that path out of the change.',
    );
  return git([...OWN_INDEX, 'write-tree'], options);
}

/** The size of each entry's content. It is infinite for a file that was hashed and not stored. */
export async function sizesOfOld(entries: Entry[], options: GitOptions): Promise<(entry?: Entry) => number> {
  const ids = [...new Set(entries.filter(({ mode }) => mode !== '160000').map(({ id }) => id))];
  const input = ids.map((id) => `${id}\n`).join('');
  const lines = (await git(['cat-file', '--batch-check=%(objectsize)'], { ...options, input })).split('\n');
  const sizes = new Map(
    ids.map((id, index) => [id, /^\d+$/.test(lines[index] ?? '') ? Number(lines[index]) : Infinity]),
  );
  return (entry) => sizes.get(entry?.id ?? '') ?? 0;
}
