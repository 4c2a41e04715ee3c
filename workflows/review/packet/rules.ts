import { isUtf8 } from 'node:buffer';
import { NeverSend } from '../../../base/config/never-send.ts';
import type { Config } from '../../../base/config/schema.ts';
import { UsageError } from '../../../base/errors.ts';
import { type GitOptions, gitUpTo } from '../../../base/git/git.ts';
import { type Entry, isLink, isPlainFile, listTree } from '../../../base/git/tree.ts';
import { decodeLeniently, toUtf8 } from '../../../base/input.ts';
import { join, posix } from '../../../base/os/path.ts';
import { fitLines, quote } from '../../../base/quote.ts';
import { hasSecretName } from '../../../base/secrets/file-names.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { clip, printable } from '../../../base/text.ts';
import { warn } from '../../../base/warnings.ts';

export interface Rules {
  path: string;
  text: string;
}

export const AGENT_FILES = ['AGENTS.md', 'CLAUDE.md'];
const REVIEW_FILE = 'REVIEW.md';
const MAX_WORKER_BYTES = 12_000;
const MAX_REVIEW_BYTES = 64_000;
const MAX_READ_BYTES = 1 << 18;
const MAX_FILES = 200;
/** With more paths than this, the whole tree is listed, so that the command line stays short. */
const MAX_PATHS = 600;
/** A line such as `@AGENTS.md` brings in another file. */
const POINTER = /^[ \t]*@(\S+\.(?:mdc?|txt))[ \t]*$/gim;

const warnOfLoss = (path: string, what: string) =>
  warn('rules-limited', `the rules file ${printable(path)} ${what}`);

/** A worker's rules: the first of `usual` that has any text in `commit`, cut to fit. */
export async function readRules(
  commit: string,
  options: GitOptions,
  config: Config,
  { usual }: { usual: string[] },
): Promise<Rules[]> {
  const tooMany = (path: string) => {
    warnOfLoss(path, `was left out, because only ${MAX_FILES} files of rules are read`);
    return [];
  };
  return cap(await collect(commit, options, config, { listed: [], choices: [usual], tooMany }));
}

/** A reviewer's rules: those of the root, or the `listed` files, and those of each folder above a `changed` file. They are never cut. */
export async function readWholeRules(
  commit: string,
  options: GitOptions,
  config: Config,
  { listed, changed }: { listed?: string[]; changed: string[] },
): Promise<Rules[]> {
  const refuse = (reason: string): never => {
    throw new UsageError(
      reason,
      'Reviewers get the rules whole. Choose fewer files with review.rules in your own configuration, which counts if the repository has no such list. Or shorten the rules or that list on the base branch, where they are read.',
    );
  };
  const names = listed ? [REVIEW_FILE] : [REVIEW_FILE, ...AGENT_FILES];
  const folders = [...(listed ? [] : ['.']), ...[...new Set(changed.flatMap(foldersAbove))].sort()];
  const rules = await collect(commit, options, config, {
    listed: listed ?? [],
    choices: folders.map((folder) => names.map((name) => posix.join(folder, name))),
    tooMany: () => refuse(`the rules for this change are in more than ${MAX_FILES} files`),
  });
  const bytes = rules.reduce((sum, { text }) => sum + Buffer.byteLength(quote(text)), 0);
  if (bytes > MAX_REVIEW_BYTES) {
    const paths = clip(printable(rules.map(({ path }) => path).join(', ')), 300);
    refuse(`the rules in ${paths} take more than the ${MAX_REVIEW_BYTES} bytes that a review has room for`);
  }
  return rules;
}

/** A diff file may name any path, and only one inside the repository has rules. */
function foldersAbove(path: string): string[] {
  const names = path.split('/').slice(0, -1);
  if (names.some((name) => /^\.{0,2}$|\0/.test(name))) return [];
  return names.map((_, index) => names.slice(0, index + 1).join('/'));
}

