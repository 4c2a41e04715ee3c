import { homedir } from 'node:os';
import { join } from 'node:path';
import type { View } from '../../../base/boundary/view.ts';
import { isInside, realPath } from '../../../base/os/paths.ts';
import { entriesOf } from '../../../base/os/tree.ts';
import type { AttemptRequest } from '../vendor.ts';
import { brainFolder, geminiFolder } from './folders.ts';
import { obeyedPaths } from './needs.ts';
import type { SavedSettings } from './saved-settings.ts';

export type Permissions = Record<'allow' | 'deny' | 'ask', string[]>;

/** A folder with more entries than this gets no rule for each of them. */
const MAX_NEIGHBOURS = 500;

/** A fence names only what exists, so these are named as well: a program runs what it finds in them. */
const STARTUP_FILES = [
  '.profile .bash_profile .bash_login .bashrc .zshenv .zprofile .zshrc .zlogin .gitconfig .ssh .config .local',
  '.claude .codex .gemini/config',
].flatMap((line) => line.split(' '));

/** agy silently ignores a rule that it cannot parse, takes no glob, and is known to accept only paired brackets. */
export function isSpellable(path: string): boolean {
  return !/[*?[\p{Cc}]|\s$/u.test(path) && !/[()]/.test(path.replace(/\([^()]*\)/g, ''));
}

/**
 * A run's rules. Each list replaces the saved one, so the saved denials are repeated and the saved allows are not.
 * `reachable` is what agy's process can get at besides the view, and so what must be fenced off.
 */
export function permissionsOf(
  { profile, cwd, conversation }: AttemptRequest,
  view: View,
  saved: SavedSettings,
  { reachable, temporary }: { reachable: string[]; temporary: string },
): Permissions {
  const rules = (action: string, paths: string[]) =>
    [...new Set(paths)].filter(isSpellable).map((path) => `${action}(${path})`);
  // A new conversation's folder does not exist yet, so no rule will name it.
  const notes = join(realPath(brainFolder()), conversation ?? 'new');
  const fenceAround = (open: string[], places: string[]) =>
    places.flatMap((place) => fence(realPath(place), [...open, notes, temporary]));
  const outside = [geminiFolder(), ...reachable];
  const hidden = view.hidden.map(({ path }) => path);
  const deny = [
    ...saved.deny,
    ...['command(*)', 'mcp(*)'],
    ...rules('read_file', [...hidden, ...fenceAround(view.roots, outside)]),
  ];
  if (profile !== 'edit') {
    const allow = profile === 'research' ? ['read_url(*)'] : [];
    return { allow, deny: [...deny, 'write_file(*)'], ask: saved.ask };
  }
  const others = view.roots.filter((root) => !isInside(root, cwd));
  const startup = [...STARTUP_FILES.map((name) => join(homedir(), name)), ...obeyedPaths(true)];
  const unwritable = [
    ...hidden,
    ...view.protectedPaths,
    ...fenceAround([cwd], [...outside, ...others, ...startup]),
  ];
  return {
    allow: [...rules('write_file', [cwd]), ...rules('read_file', others)],
    deny: [...deny, 'read_url(*)', 'execute_url(*)', ...rules('write_file', unwritable)],
    ask: saved.ask,
  };
}

/**
 * The paths that cover all of `place` except what is `open`. agy's own fence around the workspace has gaps, and a
 * denial beats every allow, so a folder that leads to an open one is covered entry by entry.
 */
function fence(place: string, open: string[]): string[] {
  if (open.includes(place)) return [];
  const inside = open.filter((path) => isInside(path, place));
  if (inside.length === 0) return [place];
  // A link is left out, since agy may follow it, and it may lead to the workspace.
  const entries = entriesOf(place).filter((entry) => !entry.isSymbolicLink());
  const paths = entries.map(({ name }) => join(place, name));
  const named =
    paths.length > MAX_NEIGHBOURS ? paths.filter((path) => inside.some((way) => isInside(way, path))) : paths;
  return named.flatMap((path) => fence(path, inside));
}
