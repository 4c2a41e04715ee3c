import { existsSync } from 'node:fs';
import { parse as parseToml } from 'smol-toml';
import { asObject, asText, isObject, type JsonObject } from '../../../base/json.ts';
import { dirname, join, resolve } from '../../../base/os/path.ts';
import { expandHome } from '../../../base/os/paths.ts';
import { isSecret } from '../../../base/secrets/scrub.ts';
import { rememberSecret } from '../../../base/secrets/variables.ts';
import { locateProject, NotKept, pick, readSettings } from '../settings.ts';
import type { AttemptRequest } from '../vendor.ts';
import { codexHome } from './host.ts';
import { denies, type Policy, policyOf } from './policy.ts';

export const userFile = (cwd: string) => join(codexHome(cwd), 'config.toml');

/** A conversation remembers our permission profile by name, so Codex reopens it only when it is given another. */
export async function attachArgs(id: string): Promise<string[]> {
  // Codex itself says what is wrong with a broken file.
  const user = await readUserSettings(userFile('.')).catch((): JsonObject => ({}));
  const profile = JSON.stringify(asText(user.default_permissions) || ':read-only');
  return ['resume', '--no-daemon', id, '-c', `default_permissions=${profile}`];
}

/** The user's settings, with those of the profile that they make the default laid over them. */
export async function readUserSettings(file: string): Promise<JsonObject> {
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
export async function gatherPolicies(
  user: JsonObject,
  file: string,
  request: Pick<AttemptRequest, 'cwd' | 'copyOf'>,
): Promise<Policy[]> {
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

export async function withoutDenied(files: string[], cwd: string): Promise<string[]> {
  const file = userFile(cwd);
  const policies = await gatherPolicies(await readUserSettings(file), file, { cwd });
  return files.filter((path) => !policies.some((policy) => denies(policy, path)));
}

/** `core` is Codex's own short list, with PATH, HOME and the locale. The user's policy can take from it, and set plain values. */
export function variablesOf(user: JsonObject, file: string): JsonObject {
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

const BUILT_IN = /^(openai|ollama|lmstudio|amazon-bedrock.*)$/;
const ADDRESSES = ['openai_base_url', 'chatgpt_base_url'];
/** Another server may not have Codex's default model. */
const MODEL = ['model', 'model_context_window'];

export interface Route {
  /** The key that turns requests away from OpenAI's own servers. */
  key: string;
  settings: JsonObject;
  usesSignIn: boolean;
}

/** Returns undefined if the user's requests go where Codex sends them by default. */
export function routeOf(user: JsonObject, file: string): Route | undefined {
  const id = user.model_provider === undefined ? 'openai' : asText(user.model_provider);
  const key = id === 'openai' ? ADDRESSES.find((address) => user[address]) : 'model_provider';
  if (!key) return undefined;

  const defined = asObject(user.model_providers)[id];
  if (!isObject(defined) && !BUILT_IN.test(id))
    throw new NotKept(`model_provider in ${file} names a provider that the file does not define`);
  const provider = { ...asObject(defined) };
  if (provider.gateway_oauth)
    throw new NotKept(`gateway_oauth in ${file} needs a sign-in that an isolated run cannot reach`);
  const { experimental_bearer_token, http_headers, query_params, env_key, env_http_headers, auth } = provider;
  const secrets = [http_headers, query_params].flatMap((table) => Object.values(asObject(table)));
  for (const secret of [experimental_bearer_token, ...secrets])
    rememberSecret("a setting of Codex's provider", asText(secret).replace(/^\w+ /, ''));
  const variables = [env_key, ...Object.values(asObject(env_http_headers))];
  for (const name of variables) rememberSecret(asText(name), process.env[asText(name)] ?? '');

  // Codex takes a relative path from the folder of the file that holds it.
  const located = (path: unknown) => resolve(dirname(file), expandHome(asText(path)));
  if (isObject(auth)) provider.auth = { ...auth, cwd: located(auth.cwd) };
  const settings = pick(user, ['model_provider', ...ADDRESSES, ...MODEL]);
  if (defined) settings.model_providers = { [id]: provider };
  if (user.model_catalog_json) settings.model_catalog_json = located(user.model_catalog_json);
  return { key, settings, usesSignIn: id === 'openai' || provider.requires_openai_auth === true };
}
