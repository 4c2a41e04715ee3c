import { existsSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { stateHome } from '../../../base/config/environment.ts';
import { asObject, asText, isObject, type JsonObject } from '../../../base/json.ts';
import { ancestors } from '../../../base/os/paths.ts';
import { isSecret } from '../../../base/secrets/scrub.ts';
import { makeFolder, writePrivate } from '../../../base/state/files.ts';
import type { Halt } from '../../../classifier/evidence.ts';
import { keepsConversation } from '../host-conversations.ts';
import { NotKept, pick, readSettings, refuseNotKept } from '../settings/files.ts';
import { locateProject } from '../settings/project.ts';
import type { AttemptRequest, Invocation } from '../vendor.ts';
import { invoke } from './invocation.ts';
import { permissionsOf } from './permissions.ts';
import { type Policy, policyOf } from './policy.ts';
import { reserve } from './reserve.ts';
import { type Route, routeOf } from './route.ts';
import { linkSessions } from './sessions.ts';

const SIGN_IN = ['cli_auth_credentials_store', 'forced_login_method', 'forced_chatgpt_workspace_id'];

const parseToml = async (text: string) => (await import('smol-toml')).parse(text);

const userFile = (cwd: string) =>
  resolve(cwd, process.env.CODEX_HOME || join(homedir(), '.codex'), 'config.toml');

/** A conversation remembers our permission profile by name, so Codex reopens it only when it is given another. */
export async function attachArgs(id: string): Promise<string[]> {
  // Codex itself says what is wrong with a broken file.
  const user = await readUserSettings(userFile('.')).catch((): JsonObject => ({}));
  const profile = JSON.stringify(asText(user.default_permissions) || ':read-only');
  return ['resume', '--no-daemon', id, '-c', `default_permissions=${profile}`];
}

export const invokeWithSettings = (request: AttemptRequest): Promise<Invocation | Halt> =>
  carry(request).catch(refuseNotKept);

async function carry(request: AttemptRequest): Promise<Invocation | Halt> {
  const file = userFile(request.cwd);
  const user = await readUserSettings(file);
  const route = routeOf(user, file);
  const policies = await gatherPolicies(user, file, request);
  const permissions = permissionsOf(request, policies);
  if ('cause' in permissions) return permissions;

  const signIn = pick(user, SIGN_IN);
  // A resumed conversation prefers its last turn's permissions to a file, but not to a flag.
  const confinement = { ...permissions.settings, shell_environment_policy: variablesOf(user, file) };
  // With no route to hide, Codex stays in its own home, which is the only place where a keyring sign-in works.
  const invocation = route
    ? invoke(request, confinement, await makeHome(request, route, signIn, file))
    : invoke(request, { ...signIn, ...confinement });
  return { ...invocation, cleanUp: reserve(permissions.reserved) };
}

/** The user's settings, with those of the profile that they make the default laid over them. */
async function readUserSettings(file: string): Promise<JsonObject> {
  const user = await readSettings(file, parseToml);
  const name = asText(user.profile);
  if (!name) return user;
  const profileFile = join(dirname(file), `${name}.config.toml`);
  const inline = asObject(user.profiles)[name];
  if (!inline && !existsSync(profileFile)) throw new NotKept(`profile in ${file} names no profile`);
  return merge(merge(user, asObject(inline)), await readSettings(profileFile, parseToml));
}

function merge(lower: JsonObject, upper: JsonObject): JsonObject {
  const merged = Object.entries(upper).map(([key, value]) => [
    key,
    isObject(value) ? merge(asObject(lower[key]), value) : value,
  ]);
  return { ...lower, ...Object.fromEntries(merged) };
}

/** The user's permission profile and those of the project. Each of them can only narrow a run. */
async function gatherPolicies(user: JsonObject, file: string, request: AttemptRequest): Promise<Policy[]> {
  const project = await locateProject(request);
  const policies = user.default_permissions === undefined ? [] : [policyOf(user, file, project)];
  for (const { folder, base } of project.sources) {
    const path = join(folder, '.codex/config.toml');
    const own = await readSettings(path, parseToml);
    const settings = merge(user, own);
    if ((own.permissions || own.default_permissions) && settings.default_permissions)
      policies.push(policyOf(settings, path, { ...project, starts: [base, ...project.starts] }));
  }
  return policies;
}

/** `core` is Codex's own short list, with PATH, HOME and the locale. The user's policy can take from it, and set plain values. */
function variablesOf(user: JsonObject, file: string): JsonObject {
  const policy = user.shell_environment_policy ?? {};
  if (!isObject(policy)) throw new NotKept(`shell_environment_policy in ${file} is not valid`);
  const plain = Object.entries(asObject(policy.set)).filter(
    ([name, value]) => !isSecret(name, asText(value)),
  );
  return {
    ...pick(policy, ['exclude', 'include_only', 'filters', 'ignore_default_excludes']),
    inherit: policy.inherit === 'none' ? 'none' : 'core',
    set: Object.fromEntries(plain),
  };
}

/** Codex reads a route from no file outside its home, so the run gets a private one. */
async function makeHome(request: AttemptRequest, route: Route, signIn: JsonObject, file: string) {
  const userHome = dirname(file);
  const store = signIn.cli_auth_credentials_store;
  const isInKeyring = store === 'keyring' || (store === 'auto' && !existsSync(join(userHome, 'auth.json')));
  if (route.usesSignIn && isInKeyring)
    throw new NotKept(`${route.key} in ${file} cannot be kept together with cli_auth_credentials_store`);

  // Codex rejects a home in the temporary folder.
  const home = request.scratch(makeFolder(stateHome()));
  // An untrusted project's own settings are not loaded.
  const untrusted = ancestors(request.cwd).map((folder) => [folder, { trust_level: 'untrusted' }]);
  const settings = { ...route.settings, ...signIn, cli_auth_credentials_store: 'file' };
  const { stringify } = await import('smol-toml');
  writePrivate(
    join(home, 'config.toml'),
    stringify({ ...settings, projects: Object.fromEntries(untrusted) }),
  );
  // The sign-in is only linked, so that Codex itself reads and renews it where it lies.
  for (const name of ['.env', 'AGENTS.md', ...(route.usesSignIn ? ['auth.json'] : [])])
    if (existsSync(join(userHome, name))) symlinkSync(join(userHome, name), join(home, name));
  if (keepsConversation(request)) linkSessions(userHome, home, request.conversation);
  return home;
}
