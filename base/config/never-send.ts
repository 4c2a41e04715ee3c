import { existsSync } from 'node:fs';
import { messageOf, UsageError } from '../errors.ts';
import { otherCheckouts } from '../git/worktrees.ts';
import { ANY_DEPTH, type Part, parseGlob, startsWithMatch } from '../glob.ts';
import { entriesOf, listTree } from '../os/folders.ts';
import { dirname, join, pathKey, relative, resolve, standardPath } from '../os/path.ts';
import { expandHome, isInside, realPath, splitRoot } from '../os/paths.ts';
import { configFile } from './environment.ts';
import type { Config } from './schema.ts';

/** A real path that an entry leads to, and the rest of the entry's glob below it. */
interface Place {
  entry: string;
  path: string;
  rest: Part[];
  /** Whether the entry has no wildcard. Such a place counts even before it exists. */
  isPlain: boolean;
}

const MAX_PLACES = 5000;
const MAX_SEARCHED = 10_000;

/** The `never_send` list, resolved once. Keep one to ask about many paths. */
export class NeverSend {
  readonly #places: Place[] = [];
  readonly #twins = new Map<string, string[]>();

  constructor({ never_send = [] }: Config) {
    for (const entry of never_send) {
      const given = standardPath(entry);
      const [top, names] = entry.startsWith('~') ? ['~', given.split('/').slice(1)] : splitRoot(given);
      const rest = partsOf(entry, names);
      const isPlain = rest.every((part) => typeof part === 'string' && part !== ANY_DEPTH);
      this.#add({ entry, path: realPath(expandHome(top)), rest, isPlain });
    }
    for (const place of [...this.#places])
      for (const twin of this.#twinsOf(place.path)) this.#add({ ...place, path: realPath(twin) });
  }

  /** The entry that lists this path or a folder above it. The path need not exist, and no folder is searched. */
  entryCovering(path: string): string | undefined {
    if (this.#places.length === 0) return undefined;
    return this.#match(realPath(path)) ?? this.#match(resolve(path));
  }

  /** The entry that lists something inside this folder, which must be a real path. */
  entryWithin(folder: string): string | undefined {
    const held = this.#places.find(
      ({ path, rest, isPlain }) =>
        rest.length === 0 && isInside(path, folder) && (isPlain || existsSync(path)),
    );
    if (held) return held.entry;
    for (const { entry, path, rest } of this.#places) {
      if (rest[0] !== ANY_DEPTH) continue;
      const isBelow = [folder, ...this.#twinsOf(folder)].some((same) => isInside(same, path));
      if (!isBelow && !isInside(path, folder)) continue;
      const { entries, isWhole } = listTree(isBelow ? folder : path, MAX_SEARCHED);
      if (!isWhole) throw cannotHonour(entry, `${folder} has too many files to search for a match of "**"`);
      const found = entries.map((file) => this.#match(file.path)).find(Boolean);
      if (found) return found;
    }
    return undefined;
  }

  /** Makes a quick test of the real paths inside a real folder, or gives nothing if no entry can reach into it. */
  testWithin(folder: string): ((path: string) => boolean) | undefined {
    if (this.#places.length === 0) return undefined;
    const near = [folder, ...this.#twinsOf(folder)].flatMap((same) =>
      this.#places
        .filter(({ path }) => isInside(path, same) || isInside(same, path))
        .map((place) => ({ place, same })),
    );
    if (near.length === 0) return undefined;
    return (path) => near.some(({ place, same }) => covers(place, same + path.slice(folder.length)));
  }

  #match(path: string): string | undefined {
    const paths = [path, ...this.#twinsOf(path)];
    return this.#places.find((place) => paths.some((same) => covers(place, same)))?.entry;
  }

  /** Follows a glob through the folders and links that exist, but never down a `**`. */
  #add(place: Place): void {
    const [part, ...rest] = place.rest;
    const enter = (name: string) => this.#add({ ...place, path: realPath(name, place.path), rest });
    if (typeof part === 'string' && part !== ANY_DEPTH) {
      enter(part);
      return;
    }
    if (this.#places.push(place) > MAX_PLACES)
      throw cannotHonour(place.entry, `the list matches more than ${MAX_PLACES} places`);
    if (part === ANY_DEPTH) this.#add({ ...place, rest });
    if (typeof part === 'object')
      for (const { name } of entriesOf(place.path)) if (part.test(name)) enter(name);
  }

  /** The same path in the other checkouts of each repository that it lies in. */
  #twinsOf(path: string): string[] {
    const known = this.#twins.get(path);
    if (known) return known;
    const parent = dirname(path);
    const inherited = parent === path ? [] : this.#twinsOf(parent);
    const twins = [...otherCheckouts(path), ...inherited.map((twin) => join(twin, relative(parent, path)))];
    this.#twins.set(path, twins);
    return twins;
  }
}

const namesIn = (path: string) => path.split('/').filter(Boolean);

const covers = (place: Place, path: string) =>
  isInside(pathKey(path), pathKey(place.path)) &&
  startsWithMatch(namesIn(path).slice(namesIn(place.path).length), place.rest);

function partsOf(entry: string, names: string[]): Part[] {
  const glob = names.join('/');
  try {
    return parseGlob(glob);
  } catch (error) {
    // An entry that is not a valid glob may still be the name of a real folder.
    if (existsSync(expandHome(entry))) return namesIn(glob);
    throw cannotHonour(entry, messageOf(error));
  }
}

function cannotHonour(entry: string, why: string): UsageError {
  return new UsageError(
    `the never_send entry ${entry} cannot be honoured: ${why}`,
    `Name the folder itself, or a narrower glob of *, ?, [a-z], {a,b} and **, in ${configFile()} (an agent must leave this to its user).`,
  );
}
