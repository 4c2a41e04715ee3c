import { existsSync, readFileSync } from 'node:fs';
import { stateHome } from '../../config/environment.ts';
import type { Config } from '../../config/schema.ts';
import { MachineError, tryOr } from '../../errors.ts';
import type { Repository } from '../../git/repository.ts';
import { basename, homedir, join, relative, resolve } from '../../os/path.ts';
import { ancestors, expandHome, isInside, realPath } from '../../os/paths.ts';
import { accessTo, type Confinement, layersOf } from '../../os/sandbox/confinement.ts';
import type { Sandbox } from '../../os/sandbox/sandbox.ts';
import { couldNotStart, inShell, shellQuote } from '../../os/shell.ts';
import { toolchainFolders, toolchainVariables } from '../../os/toolchains.ts';
import { MASK } from '../../secrets/find.ts';
import { safeLine } from '../../secrets/scrub.ts';
import { makeFolder, writePrivate } from '../../store/files.ts';
import { bookkeep } from '../../warnings.ts';
import { existingCredentials, holdsHome } from '../credentials.ts';
import { keepCache, restoreCache, warmCaches } from './caches.ts';
import type { Boundary, CommandPlace, Role } from './contract.ts';
import type { Granted } from './grants.ts';
import { furnish, homeVariables } from './home.ts';
import { findMissingGrant } from './missing-grant.ts';
import { readSettings, settingsAbove } from './registries.ts';
import { findSecretFiles, holdsCredential, listFiles, takeAway, valuesIn } from './secret-files.ts';
import { certificatesIn, confinedVariables } from './variables.ts';

/** What was found in a checkout before its first command, so that a file which a set-up makes stays readable. */
interface Survey {
  secrets: string[];
  gitFolders: string[];
}

