import { appendFileSync, copyFileSync, existsSync, readFileSync } from 'node:fs';
import { tryOr } from '../../../base/errors.ts';
import { git, toName, tryGit } from '../../../base/git/git.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { updateIndex } from '../../../base/git/tree.ts';
import { removeFolder } from '../../../base/os/folders.ts';
import { join } from '../../../base/os/path.ts';
import { realPath } from '../../../base/os/paths.ts';
import { makeFolder, statePath, writePrivate } from '../../../base/store/files.ts';
import { fillClone } from './spare.ts';
import { askOnce, indexOf, openWorktree, type Worktree } from './worktree.ts';

const OUR_IDENTITY = ['user.name=agy-dispatch', 'user.email=agy-dispatch@localhost'];

/** The folder of the clones in which a task's commands run, and of their private homes. */
export const clonesPath = (id: string): string => realPath(statePath('clones', id));

/** Makes a clone at `root` that has `commit` checked out on `branch`. It shares nothing with the repository but its objects, which it only reads. */
export async function makeClone(
  root: string,
  repository: Repository,
  commit: string,
  branch: string,
): Promise<Worktree> {
  const worktree = await openWorktree(makeFolder(root), repository, commit);
  const { conversion } = await inheritedFrom(repository);
  await fillClone(worktree, [...conversion, ...worktree.attributes, ...(worktree.options.settings ?? [])]);
  await renewGitFolder(worktree, branch);
  return worktree;
}

/**
 * Gives a clone a new `.git`, at its base and with our index. A command may have put a hook or a filter in the old
 * one, which the next `git status` of a vendor or of the user would run outside any sandbox.
 */
export async function renewGitFolder(worktree: Worktree, branch: string): Promise<void> {
  const { root, repository, base, submodules } = worktree;
  const { commonDir } = repository;
  for (const folder of [root, ...submodules.map((path) => join(root, path))])
    if (realPath(folder) === folder) removeFolder(join(folder, '.git'));

  const objectFormat = base.length === 40 ? 'sha1' : 'sha256';
  const [{ refs, origin, lineEnds }] = await Promise.all([
    inheritedFrom(repository),
    git(['init', '--quiet', '--template=', `--object-format=${objectFormat}`, `--initial-branch=${branch}`], {
      cwd: root,
      env: { GIT_DEFAULT_REF_FORMAT: 'files' },
    }),
  ]);
  const inGit = (name: string) => join(root, '.git', name);
  writePrivate(inGit('objects/info/alternates'), `${join(commonDir, 'objects')}\n`);
  writePrivate(inGit('packed-refs'), `${base} refs/heads/${branch}\n${refs && `${refs}\n`}`);
  const quoted = origin.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n');
  appendFileSync(
    inGit('config'),
    `[remote "origin"]\n\turl = "${quoted}"\n[core]\n\tlongpaths = true\n${lineEnds}\n`,
  );
  makeFolder(inGit('hooks'));
  copyFileSync(indexOf(root), inGit('index'));
  if (existsSync(join(commonDir, 'shallow'))) copyFileSync(join(commonDir, 'shallow'), inGit('shallow'));
  // The clone's Git has none of the user's filters or keys, and would take every filtered file for a changed one.
  const inClone = { ...worktree.options, env: { ...worktree.options.env, GIT_INDEX_FILE: inGit('index') } };
  await updateIndex(
    ['--assume-unchanged', '-z', '--stdin'],
    (await worktree.filtered()).map(toName),
    inClone,
  );
}

const inheritedFrom = (repository: Repository) =>
  askOnce(repository, 'inherited', () => readInherited(repository));

/** Builds take their version from the tags, and submodules may name their address relative to origin. */
async function readInherited({ root: cwd, commonDir }: Repository) {
  const [refs, origin, settings = ''] = await Promise.all([
    git(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/remotes', 'refs/tags'], { cwd }),
    tryGit(['config', 'remote.origin.url'], { cwd }),
    tryGit(['config', '--get-regexp', '^core\\.(autocrlf|eol|symlinks|attributesfile)$'], { cwd }),
  ]);
  const lineEnds = [...settings.matchAll(/^core\.(autocrlf|eol|symlinks) (\w+)$/gm)].map(
    ([, key, value]) => `\t${key} = ${value}`,
  );
  return {
    refs,
    origin: origin?.replace(/(?<=^https?:\/\/)[^/]*@/, '') ?? cwd,
    lineEnds: lineEnds.join('\n'),
    conversion: [settings, tryOr(() => readFileSync(join(commonDir, 'info/attributes'), 'utf8'), '')],
  };
}

/** Makes a commit that no branch points to yet. It is by the user, or by us if Git does not know who they are. */
export async function commitTree(
  repository: Repository,
  tree: string,
  parents: string[],
  message: string,
): Promise<string> {
  const cwd = repository.root;
  const knows = (role: string) => tryGit(['var', role], { cwd, settings: ['user.useConfigOnly=true'] });
  const settings = await askOnce(repository, 'identity', async () =>
    (await knows('GIT_AUTHOR_IDENT')) && (await knows('GIT_COMMITTER_IDENT')) ? [] : OUR_IDENTITY,
  );
  const lineage = parents.flatMap((parent) => ['-p', parent]);
  return git(['commit-tree', '--no-gpg-sign', ...lineage, `${tree}^{tree}`], {
    cwd,
    settings,
    input: message,
  });
}
