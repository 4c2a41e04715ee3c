import { constants, cpSync, existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { xdgFolder } from '../../config/environment.ts';
import { tryOr } from '../../errors.ts';
import type { Repository } from '../../git/repository.ts';
import { renameSync } from '../../os/files.ts';
import { entriesOf, removeFolder } from '../../os/folders.ts';
import { basename, homedir, join, relative } from '../../os/path.ts';
import { isFolder, realPath } from '../../os/paths.ts';
import { DAY_MS, listFolder, makeFolder, randomHex, statePath } from '../../store/files.ts';
import { sha256 } from '../../text.ts';

const inBothCacheFolders = (names: string[]) =>
  names.flatMap((name) => [`.cache/${name}`, `Library/Caches/${name}`]);

export const PNPM_STORE = '.local/share/pnpm/store';
/** What is kept for a repository, by its place in a home folder. */
const KEPT = [
  ...['.npm/_cacache', PNPM_STORE, '.yarn/berry/cache', '.cache/node/corepack'],
  ...['.cargo/registry/cache', '.cargo/registry/index', '.cargo/git/db', 'go/pkg/mod/cache/download'],
  ...['.m2/repository', '.gradle/caches/modules-2'],
  ...inBothCacheFolders(['pip', 'uv', 'go-build']),
];
const MAX_IDLE_DAYS = 14;
/** A larger cache starts afresh, so that what a project no longer uses does not pile up. */
const MAX_BYTES = 2 ** 31;
const COPY = { recursive: true, preserveTimestamps: true, mode: constants.COPYFILE_FICLONE };

const keptFolder = ({ commonDir }: Repository) => statePath('caches', sha256(commonDir).slice(0, 16));

/** Fills an empty home with a copy of the repository's cache, so that what runs there cannot poison a later task. */
export function restoreCache(repository: Repository, home: string): void {
  for (const name of listFolder(statePath('caches'))) {
    const path = statePath('caches', name);
    const idleMs = tryOr(() => Date.now() - statSync(path).mtimeMs, 0);
    if (idleMs > MAX_IDLE_DAYS * DAY_MS) tryOr(() => removeFolder(path), undefined);
  }
  try {
    cpSync(keptFolder(repository), home, COPY);
  } catch {
    // There is none, or another task has just replaced it. Half a cache is worse than none.
    removeFolder(home);
  }
  makeFolder(home);
}

/** Replaces the repository's cache with that of a home. It takes only plain files, since a link could lead anywhere. */
export function keepCache(repository: Repository, home: string): void {
  const kept = keptFolder(repository);
  const draft = makeFolder(`${kept}.${randomHex()}`);
  const old = `${draft}.old`;
  let bytes = 0;
  const filter = (path: string) => {
    const stats = lstatSync(path);
    bytes += stats.size;
    return bytes < MAX_BYTES && (stats.isFile() || stats.isDirectory());
  };
  try {
    for (const name of KEPT) {
      const path = join(home, name);
      if (isFolder(path) && realPath(path) === path) cpSync(path, join(draft, name), { ...COPY, filter });
    }
    if (existsSync(kept)) renameSync(kept, old);
    if (bytes > 0 && bytes < MAX_BYTES) renameSync(draft, kept);
  } finally {
    for (const folder of [draft, old]) removeFolder(folder);
  }
}

/** One of the user's own caches, which commands may read but never write. */
export interface WarmCache {
  source: string;
  /** Its place in a private home, where links to its entries stand beside whatever the tool fetches. */
  name?: string;
  /** The entries to link, for a checkout that has these files. */
  entries?(files: string[]): string[];
}

export function warmCaches(): WarmCache[] {
  const { env } = process;
  const inHome = (name: string) => join(homedir(), name);
  const cargo = env.CARGO_HOME ?? inHome('.cargo');
  const gradle = env.GRADLE_USER_HOME ?? inHome('.gradle');
  const npm = join(env.npm_config_cache ?? env.NPM_CONFIG_CACHE ?? inHome('.npm'), '_cacache/content-v2');
  const linked = (name: string, source: string, depth: number, manifest = /./): WarmCache => ({
    name,
    source,
    entries: (files) => (files.some((file) => manifest.test(basename(file))) ? entriesAt(source, depth) : []),
  });
  const tools = ['ms-playwright', 'Cypress', 'node-gyp'];
  return [
    { name: '.npm/_cacache/content-v2', source: npm, entries: lockedPackages },
    ...['cache', 'src', 'index'].map((part) =>
      linked(
        `.cargo/registry/${part}`,
        join(cargo, 'registry', part),
        part === 'index' ? Infinity : 2,
        /^Cargo\.toml$/,
      ),
    ),
    linked('.cargo/git/db', join(cargo, 'git/db'), 1, /^Cargo\.toml$/),
    linked('.m2/repository', inHome('.m2/repository'), Infinity, /^pom\.xml$/),
    linked('.m2/wrapper/dists', inHome('.m2/wrapper/dists'), 1),
    linked('.gradle/wrapper/dists', join(gradle, 'wrapper/dists'), 3),
    linked(
      '.cache/node/corepack',
      env.COREPACK_HOME ?? join(xdgFolder('CACHE', '.cache'), 'node/corepack'),
      3,
    ),
    ...inBothCacheFolders(tools).map((name) => linked(name, inHome(name), 1)),
    linked('.cache/puppeteer', inHome('.cache/puppeteer'), 2),
    { source: goDownloads() },
    { source: join(gradleCaches(), 'modules-2') },
  ].filter(({ source }) => isFolder(source));
}

/** Go can use this folder as a module proxy. */
export function goDownloads(): string {
  const { GOMODCACHE, GOPATH } = process.env;
  return join(
    GOMODCACHE || join(GOPATH?.split(':')[0] || join(homedir(), 'go'), 'pkg/mod'),
    'cache/download',
  );
}

/** Gradle can use this folder as a read-only cache. */
export const gradleCaches = () => join(process.env.GRADLE_USER_HOME ?? join(homedir(), '.gradle'), 'caches');

/** A tool's notes on its own downloads, and its locks. It rewrites them in place, and does well without them. */
const BOOKKEEPING =
  /^_remote\.repositories$|^resolver-status\.properties$|\.(?:lastUpdated|lck|lock|sha1)$|^\.links$/;

/** The entries that are `depth` levels below a folder, and the files above those. */
function entriesAt(root: string, depth: number, folder = root): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (BOOKKEEPING.test(entry.name)) return [];
    return depth > 1 && entry.isDirectory() ? entriesAt(root, depth - 1, path) : [relative(root, path)];
  });
}

/** Whether a tool rewrites this entry of a cache in place, so that a link to a read-only file will not do. */
export const isRewritten = (path: string): boolean =>
  /\/maven-metadata[^/]*$|-SNAPSHOT\/[^/]+$|\/lastKnownGood\.json$|\/registry\/index\/[^/]+\/(?!\.git\/)/.test(
    path,
  );

/** npm keeps a package under the hash that the lockfile gives it. */
function lockedPackages(files: string[]): string[] {
  return files
    .filter((file) => /^(?:package-lock|npm-shrinkwrap)\.json$/.test(basename(file)))
    .flatMap((file) => [...readFileSync(file, 'utf8').matchAll(/"(sha\d+)-([\w+/=]+)"/g)])
    .map(([, kind, hash = '']) => {
      const hex = Buffer.from(hash, 'base64').toString('hex');
      return `${kind}/${hex.slice(0, 2)}/${hex.slice(2, 4)}/${hex.slice(4)}`;
    });
}
