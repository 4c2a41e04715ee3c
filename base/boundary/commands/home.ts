import { constants, copyFileSync, existsSync, lstatSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isFolder, isInside, realPath } from '../../os/paths.ts';
import { toolchainHomeFiles } from '../../os/toolchains.ts';
import { entriesOf } from '../../os/tree.ts';
import { makeFolder } from '../../state/files.ts';
import { goDownloads, gradleCaches, isRewritten, type WarmCache } from './caches.ts';
import type { Settings } from './registries.ts';
import type { Variables } from './variables.ts';

/** What a private home shows of the user's own. */
export interface Furniture {
  settings: Settings[];
  caches: WarmCache[];
  /** Toolchains and granted paths. Each one that lies in the user's home gets a link at the same place. */
  toolchains: string[];
  granted: string[];
}

const GIT_CONFIG = '[user]\nname = agy-dispatch\nemail = agy-dispatch@example.invalid\n';

/** Furnishes a home in which no command has run yet, for a checkout that has these files. */
export function furnish(home: string, { settings, caches, toolchains, granted }: Furniture, files: string[]) {
  /** The first to claim a place has it, and nothing is ever made through a link. */
  function place(name: string, make: (path: string) => void): void {
    const path = join(home, name);
    if (realPath(dirname(path)) !== dirname(path) || lstatSync(path, { throwIfNoEntry: false })) return;
    makeFolder(dirname(path));
    make(path);
  }
  /** A folder that is there already gets a link to each entry instead. */
  function link(name: string, source: string): void {
    const isOurs = lstatSync(join(home, name), { throwIfNoEntry: false })?.isDirectory();
    if (isOurs) for (const entry of entriesOf(source)) link(join(name, entry.name), join(source, entry.name));
    else place(name, (path) => symlinkSync(realPath(source), path));
  }

  for (const [name, text] of Object.entries({ '.gitconfig': GIT_CONFIG, ...toolchainHomeFiles() }))
    place(name, (path) => writeFileSync(path, text));
  for (const { name, source, text } of settings) {
    if (granted.some((path) => realPath(path) === realPath(source))) link(name, source);
    else place(name, (path) => writeFileSync(path, text));
  }
  for (const { name = '', source, entries } of caches) {
    const real = realPath(source);
    for (const entry of entries?.(files) ?? []) {
      const from = join(real, entry);
      // A link inside a cache may lead out of it, so only the sandbox follows one.
      const stats = lstatSync(from, { throwIfNoEntry: false });
      const isCopied = stats?.isFile() && isRewritten(from);
      if (stats)
        place(join(name, entry), (path) =>
          isCopied ? copyFileSync(from, path, constants.COPYFILE_FICLONE) : symlinkSync(from, path),
        );
    }
  }
  // Tools write to these, so none of them may become a link.
  for (const name of ['.m2', '.cache', '.config', '.local/share', '.local/state', '.cargo', 'go'])
    makeFolder(join(home, name));
  const homes = [homedir(), realPath(homedir())];
  for (const path of [...toolchains.filter((folder) => basename(folder) !== 'bin'), ...granted].sort()) {
    const own = homes.find((folder) => isInside(path, folder));
    if (own) link(relative(own, path), path);
  }
}

/** The variables that point tools at a private home and temporary folder, and at the caches that they can layer. */
export function homeVariables(home: string, tmp: string, given: Variables, settings: Settings[]): Variables {
  const stored = settings.find(({ name }) => name.endsWith('go/env'))?.text.match(/^GOPROXY=(.+)/m)?.[1];
  const goProxy = given.GOPROXY || stored || 'https://proxy.golang.org,direct';
  // Java asks the system for both folders, and ignores the variables.
  const java = `"-Duser.home=${home}" "-Djava.io.tmpdir=${tmp}" ${given.JAVA_TOOL_OPTIONS ?? ''}`;
  return {
    HOME: home,
    TMPDIR: tmp,
    JAVA_TOOL_OPTIONS: java.trim(),
    ...(existsSync(goDownloads()) && { GOPROXY: `${pathToFileURL(realPath(goDownloads()))},${goProxy}` }),
    ...(isFolder(join(gradleCaches(), 'modules-2')) && { GRADLE_RO_DEP_CACHE: realPath(gradleCaches()) }),
  };
}