export function confinedBoundary(
  sandbox: Sandbox,
  { allowNetwork, allowRead, passEnv }: Granted,
  repository: Repository,
  config: Config,
  maskVariables: (output: string) => string,
): Boundary {
  const { root, gitDir, commonDir } = repository;
  const granted = allowRead.map((path) => realPath(path));
  const toolchains = toolchainFolders().filter((folder) => !isSource(folder, root));
  const settings = readSettings(passEnv);
  const caches = warmCaches();
  const credentials = existingCredentials();
  const secretValues = new Set(
    valuesIn(
      granted.filter((path) => credentials.includes(path) || findSecretFiles('/', [path], ['/']).length > 0),
    ),
  );
  const summary = { sandbox: sandbox.name, left_open: [] as string[] };
  const latest = new Map<string, { home: string; confinement: Confinement }>();

  const hasNetwork = (role: Role) => allowNetwork || role === 'setup';
  const variablesOf = (role: Role) => ({
    ...toolchainVariables(),
    ...confinedVariables(passEnv, hasNetwork(role)),
  });

  /** The survey lies beside the home, out of the commands' reach, and shows that the home is furnished. */
  function prepare(folder: string, checkout: string, untracked: string[]): Survey {
    const record = join(folder, 'survey.json');
    if (existsSync(record)) return JSON.parse(readFileSync(record, 'utf8'));
    const files = listFiles(checkout);
    restoreCache(repository, join(folder, 'home'));
    furnish(join(folder, 'home'), { settings, caches, granted: allowRead }, files);
    makeFolder(join(folder, 'tmp'));
    const survey = {
      secrets: findSecretFiles(checkout, files, untracked),
      gitFolders: files.filter((path) => basename(path) === '.git'),
    };
    writePrivate(record, JSON.stringify(survey));
    return survey;
  }

  function launch(
    command: string,
    { role, cwd, home: given, untracked, readOnly = [], timeoutMs, signal }: CommandPlace,
  ) {
    const folder = realPath(given);
    const [home, tmp] = [join(folder, 'home'), join(folder, 'tmp')];
    const checkout = untracked ? root : realPath(cwd);
    const survey = prepare(folder, checkout, untracked ?? []);
    for (const value of valuesIn(survey.secrets)) secretValues.add(value);
    const secrets = survey.secrets.filter((path) => !granted.includes(join(root, relative(checkout, path))));

    const variables = variablesOf(role);
    // Only bubblewrap hides that a file exists, and a tool gives up on settings that it finds but cannot read.
    const above = sandbox.name === 'bubblewrap' ? [] : settingsAbove(checkout, settings);
    const named = [...allowRead, ...above].map((path) => realPath(path));
    const shown = [
      ...toolchains,
      ...caches.map(({ source }) => source),
      ...certificatesIn(variables),
      ...settings.flatMap(({ certificates }) => certificates),
      ...objectFolders(join(commonDir, 'objects')),
      ...allowRead,
      ...above,
    ].filter((path) => !isInside(realPath(path), checkout));
    const closed = untracked
      ? [join(commonDir, 'config')].filter(holdsCredential)
      : [root, commonDir, ...(config.never_send ?? []).map(expandHome)];
    const confinement = {
      read: [...shown, ...readOnly, ...(untracked ? [gitDir, commonDir, ...survey.gitFolders] : [])],
      write: [checkout, home, tmp],
      hide: [...[...closed, ...credentials].filter((path) => !named.includes(realPath(path))), ...secrets],
      network: hasNetwork(role),
      localServices: allowNetwork,
    };
    // To hide a file, Landlock would have to forbid new files beside it, and no install would work.
    const away = !untracked && sandbox.name === 'landlock' ? secrets : [];
    const putBack = takeAway(away, join(folder, 'secrets'));
    latest.set(cwd, { home, confinement });
    const open = sandbox.leftOpen(confinement);
    summary.left_open.push(...open.filter((sentence) => !summary.left_open.includes(sentence)));
    const env = {
      ...variables,
      ...homeVariables(home, tmp, variables, settings, hasNetwork(role)),
      PWD: cwd,
    };
    // Git would take a hidden file for a changed one, and fail on it.
    const overlook = `git update-index --assume-unchanged -- ${secrets.map(shellQuote).join(' ')} 2>/dev/null; `;
    const script = untracked || secrets.length === 0 ? command : overlook + command;
    return { ...sandbox.wrap({ ...inShell(script), cwd, env, timeoutMs, signal }, confinement), putBack };
  }

  /** For a path as a command in `cwd` saw it, the user's own path that it lacked. */
  function unreachableFrom(cwd: string): (path: string) => string | undefined {
    const last = latest.get(cwd);
    if (!last) return () => undefined;
    const { home, confinement } = last;
    const layers = layersOf(confinement, {});
    const [checkout = cwd] = confinement.write;
    return (seen) => {
      const path = isInside(seen, home) && !existsSync(seen) ? join(homedir(), relative(home, seen)) : seen;
      const real = realPath(path);
      if (!existsSync(real) || accessTo(real, layers) !== 'hide') return undefined;
      if (isInside(real, checkout)) return join(root, relative(checkout, real));
      const isOurs = isInside(real, realPath(stateHome())) || isInside(checkout, real);
      return isOurs || holdsHome(real) || /^\/(?:proc|dev)\/|^\/[^/]*$|\/tmp$/.test(real) ? undefined : path;
    };
  }

  const mask = (output: string) =>
    [...secretValues]
      .sort((one, other) => other.length - one.length)
      .reduce((text, value) => text.replaceAll(value, MASK), maskVariables(output));

  return {
    launch,
    checkStarted(ending, output) {
      if (!sandbox.failedToStart(ending)) return;
      throw new MachineError(
        `${sandbox.name} could not make its sandbox: ${safeLine(output, 300) || 'it gave no reason'}`,
        'Run `agy-dispatch doctor` to see which sandbox this machine has, and then try again.',
      );
    },
    couldNotStart: ({ command, exit_code }, cwd) => couldNotStart(command, exit_code, cwd),
    keepCache: (folder) =>
      bookkeep("keep the repository's package cache", () =>
        keepCache(repository, join(realPath(folder), 'home')),
      ),
    mask,
    missingGrant: (failed) =>
      findMissingGrant({
        ...failed,
        variables: { ...variablesOf(failed.role), HOME: '', TMPDIR: '' },
        hasNetwork: hasNetwork(failed.role),
        settings: settings.filter(({ source }) => !granted.includes(realPath(source))),
        unreachable: unreachableFrom(failed.cwd),
      }),
    summary,
  };
}

/** PATH may lead into the user's working tree. Of that, only installed packages count as a toolchain. */
function isSource(folder: string, root: string): boolean {
  const isInstalled = (path: string) =>
    basename(path) === 'node_modules' ||
    ['pyvenv.cfg', 'conda-meta'].some((name) => existsSync(join(path, name)));
  return isInside(folder, root) && !holdsHome(root) && !ancestors(folder).some(isInstalled);
}

/** A clone borrows the repository's objects, and that may borrow from others in turn. */
function objectFolders(objects: string, found = new Set<string>()): Set<string> {
  if (found.has(objects)) return found;
  found.add(objects);
  const borrowed = tryOr(() => readFileSync(join(objects, 'info/alternates'), 'utf8'), '');
  for (const line of borrowed.split('\n')) {
    const other = resolve(objects, line);
    if (basename(other) === 'objects') objectFolders(other, found);
  }
  return found;
}
