import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { asObject, asText, isObject, type JsonObject } from '../../../base/json.ts';
import { ancestors, expandHome, realPath } from '../../../base/os/paths.ts';
import { NotKept } from '../settings/files.ts';
import type { Project } from '../settings/project.ts';

/** Narrowest first. */
const ACCESS = ['deny', 'read', 'write'] as const;
export type Access = (typeof ACCESS)[number];

/** What one permission profile allows. */
export interface Policy {
  /** The settings file that chose the profile. */
  file: string;
  /** Real paths. The nearest one above a file decides, and a file with none is denied. */
  paths: Map<string, Access>;
  deniedGlobs: string[];
  /** Whether commands can start. */
  showsSystem: boolean;
}

const UNLIMITED = ':danger-full-access';
const BUILT_IN: JsonObject = {
  ':read-only': { filesystem: { ':root': 'read' } },
  ':workspace': { filesystem: { ':root': 'read', ':workspace_roots': 'write' } },
  [UNLIMITED]: { filesystem: { ':root': 'write' } },
};
const GLOB = /[*?[\]]/;

export const narrowest = (...choices: Access[]): Access =>
  ACCESS.find((access) => choices.includes(access)) ?? 'write';

export const accessAt = (paths: Policy['paths'], path: string): Access =>
  ancestors(path)
    .map((folder) => paths.get(folder))
    .find(Boolean) ?? 'deny';

/** The profile that these settings choose, with its rules for the workspace set under each of `starts`. */
export function policyOf(settings: JsonObject, file: string, project: Omit<Project, 'sources'>): Policy {
  const name = asText(settings.default_permissions ?? UNLIMITED);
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
  const rules = rulesOf(profiles, file);
  for (const { key, below, access } of rules) {
    const named = places[key];
    if (!named && !isAbsolute(expandHome(key)) && access === 'deny')
      throw new NotKept(`permissions in ${file} denies a place that agy-dispatch does not know`);
    const isGlob = access === 'deny' && GLOB.test(below ?? key);
    for (const folder of named ?? [expandHome(key)].filter(isAbsolute)) {
      if (isGlob) {
        const glob = below ? join(quote(folder), below) : folder;
        policy.deniedGlobs.push(glob, project.inWorktree(glob, quote));
        continue;
      }
      const given = realPath(join(folder, below ?? '').replace(/\/\*\*$/, ''));
      for (const path of [given, project.inWorktree(given)])
        policy.paths.set(path, narrowest(access, policy.paths.get(path) ?? access));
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

/** A folder's name is text, although the rule is a pattern. */
const quote = (folder: string) => folder.replace(/[*?[\]{}]/g, '[$&]').replaceAll('\\', '?');
