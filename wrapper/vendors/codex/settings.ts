import { existsSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { stateHome } from '../../../base/config/environment.ts';
import { asObject, asText, isObject, type JsonObject } from '../../../base/json.ts';
import { ancestors } from '../../../base/os/paths.ts';
import { makeFolder, writePrivate } from '../../../base/state/files.ts';
import type { Halt } from '../../../classifier/evidence.ts';
import { keepsConversation } from '../host-conversations.ts';
import { refuseLacking } from '../lacking.ts';
import { NotKept, pick, readSettings, refuseNotKept } from '../settings/files.ts';
import { locateProject } from '../settings/project.ts';
import type { AttemptRequest, Invocation } from '../vendor.ts';
import { isAtLeast } from '../version.ts';
import { isDenial, permissionsOf, type Rule, rulesOf } from './denials.ts';
import { invoke } from './invocation.ts';
import { routeOf } from './route.ts';
import { linkSessions } from './sessions.ts';

const SIGN_IN = ['cli_auth_credentials_store', 'forced_login_method', 'forced_chatgpt_workspace_id'];
const OWN_VARIABLE = /^(OPENAI_|CODEX_(API_KEY|ACCESS_TOKEN)$)/;
/** On Linux, an older build fails to start its sandbox when several files are denied. */
const FIRST_WITH_DENIALS = '0.162.0';

const parseToml = async (text: string) => (await import('smol-toml')).parse(text);

export const invokeWithSettings = (request: AttemptRequest): Promise<Invocation | Halt> =>
  carry(request).catch(refuseNotKept);

async function carry(request: AttemptRequest): Promise<Invocation | Halt> {
  const home = resolve(request.cwd, process.env.CODEX_HOME || join(homedir(), '.codex'));
  const file = join(home, 'config.toml');
  const user = await readUserSettings(file);
  const route = routeOf(user, file);
  const usesSignIn = route?.usesSignIn ?? true;
  const isBedrock = asText(user.model_provider).startsWith('amazon-bedrock');
  const halt = refuseLacking(
    (name) =>
      (usesSignIn && OWN_VARIABLE.test(name)) ||
      (isBedrock && name.startsWith('AWS_')) ||
      route?.variables.includes(name) === true,
  );
  if (halt) return halt;

  const signIn = pick(user, SIGN_IN);
  const rules = await gatherRules(user, request);
  const hasProfile = rules.some(isDenial);
  if (hasProfile && !isAtLeast(request.version, FIRST_WITH_DENIALS)) {
    const detail = `it is ${request.version}, and the denials in config.toml need ${FIRST_WITH_DENIALS}`;
    return { cause: 'outdated', detail };
  }
  // With no route to hide, Codex stays in its own home, which is the only place where a keyring sign-in works.
  if (!route)
    return invoke(request, { overrides: { ...signIn, ...permissionsOf(rules, request) }, hasProfile });

  const store = signIn.cli_auth_credentials_store;
  if (usesSignIn && (store === 'keyring' || (store === 'auto' && !existsSync(join(home, 'auth.json')))))
    throw new NotKept(`${route.key} in ${file} cannot be kept together with cli_auth_credentials_store`);
  // Codex reads settings from no file outside its home, and rejects a home in the temporary folder.
  makeFolder(stateHome());
  const ownHome = request.scratch(stateHome());
  // The user may have denied their own config.toml, so our copy of its tokens is denied too.
  const permissions = hasProfile
    ? permissionsOf([...rules, [join(ownHome, 'config.toml'), 'deny']], request)
    : {};
  const settings = { ...route.settings, ...signIn, ...permissions, cli_auth_credentials_store: 'file' };
  const linked = ['.env', 'AGENTS.md', ...(usesSignIn ? ['auth.json'] : [])].map((name) => join(home, name));
  await furnish(ownHome, request.cwd, settings, linked);
  if (keepsConversation(request)) linkSessions(home, ownHome, request.conversation);
  // A resumed conversation prefers its last turn's permissions to the file, but not to a flag.
  const chosen = pick(settings, ['default_permissions']);
  return invoke(request, { home: ownHome, hasProfile, overrides: request.conversation ? chosen : {} });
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

async function gatherRules(user: JsonObject, { cwd }: AttemptRequest): Promise<Rule[]> {
  const project = await locateProject(cwd);
  const rules = rulesOf(user, project);
  for (const { folder, base } of project.sources) {
    const own = await readSettings(join(folder, '.codex/config.toml'), parseToml);
    if (own.permissions || own.default_permissions)
      rules.push(...rulesOf(merge(user, own), { ...project, starts: [base] }).filter(isDenial));
  }
  return rules;
}

/** The sign-in is only linked, so that Codex itself reads and renews it where it lies. */
async function furnish(home: string, cwd: string, settings: JsonObject, linked: string[]): Promise<void> {
  const { stringify } = await import('smol-toml');
  // An untrusted project's own settings are not loaded.
  const projects = Object.fromEntries(ancestors(cwd).map((folder) => [folder, { trust_level: 'untrusted' }]));
  writePrivate(join(home, 'config.toml'), stringify({ ...settings, projects }));
  for (const path of linked.filter((path) => existsSync(path))) symlinkSync(path, join(home, basename(path)));
}
