import type { View } from '../../../base/boundary/view.ts';
import { isInside } from '../../../base/os/paths.ts';
import type { Confinement, Sandbox } from '../../../base/os/sandbox/sandbox.ts';
import { hasSecretName } from '../../../base/secrets/file-names.ts';
import type { Halt } from '../../../classifier/evidence.ts';
import { findOuterSandbox } from '../outer-sandbox.ts';
import type { AttemptRequest, Invocation } from '../vendor.ts';
import { isAtLeast } from '../version.ts';
import { needsOf } from './needs.ts';
import { isSpellable, type Permissions, permissionsOf } from './rules.ts';
import { garbledSettings, readSavedSettings, type SavedSettings, settingsFile } from './saved-settings.ts';
import { FIRST_WITH_SETTINGS, type Route } from './sign-in.ts';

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
  const own = needsOf(route, request.profile === 'edit');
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

  const reachable = sandbox ? [...SHOWN_ANYWAY, ...own.read, ...own.write] : ['/'];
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
