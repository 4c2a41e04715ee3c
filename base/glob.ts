import type picomatch from 'picomatch';
import { UsageError } from './errors.ts';
import { ignoresCase, isAbsolute, pathKey, standardGlob, standardPath } from './os/path.ts';
import { isInside } from './os/paths.ts';

// The manual documents four dialects of glob, and each has one function here.

export type PathTest = (path: string) => boolean;

/**
 * Git's globs, which start at the repository's root: `*` stays within a folder, `**` crosses folders, and a
 * folder's name stands for everything in it.
 */
export function gitGlobs(globs: readonly string[] = []): PathTest {
  const tests = globs.map((given): PathTest => {
    const glob = standardGlob(given).replace(/(?<=^|\/)\.?(\/|$)/g, '');
    if (glob === '') return () => true;
    const folder = glob.replace(/\/?$/, '/');
    const patterns = spellingsOf(glob).map((spelling) => compile(spelling, GIT_TOKEN));
    return (path) =>
      path === glob || path.startsWith(folder) || patterns.some((pattern) => pattern.test(path));
  });
  return (path) => tests.some((test) => test(path));
}

/** A `**` that ends a plain name, as in `private**`, crosses folders too, but picomatch would read it as `*`. */
function spellingsOf(glob: string): string[] {
  const [, start, rest] = /^([^*?[\\]*[^*?[\\/])\*{2,}(?:\/(.+))?$/s.exec(glob) ?? [];
  if (start === undefined) return [glob];
  return rest === undefined ? [glob, `${start}*/**`] : [start + rest, `${start}*/**/${rest}`];
}

/** Refuses a Git glob that would match nothing, unnoticed, before any work is paid for. */
export function checkGlob(glob: string, root: string): void {
  const path = standardPath(glob);
  if (path.split('/').includes('..') || (isAbsolute(path) && isInside(pathKey(path), pathKey(root))))
    throw new UsageError(
      `the glob ${glob} is not relative to the repository`,
      'Write globs from its root, as in src/**.',
    );
  if (/\{[^{}]*,[^{}]*\}/.test(glob))
    throw new UsageError(
      `the glob ${glob} has braces, which Git's globs do not support`,
      'Give the flag once for each choice.',
    );
}

/** Python's `fnmatchcase`, in which the gate's callers write their globs: `*` crosses `/`, and `\` is no escape. */
export function fnmatchGlobs(globs: readonly string[]): PathTest {
  // No path holds a NUL, so with that in place of each slash, a whole path is matched as one name.
  const asName = (path: string) => path.replaceAll('/', '\0');
  const patterns = globs.filter(Boolean).map((glob) => compile(asName(standardGlob(glob)), FNMATCH_TOKEN));
  return (path) => patterns.some((pattern) => pattern.test(asName(path)));
}

/**
 * A model's glob, which names a path or a folder above it, at any depth and in any case. `*` stands for any
 * characters, and one `{a,b}` for a choice. The pieces between the stars are looked for in order, because a regular
 * expression with many stars can backtrack for hours.
 */
export function searchGlob(glob: string): PathTest {
  const tidy = standardGlob(glob)
    .toLowerCase()
    .replace(/^\.(\/|$)|\/$/g, '')
    .replaceAll('**/', '*');
  if (tidy === '') return () => true;
  const [, before, choices, after] = /^([^{]*)\{([^{}]*,[^{}]*)\}(.*)$/.exec(tidy) ?? [];
  const globs = [tidy, ...(choices?.split(',').map((choice) => before + choice + after) ?? [])];
  const patterns = globs.map((each) => `${each.startsWith('/') ? '' : '/'}${each}/`.split('*'));
  return (path) => patterns.some((pieces) => holdsInOrder(`/${path.toLowerCase()}/`, pieces));
}

function holdsInOrder(text: string, pieces: string[]): boolean {
  let from = 0;
  return pieces.every((piece) => {
    const at = text.indexOf(piece, from);
    from = at + piece.length;
    return at >= 0;
  });
}

/** One part of a glob that denies: a plain name, `**`, or a test of one name. */
export type Part = string | { test(name: string): boolean };

export const ANY_DEPTH = '**';

/**
 * Splits a glob that denies, such as an entry of `never_send`, into parts that can be followed through links.
 * It throws if the glob uses syntax that would match nothing, unnoticed.
 */
export function parseGlob(glob: string): Part[] {
  const unknown = /[?*+@!]\(|\[:|\$[\w{(]|%[A-Z_]{3,}%|[\\\p{Cc}]/u.exec(glob);
  if (unknown) throw new Error(`${JSON.stringify(unknown[0])} is not supported`);
  const parts = glob.split('/').filter((name) => name !== '' && name !== '.');
  // A folder already stands for everything in it.
  while (parts.at(-1) === ANY_DEPTH) parts.pop();
  if (/[*?[{].*\/\.\.(\/|$)/.test(glob)) throw new Error('".." follows a wildcard');
  return parts.map(parsePart);
}

function parsePart(text: string): Part {
  if (text === ANY_DEPTH || !/[*?[{]/.test(text)) return text;
  if (text.includes(ANY_DEPTH)) throw new Error('"**" must stand alone between slashes');
  const stray = /[[{]/.exec(text.replace(/\[[!^]?[^\]]+\]/g, '_').replace(/\{[^{}[]*,[^{}[]*\}/g, ''));
  if (stray) throw new Error(`"${stray[0]}" is not closed, or has no choices inside it`);
  if (text.match(/\[[^\]]+\]/g)?.some((set) => set.match(RANGE)?.some(runsBackwards)))
    throw new Error('a range runs backwards');
  const composed = (name: string) => (ignoresCase() ? name.normalize() : name);
  const pattern = compile(composed(text), DENIAL_TOKEN, ignoresCase());
  // The part also matches its own text, since a folder may really be named `[old]`.
  return { test: (name) => pathKey(name) === pathKey(text) || pattern.test(composed(name)) };
}

/** Whether these names lead to a match of the glob, or to something inside one. */
export function startsWithMatch(names: string[], [part, ...rest]: Part[]): boolean {
  if (part === undefined) return true;
  if (part === ANY_DEPTH) return names.some((_, index) => startsWithMatch(names.slice(index), rest));
  const [name, ...below] = names;
  if (name === undefined) return false;
  return (
    (typeof part === 'string' ? pathKey(part) === pathKey(name) : part.test(name)) &&
    startsWithMatch(below, rest)
  );
}

// Each of these splits a dialect's glob into wildcards, sets, choices and plain characters.
const GIT_TOKEN =
  /(?<wild>\*+|[?/])|\[(?<not>[!^])?(?<set>\]?(?:\[:\w+:\]|[^\]])*)(?<!\[[!^]?)\]|\\?(?<plain>.)/gsu;
const FNMATCH_TOKEN = /(?<wild>\*+|\?)|\[(?<not>!)?(?<set>\]?[^\]]*)(?<!\[!?)\]|(?<plain>.)/gsu;
const DENIAL_TOKEN = /(?<wild>[*?])|\[(?<not>[!^])?(?<set>[^\]]+)\]|\{(?<choices>[^{}]*)\}|(?<plain>.)/gsu;

const RANGE = /.-./gsu;
const COMMA_OUTSIDE_SET = /(?<!\[[^\]]*),/;

function compile(glob: string, tokens: RegExp, inAnyCase = false): RegExp {
  // Loading picomatch here spares every call that has no glob.
  const { makeRe }: typeof picomatch = require('picomatch');
  const flags = inAnyCase ? 'sui' : 'su';
  const exactly = { dot: true, posix: true, strictSlashes: true, literalBrackets: false, fastpaths: false };
  return makeRe(respell(glob, tokens), { ...exactly, flags, debug: true });
}

/** picomatch gives a meaning to more than any of our dialects does, such as `(a|b)` and `!`, so the rest is escaped. */
function respell(glob: string, tokens: RegExp): string {
  const pieces = [...glob.matchAll(tokens)].map(({ groups: { wild, not, set, choices, plain } = {} }) => {
    if (set !== undefined) return `[${not ? '^' : ''}${membersOf(set)}]`;
    if (choices === undefined) return wild?.slice(0, 2) ?? literally(plain ?? '');
    return `{${choices.split(COMMA_OUTSIDE_SET).map((choice) => respell(choice, tokens))}}`;
  });
  return pieces.join('');
}

/** A range that runs backwards holds nothing, so U+FFFF, which is no character, stands in its place. */
function membersOf(set: string): string {
  return set.replace(/\[:\w+:\]|.-.|./gsu, (member) => {
    const [low = '', dash, high = ''] = member;
    if (dash === undefined) return literally(low);
    if (dash !== '-') return member;
    return runsBackwards(member) ? '\\uffff' : `${literally(low)}-${literally(high)}`;
  });
}

function runsBackwards([low = '', , high = '']: string): boolean {
  return Number(low.codePointAt(0)) > Number(high.codePointAt(0));
}

function literally(character: string): string {
  const code = character.charCodeAt(0);
  return code > 127 || /\w/.test(character) ? character : `\\x${code.toString(16).padStart(2, '0')}`;
}
