import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { splitNul } from '../../wrapper/git.ts';
import { isInside, realPath } from '../../wrapper/paths.ts';
import type { Worktree } from './worktree.ts';

/** A mark for each thing, which changes when the thing does. */
type Marks = Map<string, string>;

export interface Survey {
  /** Every file and link of the worktree, ignored ones too. */
  files: Marks;
  /** What nobody in the worktree may touch: Git's settings and hooks, and whatever its links lead to outside. */
  guarded: Marks;
}

/** Settings that a user's everyday Git commands change meanwhile, and that run nothing in ours. */
const EVERYDAY_SETTING = /^(branch|remote)\./;

/** Looks at the worktree without letting Git read any file in it. */
export async function survey(worktree: Worktree): Promise<Survey> {
  const { root, gitDir, commonDir } = worktree;
  const [files, guarded]: [Marks, Marks] = [new Map(), new Map()];
  for (const [path, isLink] of walk(root, '')) {
    const full = join(root, path);
    (path.toLowerCase().split('/').includes('.git') ? guarded : files).set(path, markOf(full));
    const target = isLink ? realPath(full) : root;
    if (!isInside(target, root) && !target.startsWith('/dev/'))
      guarded.set(`${path} -> ${target}`, markOf(target));
  }
  const own = [...walk(join(commonDir, 'hooks'), '')].map(([name]) => join(commonDir, 'hooks', name));
  for (const path of [
    ...own,
    join(commonDir, 'info/attributes'),
    join(commonDir, 'info/exclude'),
    join(gitDir, 'commondir'),
    join(gitDir, 'HEAD'),
  ])
    guarded.set(path, markOf(path));
  const settings = splitNul(await worktree.run(['config', '--list', '-z']).catch(() => 'unreadable\0'));
  guarded.set(
    join(commonDir, 'config'),
    settings.filter((entry) => !EVERYDAY_SETTING.test(entry)).join('\0'),
  );
  return { files, guarded };
}

/** Links are listed, never followed. */
function* walk(root: string, folder: string): Generator<[path: string, isLink: boolean]> {
  if (!existsSync(join(root, folder))) return;
  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    if (entry.isDirectory()) yield* walk(root, `${folder}${entry.name}/`);
    else yield [folder + entry.name, entry.isSymbolicLink()];
  }
}

/** The change time is in it because no program can set that back. */
function markOf(path: string): string {
  try {
    const { mode, size, ino, mtimeNs, ctimeNs } = lstatSync(path, { bigint: true });
    return `${mode} ${size} ${ino} ${mtimeNs} ${ctimeNs}`;
  } catch {
    return 'absent';
  }
}
