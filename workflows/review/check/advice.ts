import { git } from '../../../base/git/git.ts';
import { shellQuote } from '../../../base/os/shell.ts';
import { DEFAULT_PARTS } from '../change/limits.ts';
import { scratchObjects } from '../change/scratch-git.ts';
import type { Checking } from './judge.ts';

/** These figures err towards more parts. A limit that is too high costs nothing, and one that is too low is a dead end. */
const PART_BYTES = 30_000;
const BYTES_PER_LINE = 30;
const BYTES_PER_FILE = 500;

/** The command line that reviews `tree` from `base`. `scope` holds the flags that name those two. */
export async function reviewCommand(scope: string[], base: string, tree: string, checking: Checking) {
  const parts = Math.ceil((await estimateBytes(base, tree, checking)) / PART_BYTES);
  const flags = [
    ...scope,
    ...(checking.cwd === undefined ? [] : ['--cwd', checking.repository.root]),
    ...(parts > DEFAULT_PARTS ? ['--max-parts', String(parts)] : []),
  ];
  return ['agy-dispatch', 'review', ...flags].map(shellQuote).join(' ');
}

/** Counts both versions of each changed file in full. */
async function estimateBytes(base: string, tree: string, { repository, scratch }: Checking) {
  const options = { cwd: repository.root, env: scratchObjects(repository, scratch) };
  const listing = await git(['diff-tree', '-r', '--raw', '--numstat', base, tree], options);
  const blobs = [...listing.matchAll(/^:\d+ \d+ (\w+) (\w+)/gm)].flatMap((match) => match.slice(1));
  const lines = [...listing.matchAll(/^(\d+)\t(\d+)/gm)].flatMap((match) => match.slice(1));
  const input = blobs.join('\n');
  const sizes = await git(['cat-file', '--batch-check=%(objectsize)'], { ...options, input });
  const sum = (numbers: string[]) => numbers.reduce((total, number) => total + Number(number), 0);
  return (
    sum(sizes.match(/^\d+$/gm) ?? []) + sum(lines) * BYTES_PER_LINE + (blobs.length / 2) * BYTES_PER_FILE
  );
}