interface Wanted {
  listed: string[];
  /** Of each of these lists, the first file that has any text is read. */
  choices: string[][];
  tooMany(path: string): Rules[];
}

async function collect(
  commit: string,
  options: GitOptions,
  config: Config,
  { listed, choices, tooMany }: Wanted,
): Promise<Rules[]> {
  const neverSend = new NeverSend(config);
  const maySend = (path: string) => !hasSecretName(path) && !neverSend.entryCovering(join(options.cwd, path));
  const paths = choices.flat();
  const entries =
    paths.length > 0 ? await listTree(commit, options, paths.length > MAX_PATHS ? undefined : paths) : [];
  const known = new Map(entries.map((entry) => [entry.path, entry]));
  const read = reader(commit, options, maySend, known, tooMany);
  const found: Rules[] = [];
  for (const path of listed) found.push(...(await read(path, '.', true)));
  for (const choice of choices) {
    const before = found.length;
    for (const path of choice)
      if (found.length === before && known.has(path)) found.push(...(await read(path, '.')));
  }
  return found;
}

/** Makes a function that reads a file and those that it points to, each only once. */
function reader(
  commit: string,
  options: GitOptions,
  maySend: (path: string) => boolean,
  known: Map<string, Entry>,
  tooMany: (path: string) => Rules[],
) {
  const seen = new Set<string>();
  return async function read(name: string, folder: string, isListed = false): Promise<Rules[]> {
    const path = posix.join(folder, name);
    const isOutside = posix.isAbsolute(name) || /^\.\.(?:\/|$)|\0/.test(path);
    const skip = (why: string) => {
      warnOfLoss(path, `was left out, because ${why}`);
      return [];
    };
    if (seen.has(path)) return [];
    if (isOutside || !maySend(path))
      return isListed ? skip('it is secret, under never_send or outside the repository') : [];
    if (seen.size >= MAX_FILES) return tooMany(path);
    seen.add(path);
    const entry =
      known.get(path) ?? (await listTree(commit, options, [path])).find((entry) => entry.path === path);
    if (!entry || !(isPlainFile(entry) || isLink(entry)))
      return isListed ? skip(`commit ${commit.slice(0, 10)} has no file of that name`) : [];
    const saved = await gitUpTo(MAX_READ_BYTES, ['cat-file', 'blob', entry.id], options);
    const bytes = toUtf8(saved);
    // UTF-16 without a BOM would arrive as noise, in which no key could be masked.
    if (bytes.includes(0)) return skip('it is not UTF-8 text. Save it as UTF-8, and commit it');
    if (saved.length < MAX_READ_BYTES && !isUtf8(bytes))
      warnOfLoss(path, 'has bytes that are not UTF-8, which were replaced. Save it as UTF-8, and commit it');
    const text = decodeLeniently(bytes).trim();
    if (isLink(entry)) return read(text, posix.dirname(path));
    const hasOwnWords = text.replace(POINTER, '').trim() !== '';
    const rules = hasOwnWords ? [{ path: maskSecrets(path), text: maskSecrets(text) }] : [];
    for (const [, target = ''] of text.matchAll(POINTER))
      rules.push(...(await read(target, posix.dirname(path))));
    return rules;
  };
}

/** The files share the room evenly, and a short one leaves the rest of its share to the others. */
function cap(files: Rules[]): Rules[] {
  const texts = new Map<Rules, string>();
  let room = MAX_WORKER_BYTES;
  for (const file of files.toSorted((a, b) => a.text.length - b.text.length)) {
    const share = room / (files.length - texts.size);
    const text = fitLines(file.text.split('\n'), share, 'the rules are cut here').join('\n');
    if (text !== file.text)
      warnOfLoss(
        file.path,
        `was cut short, because all the rules together may take only ${MAX_WORKER_BYTES} bytes`,
      );
    texts.set(file, text);
    room -= Buffer.byteLength(text);
  }
  return files.map((file) => ({ ...file, text: texts.get(file) ?? '' }));
}
