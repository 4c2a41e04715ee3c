import { existsSync } from 'node:fs';
import { hasCode } from '../../errors.ts';
import { gitBytes, LIST_UNIGNORED } from '../../git/git.ts';
import { foldCase, ignoresCase } from '../../os/path.ts';
import { isFolder } from '../../os/paths.ts';

/** A path with one character for each of its bytes, so that a name that is not UTF-8 survives. */
export type Raw = string;

const WIDE = /[^\0-\x7f]/;
export const toRaw = (path: string): Raw => Buffer.from(path).toString('latin1');
export const toText = (raw: Raw): string => (WIDE.test(raw) ? Buffer.from(raw, 'latin1').toString() : raw);
export const forSystem = (raw: Raw): string | Buffer => (WIDE.test(raw) ? Buffer.from(raw, 'latin1') : raw);

/** Git's index and the disk may differ in a name's case and in how its accents are composed. */
const keyOf = (raw: Raw) => (ignoresCase() ? foldCase(toText(raw)) : raw);

const TIMEOUT_MS = 60_000;

/** Git passes over a `.git` folder that has no HEAD. */
export const isRepository = (folder: string): boolean =>
  existsSync(isFolder(`${folder}/.git`) ? `${folder}/.git/HEAD` : `${folder}/.git`);

/** What Git tracks or would add below a folder. Every name is relative to that folder. */
export class Listing {
  /** Each folder that leads to something listed, with the names of the entries in it. The top is ''. */
  readonly #folders = new Map<string, Set<string>>();

  static async of(cwd: string): Promise<Listing> {
    return new Listing(namesIn(await gitBytes(LIST_UNIGNORED, { cwd, timeoutMs: TIMEOUT_MS })));
  }

  private constructor(names: Raw[]) {
    for (const name of names) {
      const key = keyOf(name.endsWith('/') ? name.slice(0, -1) : name);
      const slash = key.lastIndexOf('/');
      this.#folder(key.slice(0, Math.max(0, slash))).add(key.slice(slash + 1));
    }
  }

  #folder(key: string): Set<string> {
    const known = this.#folders.get(key);
    if (known) return known;
    const entries = new Set<string>();
    this.#folders.set(key, entries);
    this.#folder(key.slice(0, Math.max(0, key.lastIndexOf('/'))));
    return entries;
  }

  get isEmpty(): boolean {
    return this.#folders.size === 0;
  }

  /** Makes a test of the names in one folder. A submodule or a nested repository is listed as a file is. */
  testIn(folder: Raw): (name: Raw) => boolean {
    const entries = this.#folders.get(keyOf(folder));
    return (name) => entries?.has(keyOf(name)) ?? false;
  }

  hasBelow(folder: Raw): boolean {
    return this.#folders.has(keyOf(folder));
  }
}

/** Those of these paths below `cwd` that a rule ignores. A folder counts only if it is ignored as a whole. */
export async function ignoredAmong(cwd: string, names: Raw[]): Promise<Set<Raw>> {
  // The prefix keeps a name that starts with a colon from being read as a pathspec.
  const input = Buffer.from(names.map((name) => `./${name}\0`).join(''), 'latin1');
  const command = ['check-ignore', '--no-index', '-z', '--stdin'];
  const output = await gitBytes(command, { cwd, input, timeoutMs: TIMEOUT_MS }).catch((error) => {
    if (hasCode(error.cause, '1')) return Buffer.alloc(0);
    throw error;
  });
  return new Set(namesIn(output).map((name) => name.slice(2)));
}

const namesIn = (output: Buffer): Raw[] => output.toString('latin1').split('\0').slice(0, -1);
