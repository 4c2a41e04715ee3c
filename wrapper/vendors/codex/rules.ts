import { existsSync, mkdirSync, rmdirSync } from 'node:fs';
import { existingCredentials } from '../../../base/boundary/credentials.ts';
import { ownVariable } from '../../../base/config/environment.ts';
import { NeverSend } from '../../../base/config/never-send.ts';
import { tryOr } from '../../../base/errors.ts';
import type { JsonObject } from '../../../base/json.ts';
import { basename, dirname, join } from '../../../base/os/path.ts';
import { ancestors, expandHome, isFolder, isInside, isSystemPath, realPath } from '../../../base/os/paths.ts';
import { programFolders, toolchainFolders } from '../../../base/os/toolchains.ts';
import type { Halt } from '../../../classifier/evidence.ts';
import { NotKept, refuseCrowd } from '../settings.ts';
import type { AttemptRequest } from '../vendor.ts';
import { isAtLeast } from '../version.ts';
import { type Access, accessAt, matchesOf, narrowest, type Policy } from './policy.ts';

type Rules = Map<string, Access>;

interface Permissions {
  settings: JsonObject;
  /** The protected paths that do not exist. */
  reserved: string[];
}

/** 0.162.0 leaves a path open if it has a tab or a line break. This is the oldest build seen to deny it. */
const KEEPS_LINE_BREAKS = '0.177.3';
const PROFILE = 'agy-dispatch';
/** On macOS, `:minimal` leaves out parts of these, and `git` and `python3` need them. */
const SYSTEM = ['/usr', '/Library/Developer', '/Applications/Xcode.app'];
/** Codex hands the profile to its sandbox as one argument, which Linux limits to 128 KiB. */
const MAX_RULE_BYTES = 125_000;
/** These are in so many folders, and tell so little, that a folder is not fixed in place for them. */
const LITTER = /\/(__pycache__|\.DS_Store)$/;

/** The view as a permission profile, narrowed by each of the user's own. */
export function permissionsOf(request: AttemptRequest, policies: Policy[]): Permissions | Halt {
  const rules = denyGlobs(narrow(rulesOfView(request), policies), policies);
  // The user handed these files over, and Codex starts its own program inside the sandbox.
  const attached = request.attachments?.map(({ path }) => dirname(path)) ?? [];
  for (const path of [...attached, ...installFolders()])
    if (accessAt(rules, path) === 'deny') rules.set(path, 'read');
  refuseBlinding(request, rules, policies);

  // Codex guards a missing `.git` by itself, and an empty one would pass for a repository.
  const reserved = (request.view?.protectedPaths ?? []).filter(
    (path) => !existsSync(path) && basename(path) !== '.git' && accessAt(rules, dirname(path)) === 'write',
  );
  const needed = withFixedFolders(withoutIdle(rules), reserved);
  const crowd = refuseCrowd([...needed.keys()], MAX_RULE_BYTES);
  if (crowd) return crowd;
  const unspelt = [...needed.keys()].find((path) => /[\t\n\r]/.test(path));
  if (unspelt && !isAtLeast(request.version, KEEPS_LINE_BREAKS))
    return { cause: 'cannot-hide', detail: JSON.stringify(unspelt) };

  const filesystem = Object.fromEntries([
    [':minimal', 'read'],
    // In this form Codex takes a path as it stands, even with `*` or `[` in it.
    ...[...needed].map(([path, access]) => [path, { '.': access }]),
  ]);
  return { reserved, settings: { default_permissions: PROFILE, permissions: { [PROFILE]: { filesystem } } } };
}

function rulesOfView({ view, cwd, profile, config }: AttemptRequest): Rules {
  const { roots = [], hidden = [], protectedPaths = [] } = view ?? {};
  const neverSend = new NeverSend(config);
  const isOutside = (path: string) => !roots.some((root) => isInside(realPath(path), root));
  // Of the links, only one to a folder on PATH is needed. Any other lies in a folder that is shown.
  const tools = [...SYSTEM.filter(isFolder), ...toolchainFolders()].filter(
    (path) =>
      (isFolder(path) || realPath(path) === path) && isOutside(path) && !neverSend.entryCovering(path),
  );
  const neverSent = (config.never_send ?? []).map((entry) => realPath(expandHome(entry))).filter(existsSync);
  const give = (access: Access, paths: string[]) => paths.map((path) => [path, access] as const);
  return new Map([
    ...give('read', [...tools, ...roots, ...protectedPaths.filter((path) => view?.holds(path))]),
    ...give('write', profile === 'edit' ? [cwd] : []),
    ...give('deny', [...existingCredentials(), ...neverSent].filter(isOutside)),
    ...hidden.map(({ path }) => [path, 'deny'] as const),
  ]);
}

