import { existsSync } from 'node:fs';
import { tryOr, UsageError } from '../../errors.ts';
import { type Entry, readFolder } from '../../os/files.ts';
import { basename, dirname } from '../../os/path.ts';
import { ancestors, isInside } from '../../os/paths.ts';
import { hasSecretName } from '../../secrets/file-names.ts';
import { KEY_FOLDER } from '../credentials.ts';
import { forSystem, ignoredAmong, isRepository, Listing, type Raw, toRaw, toText } from './listing.ts';

export interface Found {
  hidden: { path: string; isFolder: boolean }[];
  files: string[];
  links: string[];
}

interface Rules {
  roots: string[];
  /** An edit run may create files in a folder that has nothing to show yet. */
  writes: boolean;
  /** Gives the test of `never_send` for the paths in a folder, if any entry reaches into it. */
  neverSentIn(top: string): Area['isNeverSent'];
  /** Real paths that are hidden wherever they turn up. */
  closed: string[];
}

/** A root, a nested repository or a folder of dependencies, and what decides about the things in it. */
interface Area {
  top: Raw;
  /** Absent where Git has no say, so that only names decide. */
  listing?: Listing;
  isDependency?: boolean;
  isNeverSent?(path: string): boolean;
  /** Folders in which Git lists nothing, though it may not ignore them. */
  unlisted: Raw[];
}

type Parent = { raw: Raw; path: string; name: string };

const MAX_ENTRIES = 2_000_000;
const HISTORY = /^\.(?:git|hg|svn|jj)$/i;
const DEPENDENCIES =
  /\/(?:node_modules|bower_components|jspm_packages|vendor(?:\/bundle)?|Pods|Carthage|__pypackages__|site-packages|\.yarn\/(?:cache|unplugged))$/;

/** Walks the roots, following no link, and hides whatever is on the disk without a reason to be shown. */
export class Survey {
  readonly #hidden: Found['hidden'] = [];
  readonly #files: string[] = [];
  readonly #links: string[] = [];
  /** Folders that are hidden whole, for the sake of a name that no rule could spell. */
  readonly #covers = new Set<string>();
  readonly #rules: Rules;
  readonly #closed: Set<string>;
  /** The roots and the folders above them, which must stay open. */
  readonly #ways: Set<string>;
  readonly #repositories: string[] = [];
  #entries = 0;

  constructor(rules: Rules) {
    this.#rules = rules;
    this.#closed = new Set(rules.closed.filter((path) => rules.roots.some((root) => isInside(path, root))));
    this.#ways = new Set(rules.roots.flatMap(ancestors));
  }

  async addRoot(root: string, kind: 'workspace' | 'own' | 'added'): Promise<void> {
    const isTop = isRepository(root);
    const isInGit = isTop || (kind !== 'own' && ancestors(root).some(isRepository));
    const listing = isInGit ? await Listing.of(root) : undefined;
    // Whoever names a folder that Git ignores as a whole means it to be read.
    const isIgnored = !isTop && listing?.isEmpty && (kind === 'added' || (await isIgnoredFolder(root)));
    await this.#addArea(root, isIgnored ? undefined : listing);
    for (let nested = this.#repositories.pop(); nested; nested = this.#repositories.pop()) {
      const own = await Listing.of(nested).catch(() => undefined);
      if (own) await this.#addArea(nested, own);
      else this.#hide(toRaw(nested), true);
    }
  }

  get found(): Found {
    const covers = [...this.#covers];
    const isOpen = (path: string) => !covers.some((folder) => path.startsWith(`${folder}/`));
    const hidden = this.#hidden.filter(({ path }) => !this.#covers.has(path));
    return {
      hidden: [...hidden, ...covers.map((path) => ({ path, isFolder: true }))].filter(({ path }) =>
        isOpen(path),
      ),
      files: this.#files.filter(isOpen),
      links: this.#links.filter(isOpen),
    };
  }

  async #addArea(top: string, listing?: Listing): Promise<void> {
    const isNeverSent = this.#rules.neverSentIn(top);
    const area: Area = { top: toRaw(top), listing, isNeverSent, unlisted: [] };
    this.#enter(area.top, area);
    while (area.unlisted.length > 0) {
      const folders = area.unlisted.splice(0);
      const ignored = await ignoredAmong(
        top,
        folders.map((folder) => nameIn(area, folder)),
      );
      for (const folder of folders)
        if (ignored.has(nameIn(area, folder))) this.#hide(folder, true);
        else this.#enter(folder, area);
    }
  }

