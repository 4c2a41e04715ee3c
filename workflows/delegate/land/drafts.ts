import { readFileSync, writeFileSync } from 'node:fs';
import type { Difference } from '../../../base/git/diff.ts';
import { git, tryGit } from '../../../base/git/git.ts';
import { isPlainFile } from '../../../base/git/tree.ts';

/** Three versions of one file: the user's, and those that Git writes for it without the change and with it. */
interface Versions {
  own: string;
  old: string;
  draft: string;
}

const read = (path: string) => readFileSync(path, 'latin1');
const withLf = (text: string) => text.replaceAll('\r\n', '\n');

/**
 * A user's file can hold what no tree does: line ends that Git converts, or what a filter strips, such as a notebook's
 * output. This carries that over into the draft. It says whether the draft may now replace the file without a loss.
 */
export async function fitDraft(
  cwd: string,
  file: Difference,
  { own, old, draft }: Versions,
): Promise<boolean> {
  const [mine, stored] = [read(own), read(old)];
  if (mine === stored) return true;
  const differsInEnds = withLf(mine) === withLf(stored);
  if (!isPlainFile(file.after)) return differsInEnds;

  const plain = read(draft);
  const end = mine.split('\r\n').length > mine.split(/(?<!\r)\n/).length ? '\r\n' : '\n';
  for (const path of [old, draft]) writeFileSync(path, withLf(read(path)).replaceAll('\n', end), 'latin1');
  // Where only line ends conflict, the change wins. Exit 1 or more means a conflict.
  const merge = ['merge-file', '--quiet', ...(differsInEnds ? ['--ours'] : []), draft, old, own];
  const isMerged = (await tryGit(merge, { cwd })) !== undefined;
  // What lands must be what was verified.
  if (isMerged && (await git(['hash-object', `--path=${file.path}`, draft], { cwd })) === file.after?.id)
    return true;
  writeFileSync(draft, plain, 'latin1');
  return differsInEnds;
}
