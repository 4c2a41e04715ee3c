import { tryOr } from '../../../base/errors.ts';
import { ANY_DEPTH, type Part, parseGlob, startsWithMatch } from '../../../base/glob.ts';
import { asObject, asText, isObject, type JsonObject } from '../../../base/json.ts';
import { entriesOf } from '../../../base/os/folders.ts';
import { isAbsolute, join, tmpdir } from '../../../base/os/path.ts';
import { ancestors, expandHome, isInside, realPath } from '../../../base/os/paths.ts';
import { NotKept, type Project } from '../settings.ts';

/** Narrowest first. */
const ACCESS = ['deny', 'read', 'write'] as const;
export type Access = (typeof ACCESS)[number];

/** What one permission profile allows. */
export interface Policy {
  /** The settings file that chose the profile. */
  file: string;
  /** Real paths. The nearest one above a file decides, and a file with none is denied. */
  paths: Map<string, Access>;
  deniedGlobs: { folder: string; parts: Part[] }[];
  /** Whether commands can start. */
  showsSystem: boolean;
}

const UNLIMITED = ':danger-full-access';
const BUILT_IN = {
  ':read-only': { filesystem: { ':root': 'read' } },
  ':workspace': { filesystem: { ':root': 'read', ':workspace_roots': 'write' } },
  [UNLIMITED]: { filesystem: { ':root': 'write' } },
};
/** The plain folders at the start of a glob, and its rest. */
const GLOB = /^((?:[^*?[\]{]*\/)?)(.*[*?[\]].*)$/s;

export const narrowest = (...choices: Access[]): Access =>
  ACCESS.find((access) => choices.includes(access)) ?? 'write';

export const accessAt = (paths: Policy['paths'], path: string): Access =>
  ancestors(path)
    .map((folder) => paths.get(folder))
    .find(Boolean) ?? 'deny';

/** Whether a profile denies a real path, which need not exist. */
export const denies = ({ paths, deniedGlobs }: Policy, path: string): boolean =>
  accessAt(paths, path) === 'deny' ||
  deniedGlobs.some(
    ({ folder, parts }) =>
      isInside(path, folder) && startsWithMatch(path.slice(folder.length).split('/').filter(Boolean), parts),
  );

/** The profile that these settings choose, with its rules for the workspace set under each of `starts`. */
export function policyOf(settings: JsonObject, file: string, project: Omit<Project, 'sources'>): Policy {
  const name = asText(settings.default_permissions);
  const profiles = lineOf({ ...asObject(settings.permissions), ...BUILT_IN }, name, file);
  const added = profiles.flatMap((profile) => Object.entries(asObject(profile.workspace_roots)));
  const workspaces = [
    ...project.starts,
    ...added.flatMap(([path, isOn]) => (isOn ? [expandHome(path)] : [])),
  ];
  const places: Partial<Record<string, string[]>> = {
    ':root': ['/'],
    ':minimal': [],
    ':tmpdir': [tmpdir()],
    ':slash_tmp': ['/tmp'],
    ':workspace_roots': workspaces,
    ':project_roots': workspaces,
  };

  const policy: Policy = { file, paths: new Map(), deniedGlobs: [], showsSystem: false };
  const own = rulesOf(profiles, file);
  // A profile that grants nothing is meant as a list of denials.
  const isList = own.every(({ access }) => access === 'deny');
  const rules = isList ? rulesOf([BUILT_IN[UNLIMITED], ...profiles], file) : own;
  for (const { key, below, access } of rules) {
    const named = places[key];
    if (!named && !isAbsolute(expandHome(key)) && access === 'deny')
      throw new NotKept(`permissions in ${file} denies a place that agy-dispatch does not know`);
    // Only a denial can be a glob. A grant may end in `/**`, which adds nothing.
    const text = (below ?? (named ? '' : expandHome(key))).replace(/\/\*\*$/, '');
    const [, plain = text, glob] = (access === 'deny' && GLOB.exec(text)) || [];
    const parts = tryOr(() => parseGlob(glob ?? ''), undefined);
    if (!parts) throw new NotKept(`permissions in ${file} has a pattern that agy-dispatch cannot read`);
    const folders = named ?? [expandHome(key)].filter(isAbsolute).map((path) => (below ? path : '/'));
    const given = folders.map((folder) => realPath(join(folder, plain)));
    for (const path of new Set([...given, ...given.map((path) => project.inWorktree(path))])) {
      if (glob) policy.deniedGlobs.push({ folder: path, parts });
      else policy.paths.set(path, narrowest(access, policy.paths.get(path) ?? access));
    }
  }
  const minimal = rules.find(({ key }) => key === ':minimal')?.access;
  return { ...policy, showsSystem: (minimal ?? accessAt(policy.paths, '/usr')) !== 'deny' };
}

/** A profile, after those that it extends. */
function lineOf(profiles: JsonObject, name: string, file: string): JsonObject[] {
  const { [name]: profile, ...others } = profiles;
  if (!isObject(profile)) throw new NotKept(`default_permissions in ${file} leads to no permission profile`);
  return [...(profile.extends ? lineOf(others, asText(profile.extends), file) : []), profile];
}

/** A later profile's rule replaces an earlier one for the same place. */
function rulesOf(profiles: JsonObject[], file: string) {
  const rules = profiles
    .flatMap((profile) => Object.entries(asObject(profile.filesystem)))
    .filter(([key]) => key !== 'glob_scan_max_depth')
    .flatMap(([key, value]) => {
      const entries: [string | undefined, unknown][] = isObject(value)
        ? Object.entries(value)
        : [[undefined, value]];
      return entries.map(([below, word]) => {
        const access = ACCESS.find((known) => known === (word === 'none' ? 'deny' : word));
        if (!access) throw new NotKept(`permissions in ${file} is not valid`);
        return { key, below, access };
      });
    });
  return [...new Map(rules.map((rule) => [join(rule.key, rule.below ?? '.'), rule])).values()];
}

/**
 * The real paths that a glob matches, looking only where `isOpen` allows. Codex's own search also looks in denied
 * folders, and its sandbox cannot start once it has found a match there.
 */
export function matchesOf(path: string, parts: Part[], isOpen: (path: string) => boolean): string[] {
  const [part, ...rest] = parts;
  if (!isOpen(path)) return [];
  if (part === undefined) return [path];
  const entries = entriesOf(path);
  if (part === ANY_DEPTH) {
    const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(path, name));
    return [
      ...matchesOf(path, rest, isOpen),
      ...folders.flatMap((folder) => matchesOf(folder, parts, isOpen)),
    ];
  }
  return entries
    .filter(({ name }) => (typeof part === 'string' ? part === name : part.test(name)))
    .flatMap(({ name }) => matchesOf(realPath(name, path), rest, isOpen));
}
