import { constants, copyFileSync, lstatSync, symlinkSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { rmSync } from '../../os/files.ts';
import { entriesOf } from '../../os/folders.ts';
import { dirname, homedir, join, relative } from '../../os/path.ts';
import { isFolder, isInside, realPath } from '../../os/paths.ts';
import { toolchainHomeFiles } from '../../os/toolchains.ts';
import { makeFolder } from '../../store/files.ts';
import { goDownloads, gradleCaches, isRewritten, PNPM_STORE, type WarmCache } from './caches.ts';
import type { Settings } from './registries.ts';
import type { Variables } from './variables.ts';

/** What a private home shows of the user's own. */
export interface Furniture {
  settings: Settings[];
  caches: WarmCache[];
  /** Each of these paths that lies in the user's home gets a link at the same place. */
  granted: string[];
}

const GIT_CONFIG = '[user]\nname = agy-dispatch\nemail = agy-dispatch@example.invalid\n';
/** Tools write to these, so no grant may turn one into a link. */
const WRITTEN = '.cache .cargo .config .gradle .local/share .local/state .m2 .npm .yarn go'.split(' ');
const PNPM_SETTINGS = ['.config/pnpm/rc', 'Library/Preferences/pnpm/rc'];

const statsOf = (path: string) => lstatSync(path, { throwIfNoEntry: false });

/** Furnishes a home in which no command has run yet, for a checkout that has these files. */
export function furnish(home: string, { settings, caches, granted }: Furniture, files: string[]): void {
  const folders = new Set<string>();
  /** The first to claim a place has it, and nothing is ever made through a link. */
  function place(name: string, make: (path: string) => void): void {
    const path = join(home, name);
    const folder = dirname(path);
    if (!folders.has(folder) && realPath(folder) === folder) folders.add(makeFolder(folder));
    if (folders.has(folder) && !statsOf(path)) make(path);
  }
  const write = (name: string, text: string) => place(name, (path) => writeFileSync(path, text));
  const link = (name: string, source: string) => place(name, (path) => symlinkSync(source, path));
  /** A link inside a cache may lead out of it, so only the sandbox follows one. */
  function seed(name: string, source: string): void {
    const stats = statsOf(source);
    if (stats?.isFile() && isRewritten(source)) {
      // The repository's cache may hold an older index than the user's.
      const kept = statsOf(join(home, name));
      if (kept?.isFile() && kept.mtimeMs < stats.mtimeMs) rmSync(join(home, name));
      place(name, (path) => copyFileSync(source, path, constants.COPYFILE_FICLONE));
    } else if (stats) link(name, source);
  }

  for (const name of WRITTEN) makeFolder(join(home, name));
  const texts: Record<string, string> = { '.gitconfig': GIT_CONFIG, ...toolchainHomeFiles() };
  for (const { name, source, text } of settings) {
    if (granted.some((path) => realPath(path) === realPath(source))) link(name, realPath(source));
    else texts[name] = text;
  }
  // Where the home and the checkout are two mounts, pnpm would put its store in the checkout.
  for (const name of PNPM_SETTINGS) texts[name] = `${texts[name] ?? ''}store-dir=${join(home, PNPM_STORE)}\n`;
  for (const [name, text] of Object.entries(texts)) write(name, text);

  for (const { name = '', source, entries } of caches) {
    const real = realPath(source);
    for (const entry of entries?.(files) ?? []) seed(join(name, entry), join(real, entry));
  }

  for (const path of granted.toSorted()) {
    const own = [homedir(), realPath(homedir())].find((folder) => isInside(path, folder));
    if (!own) continue;
    const name = relative(own, path);
    // A folder that is there already gets a link to each entry instead.
    const entries = statsOf(join(home, name))?.isDirectory() ? entriesOf(path) : [{ name: '' }];
    for (const entry of entries) link(join(name, entry.name), join(realPath(path), entry.name));
  }
}

/** The variables that point tools at a private home and temporary folder, and at the caches that they can layer. */
export function homeVariables(
  home: string,
  tmp: string,
  given: Variables,
  settings: Settings[],
  hasNetwork: boolean,
): Variables {
  const stored = settings.find(({ name }) => name.endsWith('go/env'))?.text.match(/^GOPROXY=(.+)/m)?.[1];
  const goProxy = given.GOPROXY || stored || 'https://proxy.golang.org,direct';
  // Java asks the system for both folders, and ignores the variables.
  const java = `"-Duser.home=${home}" "-Djava.io.tmpdir=${tmp}" ${given.JAVA_TOOL_OPTIONS ?? ''}`;
  return {
    HOME: home,
    TMPDIR: tmp,
    JAVA_TOOL_OPTIONS: java.trim(),
    ...(isFolder(goDownloads()) && {
      GOPROXY: `${pathToFileURL(realPath(goDownloads()))},${goProxy}`,
      // Private modules pass every proxy by, and so the cache too. With no network, none can learn their names.
      ...(!hasNetwork && { GONOPROXY: 'none' }),
    }),
    ...(isFolder(join(gradleCaches(), 'modules-2')) && { GRADLE_RO_DEP_CACHE: realPath(gradleCaches()) }),
  };
}
