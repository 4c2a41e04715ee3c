import { tryGit } from '../../../base/git/git.ts';
import { isBinary } from '../../../base/git/patch.ts';
import { type ChangedFile, type Comparison, isHuge, readSections } from '../change/compare.ts';
import { MOST_PARTS } from '../options.ts';
import { keysInLargeFile } from './large-file.ts';
import type { AddedKey } from './mask.ts';
import { screen } from './screen.ts';

/** Diffs are read for about this much of the files at a time. */
const BATCH_BYTES = 32 << 20;
/** A file over this size may be text although its diff says that it is binary. */
const DECODED_BYTES = 1 << 20;

/** The keys that these files of a change add, however large or many they are. `root` is the working tree. */
export async function keysInFiles(files: ChangedFile[], comparison: Comparison, root: string) {
  const { tree, options } = comparison;
  const large: ChangedFile[] = [];
  const batches: ChangedFile[][] = [];
  let room = 0;
  for (const file of files) {
    if (await isHuge(file, comparison)) large.push(file);
    else {
      if (room <= 0) {
        batches.push([]);
        room = BATCH_BYTES;
      }
      batches.at(-1)?.push(file);
      room -= file.bytes;
    }
  }
  const found: AddedKey[][] = [];
  const readFromTree = (path: string) => tryGit(['cat-file', 'blob', `${tree}:${path}`], options);
  for (const batch of batches) {
    const sections = await readSections(batch, comparison, MOST_PARTS);
    found.push((await screen({ kind: 'change', sections, readFromTree })).keys);
    const binary = new Set(sections.filter(isBinary).map(({ path }) => path));
    large.push(...batch.filter(({ path, bytes }) => binary.has(path) && bytes > DECODED_BYTES));
  }
  for (const file of large) found.push(await keysInLargeFile(file, root, options));
  return found.flat();
}
