import * as z from 'zod/mini';
import { UsageError } from '../errors.ts';
import type { GitOptions } from '../git/git.ts';
import { git, gitBytes } from '../git/git.ts';
import { decodeText } from '../input.ts';
import { rolesSchema } from './schema.ts';

export const REPOSITORY_FILE = '.agy-dispatch.yaml';
const MAX_BYTES = 65_536;

const texts = z.array(z.string());

/** A cloned repository is not trusted, so its file has few keys, and the code that uses each key limits its effect. */
export const repositoryFileSchema = z.partial(
  z.strictObject({
    review: z.partial(z.strictObject({ legs: texts, exclude: texts, rules: texts })),
    delegate: z.partial(
      z.strictObject({ setup: z.string(), verify: texts, tidy: z.string(), checks: texts, only: texts }),
    ),
    roles: rolesSchema,
  }),
);

export type RepositoryFile = z.infer<typeof repositoryFileSchema>;

/**
 * The settings under which a change is reviewed, which are its base's. If those are broken and the change mends them,
 * there are none, since the mending could otherwise never be reviewed.
 */
export function readBaseSettings(base: string, tree: string, options: GitOptions): Promise<RepositoryFile> {
  return readRepositoryFile(base, options).catch(async (error) => {
    if (error instanceof UsageError && (await readRepositoryFile(tree, options).catch(() => undefined)))
      return {};
    throw error;
  });
}

/** Reads the repository's own settings as a commit has them, so that a change cannot rewrite its own rules. */
export async function readRepositoryFile(commit: string, options: GitOptions): Promise<RepositoryFile> {
  const entry = await git(['ls-tree', '--full-tree', '-l', commit, '--', REPOSITORY_FILE], options);
  if (entry === '') return {};
  const [mode, , blob = '', size] = entry.split(/\s+/);
  const name = `${REPOSITORY_FILE} at ${commit.slice(0, 10)}`;
  const advice =
    'Correct the file and commit it; references/configuration.md lists the keys. A change that corrects it can be reviewed.';
  if (!mode?.startsWith('100') || Number(size) > MAX_BYTES)
    throw new UsageError(`${name} is not a plain file of at most ${MAX_BYTES} bytes`, advice);
  const text = decodeText(await gitBytes(['cat-file', 'blob', blob], options), name);
  return (await import('../yaml.ts')).parseYaml(text, name, repositoryFileSchema, advice);
}
