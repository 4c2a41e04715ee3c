import type { GitOptions } from './git.ts';
import { gitUpTo } from './git.ts';

export interface Entry {
  path: string;
  id: string;
  kind: 'file' | 'link' | 'folder';
}

/** The entries of a tree at these paths. A path that ends in a slash gives what its folder holds. */
export async function listEntries(tree: string, paths: string[], options: GitOptions): Promise<Entry[]> {
  const command = ['--literal-pathspecs', 'ls-tree', '--full-tree', '-z', tree, '--', ...paths];
  const listing = (await gitUpTo(4 << 20, command, options)).toString();
  return [...listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g)].map(([, mode = '', id = '', path = '']) => ({
    path,
    id,
    kind: mode.startsWith('100') ? 'file' : mode === '120000' ? 'link' : 'folder',
  }));
}
