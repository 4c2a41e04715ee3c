import { isUtf8 } from 'node:buffer';
import { writeFileSync } from 'node:fs';
import { hasCode, UsageError } from '../../../base/errors.ts';
import { readAsText } from '../../../base/git/bytes.ts';
import { DIFF_TREE, type Difference, diffTrees, readPatch } from '../../../base/git/diff.ts';
import { type GitOptions, git, gitBytes, listNames, toPath } from '../../../base/git/git.ts';
import { isBinary, type Section } from '../../../base/git/patch.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { withNewIndex, withScratchObjects } from '../../../base/git/scratch.ts';
import { MAX_STORED_BYTES } from '../../../base/git/snapshot.ts';
import { type Entry, editTree, isSubmodule, sizesOf } from '../../../base/git/tree.ts';
import { join } from '../../../base/os/path.ts';
import { DEFAULT_PARTS, MOST_PARTS } from '../options.ts';
import { isMedia } from './forms/media.ts';

export interface ChangedFile extends Difference {
  /** The size of its two sides together. */
  bytes: number;
  /** One of its sides is too large to be read at all. */
  isUnread: boolean;
}

/** Two trees, and the files in which they differ. No content has been read yet. */
export interface Comparison {
  base: string;
  tree: string;
  files: ChangedFile[];
  /** The options under which Git compares them. Their `cwd` is the scratch folder. */
  options: GitOptions;
  /** The files are no longer just those of the two trees. */
  isRewritten?: boolean;
}

/** A file before and after the change. */
export type Texts = [string, string];

/** A file is huge if its share of the diff is over this size. */
const HUGE_BYTES = 5 << 20;
/** No more than this is read of the files that need more than Git's diff. */
const CONTENT_BYTES = 128 << 20;
/** No part holds more than the first of these, and on average a part holds at least the second. */
const PART_BYTES = { most: 700_000, least: 40_000 };
/** A line's sign, address and number take this much of a part. */
const LINE_BYTES = 20;

/** Lists what differs, with renames paired. */
export async function compare(
  repository: Repository,
  scratch: string,
  base: string,
  tree: string,
): Promise<Comparison> {
  // With no work tree and no index there is no .gitattributes, by which a change could mark its own text as binary.
  const env = {
    ...withScratchObjects(repository, scratch).env,
    GIT_DIR: repository.gitDir,
    GIT_WORK_TREE: scratch,
  };
  const options = withNewIndex({ cwd: scratch, env, settings: ['core.ignoreCase=false'] }, scratch);
  const unpaired = await diffTrees(base, tree, options);
  const sides = unpaired.flatMap(({ before, after }) => [before, after]).filter((side) => side !== undefined);
  const sizeOf = await sizesOf(sides, options);
  const weigh = (file: Difference): ChangedFile => ({
    ...file,
    bytes: sizeOf(file.before) + sizeOf(file.after),
    isUnread: Math.max(sizeOf(file.before), sizeOf(file.after)) > MAX_STORED_BYTES,
  });
  const files = unpaired.map(weigh);
  const comparison = { base, tree, files, options };
  if (files.every(({ before }) => before) || files.every(({ after }) => after)) return comparison;

  const readable = files.filter(({ isUnread }) => !isUnread);
  const paired = await diffTrees(...(await treesOf(readable, comparison)), options, { renames: true });
  return { ...comparison, files: [...paired.map(weigh), ...files.filter(({ isUnread }) => isUnread)] };
}

/** A large file with a small edit is not huge. */
export async function isHuge(file: ChangedFile, comparison: Comparison): Promise<boolean> {
  if (file.bytes <= HUGE_BYTES) return false;
  if (file.isUnread || !file.before || !file.after) return true;
  return (await patchWithin(HUGE_BYTES, await treesOf([file], comparison), comparison)) === undefined;
}

/** The diff of just these files. It refuses one that `maxParts` calls could never carry. */
export async function readSections(
  files: ChangedFile[],
  comparison: Comparison,
  maxParts = DEFAULT_PARTS,
): Promise<Section[]> {
  if (files.length === 0) return [];
  const trees = await treesOf(files, comparison);
  const sections = await patchWithin(maxChangeBytes(maxParts), trees, comparison);
  if (sections) return withHiddenText(sections, files, comparison);

  // The change was not read, so the advised number is worked out from its size, with room to spare.
  const bytes = files.reduce((sum, file) => sum + file.bytes, 0);
  const enough = Math.ceil(
    (bytes + (await countLines(trees, comparison.options)) * LINE_BYTES) / PART_BYTES.least,
  );
  const otherwise = 'review it a few commits at a time, with --range.';
  throw new UsageError(
    `the change is over ${maxChangeBytes(maxParts)} bytes`,
    enough <= MOST_PARTS
      ? `Run \`agy-dispatch review --max-parts ${enough}\`, or ${otherwise}`
      : `Even the highest --max-parts is too low for this change, so ${otherwise}`,
  );
}

