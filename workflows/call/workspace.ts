import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { holdsHome } from '../../base/boundary/credentials.ts';
import { ignoredAmong, isRepository, toRaw } from '../../base/boundary/view/listing.ts';
import { refuseWideWorkspace } from '../../base/boundary/view.ts';
import { sendableFolder } from '../../base/config/bounds.ts';
import type { Config } from '../../base/config/schema.ts';
import { tryOr } from '../../base/errors.ts';
import { ancestors, findRepositoryRoot, isInside } from '../../base/os/paths.ts';

/** A vendor heeds these only in its workspace or above it, so a wider workspace would lift their denials. */
const DENYING_FILES = [
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.codex/config.toml',
  '.geminiignore',
];

/**
 * The workspace of a read-only call that names none: as much of the repository around the real path `here` as may be
 * sent. It gives nothing if that is no more than `here` itself.
 */
export async function widerWorkspace(here: string, config: Config): Promise<string | undefined> {
  const root = findRepositoryRoot(here);
  if (!root || root === here || holdsHome(root) || !isRepository(root)) return undefined;
  const folders = ancestors(here).filter((folder) => isInside(folder, root));
  const last = folders.findIndex((folder, index) => {
    const above = folders[index + 1];
    const hasRules = DENYING_FILES.some((name) => existsSync(join(folder, name)));
    return !above || hasRules || !isSendable(folder, config) || !isSendable(above, config);
  });
  if (last === 0) return undefined;
  // The repository's view would hide a folder that Git ignores, although the question was asked in it.
  const ignored = await ignoredAmong(root, [toRaw(relative(root, here))]).catch(() => undefined);
  return ignored?.size === 0 ? folders[last] : undefined;
}

const isSendable = (folder: string, config: Config) =>
  tryOr(() => refuseWideWorkspace(sendableFolder(folder, '--cwd', config)) === undefined, false);