/** Codex's own program, with the `rg` that it ships. pnpm keeps the program in a package beside the launcher's. */
function installFolders(): string[] {
  const folders = programFolders(ownVariable('CODEX_BIN') ?? 'codex').map((path) =>
    realPath(path).replace(/(?<=\/\.pnpm)\/.*/s, ''),
  );
  return [...folders, ...folders.map((path) => join(path, '../codex-path')).filter(isFolder)];
}

function narrow(ours: Rules, policies: Policy[]): Rules {
  const theirs = policies.map(({ paths }) => paths);
  const named = new Set(theirs.flatMap((rules) => [...rules.keys()]));
  const rules: Rules = new Map();
  for (const path of [...ours.keys(), ...named]) {
    const allowed = narrowest(...theirs.map((own) => accessAt(own, realPath(path))));
    // A system folder that the user has not granted is left to `:minimal`, which a denial would override.
    const isLeft = isSystemPath(path) && (named.has(path) ? allowed !== 'deny' : ours.get(path) !== 'deny');
    const access = narrowest(accessAt(ours, path), allowed);
    if (access !== 'deny' || !isLeft) rules.set(path, access);
  }
  return rules;
}

function denyGlobs(rules: Rules, policies: Policy[]): Rules {
  const ways = new Set([...rules].flatMap(([path, access]) => (access === 'deny' ? [] : ancestors(path))));
  const isOpen = (path: string) => ways.has(path) || accessAt(rules, path) !== 'deny';
  const globs = policies.flatMap(({ deniedGlobs }) => deniedGlobs);
  const denied = new Set(globs.flatMap(({ folder, parts }) => matchesOf(folder, parts, isOpen)));
  const kept = [...rules].filter(([path]) => !ancestors(path).some((folder) => denied.has(folder)));
  return new Map([...kept, ...[...denied].map((path) => [path, 'deny'] as const)]);
}

/** Codex reports success even if the model could read nothing, so such a run is not started. */
function refuseBlinding({ view, cwd, profile }: AttemptRequest, rules: Rules, policies: Policy[]): void {
  const files = policies.map(({ file }) => file);
  const refuse = (what: string) =>
    new NotKept(`the permission profile in ${files.join(' and ')} does not let Codex ${what}`);
  if (policies.some(({ showsSystem }) => !showsSystem))
    throw refuse('start a command, for which it needs ":minimal" = "read"');
  const closed = view?.roots.find((root) => accessAt(rules, root) === 'deny');
  if (closed) throw refuse(`read ${closed}`);
  if (profile === 'edit' && ![...rules.values()].includes('write')) throw refuse(`write in ${cwd}`);
}

/** Drops each rule that changes nothing. Every rule costs a mount, and a denial tells the model the path's name. */
function withoutIdle(rules: Rules): Rules {
  const changes = ([path, access]: [string, Access]) =>
    path !== '/' &&
    (access !== accessAt(rules, dirname(path)) || (access === 'deny' && isUnderMinimal(path)));
  const isUnderMinimal = (path: string) =>
    isSystemPath(path) && !ancestors(dirname(path)).some((folder) => folder !== '/' && rules.has(folder));
  return new Map([...rules].filter(changes));
}

/**
 * A rule stays with its path, so after `mv config old` the next command could read `old/.env`. A folder that has
 * a rule of its own is a mount, and cannot be moved.
 */
function withFixedFolders(rules: Rules, reserved: string[]): Rules {
  const above = [...rules.keys()]
    .filter((path) => !LITTER.test(path) && (existsSync(path) || reserved.includes(path)))
    .flatMap((path) => ancestors(dirname(path)))
    .filter((folder) => accessAt(rules, folder) === 'write');
  return new Map([...rules, ...above.map((folder) => [folder, 'write'] as const)]);
}

/**
 * Makes an empty folder at each path, and returns the function that removes them. To protect a missing path, Codex
 * would put an empty file at its first missing part, which blocks all of `.github` for the sake of `.github/hooks`,
 * and stays if the run is killed. Git does not see an empty folder.
 */
export function reserve(paths: string[]): () => void {
  const missing = new Set(paths.flatMap(ancestors).filter((path) => !existsSync(path)));
  for (const path of paths) tryOr(() => mkdirSync(path, { recursive: true }), undefined);
  return () => {
    // A folder in which the run has made a file stays.
    for (const path of [...missing].sort().reverse()) tryOr(() => rmdirSync(path), undefined);
  };
}