/** Git calls a file binary for one NUL, or for an attribute. Here its bytes decide. */
async function withHiddenText(sections: Section[], files: ChangedFile[], comparison: Comparison) {
  const paths = new Set(sections.filter(isBinary).map(({ path }) => path));
  const binary = files.filter(({ path }) => paths.has(path));
  const contentOf = await readContents(binary, comparison);
  const texts = new Map<ChangedFile, Texts>();
  const forms = new Map<ChangedFile, string>();
  for (const file of binary) {
    const [before, after] = [file.before, file.after].map((side) => {
      const bytes = contentOf(side);
      // A picture of one colour has as few control bytes as a text.
      return bytes && (isUtf8(bytes) || !isMedia(file, bytes)) ? readAsText(bytes) : undefined;
    });
    if (!(file.after ? after : before)) continue;
    texts.set(file, [before?.text ?? '', after?.text ?? '']);
    const names = [before, after].flatMap((side) => (side ? [side.encoding ?? 'UTF-8'] : []));
    forms.set(file, `text in ${[...new Set(names)].join(', and now in ')}`);
  }
  const decoded = new Map<string, Section>();
  for (const [file, section] of await diffTexts(texts, comparison)) {
    const form = forms.get(file);
    decoded.set(file.path, { ...section, form, text: section.text.replace('\n', `\n(${form})\n`) });
  }
  return sections.map((section) => decoded.get(section.path) ?? section);
}

/** Reads both sides of these files with one process, smallest first. The function gives nothing for a side that was not read. */
export async function readContents(files: ChangedFile[], { options }: Comparison) {
  let total = 0;
  const affordable = files
    .filter(({ isUnread }) => !isUnread)
    .sort((a, b) => a.bytes - b.bytes)
    .filter(({ bytes }) => {
      total += bytes;
      return total <= CONTENT_BYTES;
    });
  const input = affordable
    .flatMap(({ before, after }) => [before, after])
    .map((side) => (side && !isSubmodule(side) ? `${side.id}\n` : ''))
    .join('');
  const output = input ? await gitBytes(['cat-file', '--batch'], { ...options, input }) : Buffer.alloc(0);
  const contents = new Map<string, Buffer>();
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf('\n', at) + 1;
    const [id = '', , size] = output.toString('latin1', at, start - 1).split(' ');
    at = size === undefined ? start : start + Number(size) + 1;
    if (size !== undefined) contents.set(id, output.subarray(start, at - 1));
  }
  return (side?: Entry) => contents.get(side?.id ?? '');
}

/** The diff that each file would have if it held these texts. One that is huge is missing from the result. */
export async function diffTexts(texts: Map<ChangedFile, Texts>, { options }: Comparison) {
  const sections = new Map<ChangedFile, Section>();
  if (texts.size === 0) return sections;
  const input = [...texts.values()].flat().map((text) => {
    const name = `text-${crypto.randomUUID()}`;
    writeFileSync(join(options.cwd, name), text);
    return `${name}\n`;
  });
  const command = ['hash-object', '-w', '--no-filters', '--stdin-paths'];
  const ids = (await git(command, { ...options, input: input.join('') })).split('\n');
  const files = [...texts.keys()];
  const treeOfSide = (side: 'before' | 'after', shift: number) =>
    treeOf(
      files.flatMap((file, index) => {
        // Both sides take the new name, so that each file has one section, however little its texts are alike.
        const [entry, name] = [file[side], (file.after ?? file.before)?.name ?? ''];
        return entry && !isSubmodule(entry) ? [{ ...entry, name, id: ids[2 * index + shift] ?? '' }] : [];
      }),
      withNewIndex(options, options.cwd),
    );
  const trees = await Promise.all([treeOfSide('before', 0), treeOfSide('after', 1)]);
  const patch = await readPatch(['--text', '--no-renames', ...trees], options);
  const byPath = new Map(patch.map(({ path, text }) => [path, text]));
  for (const file of files) {
    const { path, formerPath } = file;
    const same = `diff --git ${JSON.stringify(path)}\n(in this form, nothing differs)\n`;
    const moved = formerPath ? `\nrename from ${JSON.stringify(formerPath)}\n` : '\n';
    const text = (byPath.get(path) ?? same).replace('\n', () => moved);
    if (text.length <= HUGE_BYTES) sections.set(file, { path, formerPath, text });
  }
  return sections;
}

/** Reading stops at this size, since the limit on parts would refuse a larger change anyway. */
export const maxChangeBytes = (maxParts = DEFAULT_PARTS): number =>
  Math.min(Math.max(maxParts, DEFAULT_PARTS) * PART_BYTES.most, 256 << 20);

/** How many lines a diff adds and removes, with one more for each file. */
export async function countLines(trees: [string, string], options: GitOptions): Promise<number> {
  const counts = (await git([...DIFF_TREE, '-M', '--shortstat', ...trees], options)).match(/\d+/g) ?? [];
  return counts.reduce((sum, count) => sum + Number(count), 0);
}

function patchWithin(maxBytes: number, trees: string[], { options }: Comparison) {
  return readPatch(trees, { ...options, maxBytes }).catch((error) => {
    if (hasCode(error.cause, 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')) return undefined;
    throw error;
  });
}

/** Two trees that differ in only these files, since a command line has no room for thousands of paths. */
async function treesOf(
  some: ChangedFile[],
  { base, tree, files, options, isRewritten }: Comparison,
): Promise<[string, string]> {
  if (some.length === files.length && !isRewritten) return [base, tree];
  const treeOfSide = (side: 'before' | 'after') =>
    treeOf(
      some.flatMap((file) => file[side] ?? []),
      withNewIndex(options, options.cwd),
    );
  return Promise.all([treeOfSide('before'), treeOfSide('after')]);
}

async function treeOf(entries: Entry[], options: GitOptions): Promise<string> {
  const tree = await editTree(undefined, entries, options);
  const held = new Set(await listNames(['ls-files', '-z'], options));
  const lost = entries.find(({ name }) => !held.has(name));
  if (!lost) return tree;
  throw new UsageError(
    `the change holds ${toPath(lost.name)}, a path that Git refuses to check out`,
    'Take that path out of the change.',
  );
}