  /** Returns whether the folder stays visible. */
  #enter(folder: Raw, area: Area): boolean {
    const entries = tryOr(() => readFolder(forSystem(folder), 'latin1'), undefined);
    if (!entries || isGitStore(entries) || area.isNeverSent?.(toText(folder)))
      return this.#hide(folder, true);
    this.#entries += entries.length;
    if (this.#entries > MAX_ENTRIES)
      throw new UsageError(
        `${toText(area.top)} has too many files to check for secrets`,
        'Give --cwd with a smaller folder.',
      );
    const before = this.#hidden.length;
    const isListed = area.listing?.testIn(nameIn(area, folder)) ?? (() => true);
    const parent = { raw: folder, path: toText(folder), name: toText(basename(folder)) };
    const shown = entries.filter((entry) => this.#visit(entry, parent, isListed(entry.name), area));
    const isSpare = shown.length === 0 && entries.length > 0 && !this.#rules.writes;
    if (!isSpare || this.#ways.has(toText(folder))) return true;
    this.#hidden.length = before;
    return this.#hide(folder, true);
  }

  /** Returns whether the entry stays visible. */
  #visit(entry: Entry, parent: Parent, isListed: boolean, area: Area): boolean {
    const name = toText(entry.name);
    const raw = `${parent.raw}/${entry.name}`;
    const path = `${parent.path}/${name}`;
    if (entry.isSymbolicLink()) {
      this.#links.push(path);
      return true;
    }
    const isFolder = entry.isDirectory();
    if (isFolder && this.#rules.roots.includes(path)) return true;
    if (
      HISTORY.test(entry.name) ||
      (this.#closed.size > 0 && this.#closed.has(path) && !this.#ways.has(path))
    )
      return this.#hide(raw, isFolder);
    if (isFolder) return this.#visitFolder(raw, path, isListed, area);
    const isShown =
      entry.isFile() && isListed && !hasSecretName(`${parent.name}/${name}`) && !area.isNeverSent?.(path);
    if (isShown && !area.isDependency) this.#files.push(path);
    return isShown || this.#hide(raw, false);
  }

  #visitFolder(raw: Raw, path: string, isListed: boolean, area: Area): boolean {
    const { listing, isDependency } = area;
    // A build tool's cache holds what it compiled, with the values of `.env` written in.
    if (KEY_FOLDER.test(path) || path.endsWith('/node_modules/.cache')) return this.#hide(raw, true);
    if (isDependency || listing?.hasBelow(nameIn(area, raw))) return this.#enter(raw, area);
    if (!this.#closed.has(path) && isListed && isRepository(path)) {
      this.#repositories.push(path);
      return true;
    }
    if (holdsDependencies(path)) return this.#enter(raw, { ...area, listing: undefined, isDependency: true });
    if (!listing || this.#ways.has(path)) return this.#enter(raw, area);
    if (!this.#rules.writes || isListed) return this.#hide(raw, true);
    area.unlisted.push(raw);
    return true;
  }

  /** No vendor's rule can spell a name that is not UTF-8, so the folder that holds one is hidden in its place. */
  #hide(raw: Raw, isFolder: boolean): false {
    let spelt = raw;
    while (toRaw(toText(spelt)) !== spelt) spelt = dirname(spelt);
    const path = toText(spelt);
    const root = this.#rules.roots.find((folder) => isInside(folder, path));
    if (root)
      throw new UsageError(
        `${root} cannot be shown to a model: it is unreadable or private, or it holds a private file whose name is not UTF-8`,
        "Name a project's own folder, or rename that file.",
      );
    if (spelt === raw) this.#hidden.push({ path, isFolder });
    else this.#covers.add(path);
    return false;
  }
}

const nameIn = ({ top }: Area, path: Raw): Raw => path.slice(top.length + 1);

async function isIgnoredFolder(folder: string): Promise<boolean> {
  const ignored = await ignoredAmong(dirname(folder), [toRaw(basename(folder))]);
  return ignored.size > 0;
}

/** A bare repository holds all that `.git` does. */
const isGitStore = (entries: Entry[]) =>
  ['HEAD', 'objects', 'refs'].every((part) => entries.some(({ name }) => name === part));

/** A Python environment may have any name, and Elixir's `deps` is too common a name to go by. */
const holdsDependencies = (folder: string) =>
  DEPENDENCIES.test(folder) ||
  ['pyvenv.cfg', 'conda-meta'].some((mark) => existsSync(`${folder}/${mark}`)) ||
  (folder.endsWith('/deps') && existsSync(`${dirname(folder)}/mix.exs`));
