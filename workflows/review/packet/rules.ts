import { isUtf8 } from 'node:buffer';
import { join, posix } from 'node:path';
import { NeverSend } from '../../../base/config/never-send.ts';
import type { Config } from '../../../base/config/schema.ts';
import { type GitOptions, gitUpTo } from '../../../base/git/git.ts';
import { isLink, isPlainFile, listTree } from '../../../base/git/tree.ts';
import { decodeLeniently, toUtf8 } from '../../../base/input.ts';
import { fitLines } from '../../../base/quote.ts';
import { hasSecretName } from '../../../base/secrets/file-names.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { printable } from '../../../base/text.ts';
import { warn } from '../../../base/warnings.ts';

export interface Rules {
  path: string;
  text: string;
}

export const AGENT_FILES = ['AGENTS.md', 'CLAUDE.md'];
const MAX_BYTES = 12_000;
const MAX_READ_BYTES = 1 << 18;
const MAX_FILES = 20;
/** A line such as `@AGENTS.md` brings in another file. */
const POINTER = /^[ \t]*@(\S+\.(?:mdc?|txt))[ \t]*$/gim;

const warnOfLoss = (path: string, what: string) =>
  warn('rules-limited', `the rules file ${printable(path)} ${what}`);

/** Reads a repository's rules as `commit` has them: every file of `all`, or else the first of `usual` that has any. */
export async function readRules(
  commit: string,
  options: GitOptions,
  config: Config,
  { all, usual }: { all?: string[]; usual: string[] },
): Promise<Rules[]> {
  const neverSend = new NeverSend(config);
  const read = reader(
    commit,
    options,
    (path) => !hasSecretName(path) && !neverSend.entryCovering(join(options.cwd, path)),
  );
  const found: Rules[] = [];
  const present = all ? [] : (await listTree(commit, options, usual)).map(({ path }) => path);
  for (const path of all ?? usual.filter((name) => present.includes(name)))
    if (all || found.length === 0) found.push(...(await read(path, '.', all !== undefined)));
  return cap(found);
}

/** Makes a function that reads a file and those that it points to, each only once. */
function reader(commit: string, options: GitOptions, maySend: (path: string) => boolean) {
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
    if (seen.size >= MAX_FILES) return skip(`only ${MAX_FILES} files of rules are read`);
    seen.add(path);
    const entry = (await listTree(commit, options, [path])).find((entry) => entry.path === path);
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
  let room = MAX_BYTES;
  for (const file of files.toSorted((a, b) => a.text.length - b.text.length)) {
    const share = room / (files.length - texts.size);
    const text = fitLines(file.text.split('\n'), share, 'the rules are cut here').join('\n');
    if (text !== file.text)
      warnOfLoss(file.path, `was cut short, because all the rules together may take only ${MAX_BYTES} bytes`);
    texts.set(file, text);
    room -= Buffer.byteLength(text);
  }
  return files.map((file) => ({ ...file, text: texts.get(file) ?? '' }));
}
