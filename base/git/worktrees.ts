import { readdirSync, readFileSync, statSync } from 'node:fs';
import { tryOr } from '../errors.ts';
import { basename, dirname, join } from '../os/path.ts';
import { realPath } from '../os/paths.ts';

/**
 * The other worktrees of the repository whose root is this folder, and those of any repository whose objects it
 * borrows, as a task's clone does. They are read from Git's files, so no process is started.
 */
export function otherCheckouts(root: string): string[] {
  const dotGit = join(root, '.git');
  if (!tryOr(() => statSync(dotGit, { throwIfNoEntry: false }), undefined)) return [];
  const gitDir = pathIn(dotGit) ?? realPath(dotGit);
  const repositories = new Set([pathIn(join(gitDir, 'commondir')) ?? gitDir]);
  for (const repository of repositories) for (const lender of lendersOf(repository)) repositories.add(lender);
  // A bare repository has no main worktree, so its own folder stands for one.
  return [...repositories]
    .flatMap((repository) => [repository, ...linkedWorktrees(repository)])
    .map((path) => (basename(path) === '.git' ? dirname(path) : path))
    .filter((folder) => folder !== root);
}

function linkedWorktrees(commonDir: string): string[] {
  const names = tryOr(() => readdirSync(join(commonDir, 'worktrees')), []);
  return names.flatMap((name) => pathIn(join(commonDir, 'worktrees', name, 'gitdir')) ?? []);
}

function lendersOf(commonDir: string): string[] {
  const objects = join(commonDir, 'objects');
  const lines = textOf(join(objects, 'info/alternates')).match(/^[^#\n].*/gm) ?? [];
  const unquoted = lines.map((line) => (line.startsWith('"') ? tryOr(() => JSON.parse(line), line) : line));
  return unquoted.map((path) => dirname(realPath(path, objects)));
}

/** The path that one of Git's pointer files holds. */
function pathIn(file: string): string | undefined {
  const text = textOf(file);
  return text ? realPath(text.replace(/^gitdir: |[\r\n]+$/g, ''), dirname(file)) : undefined;
}

const textOf = (file: string) => tryOr(() => (statSync(file).isFile() ? readFileSync(file, 'utf8') : ''), '');
