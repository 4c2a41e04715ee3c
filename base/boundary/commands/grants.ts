import { existsSync } from 'node:fs';
import { sendablePath } from '../../config/bounds.ts';
import type { Config } from '../../config/schema.ts';
import { UsageError } from '../../errors.ts';
import type { Repository } from '../../git/repository.ts';
import type { Options, RequestOf } from '../../options.ts';
import { dirname, resolve } from '../../os/path.ts';
import { expandHome, isInside, realPath } from '../../os/paths.ts';
import { maskSecrets } from '../../secrets/find.ts';

export const grantOptions = {
  allowNetwork: {
    type: 'boolean',
    commandLineOnly: true,
    group: 'access',
    describe:
      "Give the verify commands the network and this machine's services, such as a database (default: neither)",
  },
  allowRead: {
    type: 'paths',
    commandLineOnly: true,
    group: 'access',
    describe: 'A file or a folder that the commands may read besides their checkout',
  },
  passEnv: {
    type: 'list',
    group: 'access',
    value: 'NAME',
    describe: 'An environment variable to pass to the commands, which otherwise get only a few harmless ones',
  },
  confine: {
    type: 'boolean',
    negatable: true,
    group: 'access',
    describe: 'Run the commands in a sandbox (the default). --no-confine gives them your full rights',
  },
} as const satisfies Options;

export type Grants = RequestOf<typeof grantOptions>;

/** What the caller and the user's file allow between them. Its paths are absolute, with their links not followed. */
export type Granted = Required<Omit<Grants, 'confine'>>;

export function gatherGrants(given: Grants, { root, commonDir }: Repository, config: Config): Granted {
  // A linked worktree has the grants of its main checkout.
  const covers = (folder: string) =>
    [root, dirname(commonDir)].some((path) => isInside(path, realPath(expandHome(folder))));
  const stored = Object.entries(config.grants ?? {}).flatMap(([folder, own]) =>
    covers(folder) ? [own] : [],
  );
  const named = (given.allowRead ?? []).map((path) => path && resolve(expandHome(path)));
  const allowRead = [
    ...named,
    ...stored.flatMap(({ allow_read = [] }) => allow_read.map((path) => resolve(root, expandHome(path)))),
  ];
  // What a command prints may go to a vendor.
  for (const path of allowRead) sendablePath(path, '--allow-read', config);
  const absent = named.find((path) => !existsSync(path));
  if (absent) throw new UsageError(`--allow-read ${absent} does not exist`, 'Name a file or a folder.');

  const passEnv = [...(given.passEnv ?? []), ...stored.flatMap(({ pass_env = [] }) => pass_env)];
  checkPassEnv(passEnv);
  return {
    allowNetwork: given.allowNetwork === true || stored.some(({ allow_network }) => allow_network),
    allowRead: allowRead.filter((path) => existsSync(path)),
    passEnv,
  };
}

/** The refusal quotes nothing, since what was given may be a secret. */
export function checkPassEnv(names: string[] = []): void {
  const isName = (name: string) =>
    /^[A-Za-z_]\w*$/.test(name) && (name in process.env || maskSecrets(name) === name);
  if (!names.every(isName))
    throw new UsageError(
      "--pass-env takes only a variable's name, without a value",
      'Export the variable, and give --pass-env once for each name, as in `--pass-env DATABASE_URL`.',
    );
}
