import { existsSync } from 'node:fs';
import { git, toName, toPath, tryGit } from '../../../../base/git/git.ts';
import { emptyTreeLike, findRepository, type Repository } from '../../../../base/git/repository.ts';
import { withNewIndex, withScratchObjects } from '../../../../base/git/scratch.ts';
import { snapshot } from '../../../../base/git/snapshot.ts';
import { type Entry, fillIndex, isSubmodule, listTree } from '../../../../base/git/tree.ts';
import { join } from '../../../../base/os/path.ts';
import { type ChangedFile, type Comparison, compare } from '../compare.ts';

/** A submodule that differs by more than this is another project's history, and no change that one review can read. */
const MOST = { files: 400, newBytes: 1 << 20 };

async function openSubmodule({ root }: Repository, path: string): Promise<Repository | undefined> {
  const folder = join(root, path);
  const inner = existsSync(join(folder, '.git')) ? await findRepository(folder) : undefined;
  return inner?.root === root ? undefined : inner;
}

/** Like `snapshot`, but a submodule with uncommitted edits is recorded by the tree of its files, and not by its commit. */
export async function snapshotWithSubmodules(
  ...[repository, scratch, taking]: Parameters<typeof snapshot>
): ReturnType<typeof snapshot> {
  const taken = await snapshot(repository, scratch, taking);
  if (!existsSync(join(repository.root, '.gitmodules'))) return taken;
  const options = taking?.keep ? { cwd: repository.root } : withScratchObjects(repository, scratch);
  const edited: Entry[] = [];
  for (const entry of (await listTree(taken.tree, options)).filter(isSubmodule)) {
    const inner = await openSubmodule(repository, entry.path);
    if (!inner) continue;
    const { tree } = await snapshotWithSubmodules(inner, scratch, { keep: taking?.keep });
    if (tree !== (await tryGit(['rev-parse', `${entry.id}^{tree}`], { cwd: inner.root })))
      edited.push({ ...entry, id: tree });
  }
  // The index of the outer repository does not show an edit in a submodule.
  const isCurrent = async () => false;
  if (edited.length === 0) return { ...taken, isCurrent };
  const indexed = withNewIndex(options, scratch);
  await git(['read-tree', taken.tree], indexed);
  await fillIndex(edited, indexed);
  return { ...taken, isCurrent, tree: await git(['write-tree', '--missing-ok'], indexed) };
}

/** Puts the files that differ in each submodule in its place. One whose commits are not at hand stays as it is. */
export async function openSubmodules(repository: Repository, comparison: Comparison): Promise<Comparison> {
  const { options } = comparison;
  const files: ChangedFile[] = [];
  const stores = [options.env?.GIT_ALTERNATE_OBJECT_DIRECTORIES];
  for (const file of comparison.files) {
    const inside = await compareInside(repository, file, options.cwd);
    if (!inside) {
      files.push(file);
      continue;
    }
    stores.push(inside.options.env?.GIT_ALTERNATE_OBJECT_DIRECTORIES);
    const move = (entry?: Entry) => entry && { ...entry, name: `${toName(file.path)}/${entry.name}` };
    for (const inner of inside.files)
      files.push({
        ...inner,
        path: `${file.path}/${inner.path}`,
        formerPath: inner.formerPath && `${file.path}/${inner.formerPath}`,
        before: move(inner.before),
        after: move(inner.after),
      });
  }
  if (stores.length === 1) return comparison;
  const env = { ...options.env, GIT_ALTERNATE_OBJECT_DIRECTORIES: stores.join(':') };
  return { ...comparison, files, options: { ...options, env }, isRewritten: true };
}

async function compareInside(repository: Repository, { before, after }: ChangedFile, scratch: string) {
  if (!after || !isSubmodule(after) || (before && !isSubmodule(before)) || before?.id === after.id)
    return undefined;
  const inner = await openSubmodule(repository, toPath(after.name));
  if (!inner) return undefined;
  const options = withScratchObjects(inner, scratch);
  const [base, tree] = await Promise.all(
    [before?.id ?? emptyTreeLike(after.id), after.id].map((id) =>
      tryGit(['rev-parse', '--verify', '--quiet', `${id}^{tree}`], options),
    ),
  );
  if (!base || !tree) return undefined;
  const inside = await openSubmodules(inner, await compare(inner, scratch, base, tree));
  const newBytes = inside.files.reduce((sum, file) => sum + (file.before ? 0 : file.bytes), 0);
  const { length } = inside.files;
  return length > 0 && length <= MOST.files && newBytes <= MOST.newBytes ? inside : undefined;
}
