import { existsSync } from 'node:fs';
import { messageOf, tryOr } from '../../base/errors.ts';
import { findRepository } from '../../base/git/repository.ts';
import { readText } from '../../base/input.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import { basename, dirname, homedir, join, relative } from '../../base/os/path.ts';
import { ancestors, findRepositoryRoot, isFolder, isInside, realPath } from '../../base/os/paths.ts';
import type { Halt } from '../../classifier/evidence.ts';
import type { Call } from './vendor.ts';

const MAX_BYTES = 4 << 20;

/** A setting that cannot be carried over. The message names its file and key, and never its value. */
export class NotKept extends Error {}

export function refuseNotKept(error: unknown): Halt {
  if (error instanceof NotKept) return { cause: 'route-not-kept', detail: error.message };
  throw error;
}

/** A missing or empty file has no settings. */
export async function readSettings(path: string, parse: (text: string) => unknown): Promise<JsonObject> {
  if (!existsSync(path)) return {};
  const text = await readText({ path, label: 'the settings file', maxBytes: MAX_BYTES }).catch((error) => {
    throw new NotKept(messageOf(error));
  });
  // The parser's own message is dropped, because it quotes the file.
  const settings = text.trim() === '' ? {} : tryOr(() => parse(text), undefined);
  if (isObject(settings)) return settings;
  throw new NotKept(`${path} cannot be parsed`);
}

export function pick(settings: JsonObject, keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(settings).filter(([key]) => keys.includes(key)));
}

export interface Project {
  /** The folders in which the user may have started the vendor: the cwd, and those above it in its repository. */
  starts: string[];
  /** Each folder that may hold a project's settings, with the folder that its rules describe in this run. */
  sources: { folder: string; base: string }[];
  /** Where a path of the user's checkout lies in this copy or linked worktree. Any other path stays as it is. */
  inWorktree(path: string, quote?: (folder: string) => string): string;
}

/** Our copies and linked worktrees lack untracked settings, so those of the checkouts that they come from count too. */
export async function locateProject({ cwd, copyOf }: Pick<Call, 'cwd' | 'copyOf'>): Promise<Project> {
  const root = findRepositoryRoot(cwd) ?? cwd;
  const origins = [copyOf ?? root, await mainCheckout(copyOf ?? root)].flatMap((origin) =>
    origin && origin !== root ? [origin] : [],
  );
  const home = realPath(homedir());
  const starts = ancestors(cwd).filter((folder) => isInside(folder, root));
  const own = [cwd, ...origins.map(dirname)].flatMap(ancestors).filter((folder) => !isInside(home, folder));
  const twins = origins.flatMap((origin) =>
    starts.map((base) => ({ folder: join(origin, relative(root, base)), base })),
  );
  return {
    starts,
    sources: [...[...new Set(own)].map((folder) => ({ folder, base: folder })), ...twins],
    inWorktree(path, quote = String) {
      const origin = origins.find((folder) => isInside(path, folder));
      return origin && !isInside(path, root) ? quote(root) + path.slice(origin.length) : path;
    },
  };
}

async function mainCheckout(root: string): Promise<string | undefined> {
  if (isFolder(join(root, '.git'))) return undefined;
  // A worktree whose repository is gone has no main checkout.
  const repository = await findRepository(root).catch(() => undefined);
  return repository && basename(repository.commonDir) === '.git' ? dirname(repository.commonDir) : undefined;
}

/** About what a vendor writes around each path. */
const RULE_BYTES = 55;

/** Refuses a run whose rules, one for each path, would not fit on a command line that the vendor builds. */
export function refuseCrowd(paths: string[], maxBytes: number): Halt | undefined {
  const quoted = paths.map((path) => JSON.stringify(path));
  if (Buffer.byteLength(quoted.join('')) + paths.length * RULE_BYTES <= maxBytes) return undefined;
  const example = quoted[paths.length >> 1];
  return {
    cause: 'cannot-hide',
    detail: `it cannot take ${paths.length} separate rules, and one ignored folder needs only one; an example is ${example}`,
  };
}
