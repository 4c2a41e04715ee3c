import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from '../os/path.ts';
import { type GitOptions, git } from './git.ts';
import type { Repository } from './repository.ts';

interface Plain {
  /** An object's id, whose length decides the repository's hash. */
  id?: string;
  /** The object folders that it may read besides its own. */
  borrows?: string[];
  /** Whether a tree's .gitattributes may convert line ends and encodings. By default no byte of a file changes. */
  converts?: boolean;
}

/**
 * Makes a repository of our own in the empty folder `gitDir`. Nobody's settings apply in it, so it runs no filter or
 * driver. The function that it returns gives the options under which a folder is its working tree.
 */
export async function openScratchRepository(
  gitDir: string,
  { id, borrows = [], converts }: Plain = {},
): Promise<(workTree: string) => GitOptions> {
  // Git for Windows knows this name for an empty file too, and fails on the one that Node gives it there.
  const env = {
    HOME: gitDir,
    XDG_CONFIG_HOME: gitDir,
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
  };
  const format = id?.length === 64 ? ['--object-format=sha256'] : [];
  await git(['init', '--quiet', '--bare', '--template=', ...format, '.'], { cwd: gitDir, env });
  mkdirSync(join(gitDir, 'info'), { recursive: true });
  if (!converts)
    writeFileSync(join(gitDir, 'info/attributes'), '* -filter -text -ident !working-tree-encoding\n');
  if (borrows.length > 0)
    writeFileSync(
      join(gitDir, 'objects/info/alternates'),
      borrows.map((path) => `${quote(path)}\n`).join(''),
    );
  return (cwd) => ({ cwd, env: { ...env, GIT_DIR: gitDir, GIT_WORK_TREE: cwd } });
}

/** The options under which the user's repository is only read, since new objects go to a folder in `scratch`. */
export function withScratchObjects({ root, commonDir }: Repository, scratch: string): GitOptions {
  const objects = join(scratch, 'objects');
  mkdirSync(objects, { recursive: true });
  const borrowed = quote(join(commonDir, 'objects'));
  return { cwd: root, env: { GIT_OBJECT_DIRECTORY: objects, GIT_ALTERNATE_OBJECT_DIRECTORIES: borrowed } };
}

/** The same options with an empty index of their own in `scratch`. */
export function withNewIndex(options: GitOptions, scratch: string): GitOptions {
  return {
    ...options,
    env: { ...options.env, GIT_INDEX_FILE: join(scratch, `index-${crypto.randomUUID()}`) },
    // Git would otherwise write a part of the index into the repository, and skip names that only Windows forbids.
    settings: [
      ...(options.settings ?? []),
      ...['splitIndex', 'sparseCheckout', 'protectNTFS', 'safecrlf'].map((key) => `core.${key}=false`),
    ],
  };
}

/** Without quotes, a colon or a line break would separate two folders. */
const quote = (path: string) => JSON.stringify(path);
