import { credentialPaths, KEY_FOLDER, SYSTEM_FOLDER } from '../../base/boundary/credentials.ts';
import { sendableFolder, sendablePath } from '../../base/config/bounds.ts';
import type { Config } from '../../base/config/schema.ts';
import { UsageError } from '../../base/errors.ts';
import { join, resolve } from '../../base/os/path.ts';
import { isInside, realPath } from '../../base/os/paths.ts';
import { hasSecretName } from '../../base/secrets/file-names.ts';
import { pathFrom } from '../../wrapper/call/resolve.ts';
import type { CallInput } from './options.ts';

/** Hosts keep the user's own work in these folders of their homes. */
const USERS_WORK = ['worktrees', 'plans'];

/** The real path of a file that may be attached. */
export function attachableFile(path: string, config: Config, flag = '--file'): string {
  const real = sendablePath(path, flag, config);
  refuseSecretPlace(flag, path, real);
  return real;
}

/** The real paths of the folders that `--add-dir` names, if the vendor may read them all. */
export function addedFolders(
  { addDir = [], sandbox = 'read-only' }: CallInput,
  config: Config,
  here?: string,
): string[] {
  if (addDir.length > 0 && sandbox !== 'read-only')
    throw new UsageError(
      `--add-dir cannot be combined with --sandbox ${sandbox}, in which the vendor might write there`,
      'Attach the files that it needs with --file, or read the folder in a read-only call.',
    );
  const folders = addDir.map((given) => {
    const path = pathFrom(here, given);
    const real = sendableFolder(path, '--add-dir', config);
    refuseSecretPlace('--add-dir', path, real);
    return real;
  });
  return [...new Set(folders)];
}

function refuseSecretPlace(flag: string, given: string, real: string): void {
  const why = findObjection(resolve(given), real);
  if (why)
    throw new UsageError(`${flag} ${given} ${why}`, 'Copy only what the vendor needs to a file of its own.');
}

function findObjection(given: string, real: string): string | undefined {
  if (SYSTEM_FOLDER.test(real) || /^\/proc\//.test(given))
    return 'is a device or a part of the running system';
  const secret = [given, real].find((path) => hasSecretName(path) || KEY_FOLDER.test(path));
  if (secret) return `has a name that is used for secrets (${secret})`;
  for (const place of credentialPaths().filter(Boolean)) {
    const realPlace = realPath(place);
    if (USERS_WORK.some((name) => isHostsHome(place) && isInside(real, join(realPlace, name)))) continue;
    if ([realPlace, resolve(place)].some((path) => isInside(real, path) || isInside(path, real)))
      return `overlaps ${place}, where credentials or private state are kept`;
  }
  return undefined;
}

const isHostsHome = (place: string) => /\/\.(?:claude|codex)$/.test(place);
