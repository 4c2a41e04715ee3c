import { closeSync, constants, openSync, readSync } from 'node:fs';
import { toUtf8 } from '../../base/input.ts';
import { existingPath } from '../../base/os/paths.ts';
import { findSecrets } from '../../base/secrets/find.ts';
import { unicodeEscape } from '../../base/text.ts';

/** Whether a name is itself a key. The first two tests spare ordinary names from compiling the rules. */
export const holdsKey = (file: string): boolean =>
  /[A-Za-z\d]{16}/.test(file) && /\d|[A-Z]{8}/.test(file) && findSecrets(file).length > 0;

/** A name is data: one with a line break in it must not start a line of its own. */
export function shown(name: string): string {
  if (!/[^ !#-~]/.test(name) || !/[\p{Cc}"\u2028\u2029]/u.test(name)) return name;
  return JSON.stringify(name).replace(/[\x7f-\x9f\u2028\u2029]/g, unicodeEscape);
}

export const lineOf = (name: string): string => `${shown(name)}\n`;

export const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);

// These are sets because compiling them as patterns would cost every call two milliseconds.
const setOf = (words: string) => new Set(words.split(' '));
const CODE = setOf(
  'js jsx cjs mjs ts tsx cts mts py go rs java kt kts scala rb php c h cc hh cpp hpp cxx cs fs swift m mm dart ex exs erl hs ml clj cljs lua pl pm r jl zig sh ps1 psm1 sql vue svelte css scss tf proto',
);
const COPIED_FOLDERS = setOf(
  'vendor third_party third-party node_modules dist fixture fixtures __fixtures__ snapshots __snapshots__ generated __generated__ testdata',
);
const COPIED_MARKS = setOf('min generated gen pb lock');
const UNREADABLE = setOf('lock snap map svg png jpg jpeg gif ico webp woff woff2 ttf pdf zip gz');
const SUPPORTING_FOLDERS = setOf(
  'test tests testing __tests__ spec specs mock mocks __mocks__ e2e doc docs example examples sample samples bench benchmark benchmarks changelog changelogs',
);
const SUPPORTING_MARKS = setOf('test spec d');

export const SOURCE = 1;
const OTHER = 0.55;
const SUPPORTING_CODE = 0.45;
const SUPPORTING = 0.35;
export const COPIED = 0.25;

const endsInTest = (name: string) => name.endsWith('Test') || name.endsWith('Tests');
const isSupporting = (folder: string) =>
  SUPPORTING_FOLDERS.has(folder) || folder[0] === '.' || endsInTest(folder);

/** Makes a function that says how likely a file is to be what a question is about, going by its path alone. */
export function weigher(): (path: string) => number {
  let folder = { path: '', isCopied: false, isSupporting: false };
  return (path) => {
    if (path.lastIndexOf('/') + 1 !== folder.path.length || !path.startsWith(folder.path)) {
      const names = path.split('/').slice(0, -1);
      const isCopied = names.some((name) => COPIED_FOLDERS.has(name));
      folder = { path: folderOf(path), isCopied, isSupporting: names.some(isSupporting) };
    }
    // In `net_test.go`, the extension is `go` and the mark is `test`.
    const words = path.slice(folder.path.length).split(/[._-]/);
    const extension = words.length > 1 ? (words.pop()?.toLowerCase() ?? '') : '';
    const mark = (words.length > 1 && words.at(-1)) || '';
    // A script with a version in its name, such as `chart-3.5.1.js`, is somebody else's.
    const isRelease = extension === 'js' && /-\d+\.\d+\.\d+\.js$/.test(path);
    if (folder.isCopied || isRelease || COPIED_MARKS.has(mark) || UNREADABLE.has(extension)) return COPIED;
    if (folder.isSupporting || SUPPORTING_MARKS.has(mark) || words[0] === 'test' || words.some(endsInTest))
      return CODE.has(extension) ? SUPPORTING_CODE : SUPPORTING;
    return CODE.has(extension) ? SOURCE : OTHER;
  };
}

const MAX_FILE_BYTES = 256 << 10;
/** A link is not followed, and a pipe is not waited for. */
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** Makes a function that reads the start of a text file in `cwd`, which is a real path. Anything else reads as empty. */
export function readerOf(cwd: string): (path: string) => string {
  const buffer = Buffer.allocUnsafe(MAX_FILE_BYTES);
  const realFolders = new Set<string>();
  return (path) => {
    const file = `${cwd}/${path}`;
    const folder = folderOf(file);
    let descriptor: number | undefined;
    try {
      // A folder may have been replaced by a link since it was listed.
      if (!realFolders.has(folder) && `${existingPath(folder)}/` !== folder) return '';
      realFolders.add(folder);
      // Windows has no flag against following a link.
      if (!constants.O_NOFOLLOW && existingPath(file) !== file) return '';
      descriptor = openSync(file, FLAGS);
      const text = toUtf8(buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, 0))).toString();
      return text.includes('\0') ? '' : text;
    } catch {
      return '';
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  };
}
