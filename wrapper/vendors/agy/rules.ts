import type { View } from '../../../base/boundary/view.ts';
import { topOf, withBackslashes, withoutDrive } from '../../../base/os/drives.ts';
import { entriesOf } from '../../../base/os/folders.ts';
import { homedir, join } from '../../../base/os/path.ts';
import { isInside, realPath } from '../../../base/os/paths.ts';
import type { Confinement } from '../../../base/os/sandbox/confinement.ts';
import type { Sandbox } from '../../../base/os/sandbox/sandbox.ts';
import { hasSecretName } from '../../../base/secrets/file-names.ts';
import type { Halt } from '../../../classifier/evidence.ts';
import { findOuterSandbox } from '../launch.ts';
import type { AttemptRequest, Invocation } from '../vendor.ts';
import { isAtLeast } from '../version.ts';
import { brainFolder, geminiFolder, needsOf, obeyedPaths } from './home.ts';
import {
  FIRST_WITH_SETTINGS,
  garbledSettings,
  type Route,
  readSavedSettings,
  type SavedSettings,
  settingsFile,
} from './settings.ts';

/** What keeps one run's model inside its view: agy's own rules, and a sandbox around agy if there is one. */
export interface Boundary {
  permissions: Permissions;
  /** The run's private temporary folder. */
  temporary: string;
  outer?: Invocation['outer'];
}

/** A sandbox may be slow to hide many paths, so past this many it leaves those that are no secret to the rules. */
const MAX_MASKS = 200;

/** A sandbox shows these to every program, and they may hold variables, keys or other projects. */
const SHOWN_ANYWAY = ['/proc', '/etc', '/opt', '/usr'];

export async function boundaryOf(
  request: AttemptRequest,
  view: View,
  route: Route,
): Promise<Boundary | Halt> {
  const saved = readSavedSettings();
  if (saved.isGarbled) return garbledSettings();
  const sandbox = await findOuterSandbox(request);
  const takesRules = isAtLeast(request.version, FIRST_WITH_SETTINGS);
  const isRuled = (path: string) => takesRules && isSpellable(path);
  const halt = takesRules ? undefined : refuseWithoutRules(request, saved, sandbox);
  if (halt) return halt;

  const hidden = view.hidden.map(({ path }) => path);
  const own = needsOf(route === 'cloud', request.profile === 'edit');
  const temporary = request.scratch();
  const writable = request.profile === 'edit' ? [request.cwd] : [];
  const confinement: Confinement = {
    read: [
      ...view.roots.filter((root) => !writable.some((folder) => isInside(root, folder))),
      ...view.protectedPaths,
      ...own.read,
    ],
    write: [...writable, ...own.write, temporary],
    hide: hidden.filter((path, index) => index < MAX_MASKS || hasSecretName(path) || !isRuled(path)),
    network: true,
    // Only an account needs the keyring, but without this Seatbelt and Landlock would close more than agy can spare.
    services: route === 'account' || sandbox?.name !== 'bubblewrap',
  };
  // Landlock cannot close a path inside a folder that stays writable.
  const canMask = sandbox && (sandbox.name !== 'landlock' || writable.length === 0);
  const exposed = canMask ? undefined : [...hidden, ...view.protectedPaths].find((path) => !isRuled(path));
  if (exposed && !takesRules) return outdated(request, 'to be kept from the private files in a workspace');
  if (exposed) return { cause: 'cannot-hide', detail: JSON.stringify(exposed) };

  const tops = [...new Set([...view.roots, homedir()].map(topOf))];
  const reachable = sandbox ? [...SHOWN_ANYWAY, ...own.read, ...own.write] : tops;
  const permissions = permissionsOf(request, view, saved, { reachable, temporary });
  return { permissions, temporary, outer: sandbox && { sandbox, confinement } };
}

/** An agy that takes no rules of ours obeys the saved ones, and no sandbox can hide its own sign-in from it. */
function refuseWithoutRules(request: AttemptRequest, saved: SavedSettings, sandbox?: Sandbox) {
  if (saved.widens) return outdated(request, `to set aside what ${settingsFile()} allows`);
  return request.profile === 'edit' && !sandbox ? outdated(request, 'to edit without a sandbox') : undefined;
}

const outdated = ({ version }: AttemptRequest, purpose: string): Halt => ({
  cause: 'outdated',
  detail: `it is ${version}, and needs ${FIRST_WITH_SETTINGS} or later ${purpose}`,
});

type Permissions = Record<'allow' | 'deny' | 'ask', string[]>;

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

/** Google's docs say that agy drops the drive and uses `/`. Its users on Windows write rules with both, and with `\`. */
const spellingsOf = (path: string) => [...new Set([withoutDrive(path), withBackslashes(path)])];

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
    [...new Set(paths)]
      .filter(isSpellable)
      .flatMap(spellingsOf)
      .map((path) => `${action}(${path})`);
  // A new conversation's folder does not exist yet, so no rule will name it.
  const notes = join(realPath(brainFolder()), conversation ?? 'new');
  // A rule holds on every drive, so what is open on one must stay open on the others.
  const onDriveOf = (place: string, open: string[]) =>
    [...open, notes, temporary].map((path) => topOf(place) + withoutDrive(path).slice(1));
  const fenceAround = (open: string[], places: string[]) =>
    places.map((place) => realPath(place)).flatMap((place) => fence(place, onDriveOf(place, open)));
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
