import { dirname, resolve } from 'node:path';
import { asObject, asText, isObject, type JsonObject } from '../../../base/json.ts';
import { expandHome } from '../../../base/os/paths.ts';
import { rememberSecret } from '../../../base/secrets/variables.ts';
import { NotKept, pick } from '../settings/files.ts';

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
