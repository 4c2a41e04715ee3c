import { asText, isObject, type JsonObject } from '../../../base/json.ts';
import { isSecret } from '../../../base/secrets/scrub.ts';
import { rememberSecret } from '../../../base/secrets/variables.ts';
import { NotKept } from '../settings.ts';

/** Anthropic's own variables: the gateway, tokens, headers, model aliases, and the choice of a cloud. */
const OWN =
  /^(ANTHROPIC_(?!LOG$)\w+|CLAUDE_CODE_(USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_\w+)|SKIP_\w+_(AUTH|CREDENTIAL_CHECK)|(OAUTH|API_KEY|CLIENT_KEY|CLIENT_CERT|CERT|PROXY)\w*))$/;
/** The variables of Bedrock, Vertex and Foundry. */
const CLOUDS =
  /^(AWS_|GOOGLE_(APPLICATION|CLOUD)_|GCLOUD_|CLOUD_ML_|CLOUDSDK_(CONFIG|AUTH_|CORE_)|VERTEX_|AZURE_)/;
const NETWORK =
  /^((https?|all|no)_proxy|NODE_EXTRA_CA_CERTS|NODE_TLS_REJECT_UNAUTHORIZED|SSL_CERT_(FILE|DIR)|API_TIMEOUT_MS)$/i;
/** What a gateway may need of a request, and what keeps traffic from going past it. */
const TRAFFIC =
  /^(DISABLE_(TELEMETRY|ERROR_REPORTING|PROMPT_CACHING\w*)|CLAUDE_CODE_(DISABLE_(NONESSENTIAL_TRAFFIC|EXPERIMENTAL_BETAS)|EXTRA_BODY|MAX_OUTPUT_TOKENS|ENABLE_PROXY_AUTH_HELPER))$/;
const CARRIED = [OWN, NETWORK, TRAFFIC, CLOUDS];

const isText = (value: unknown) => typeof value === 'string';
const isMapOf = (check: (value: unknown) => boolean) => (value: unknown) =>
  isObject(value) && Object.values(value).every(check);

/** Each key is checked, because Claude Code may skip a whole settings file for one bad value. */
const KEYS: Record<string, (value: unknown) => boolean> = {
  env: isObject,
  apiKeyHelper: isText,
  proxyAuthHelper: isText,
  awsAuthRefresh: isText,
  awsCredentialExport: isText,
  gcpAuthRefresh: isText,
  forceLoginMethod: (value) => ['claudeai', 'console', 'gateway'].includes(asText(value)),
  forceLoginOrgUUID: (value) => [value].flat().every(isText),
  forceLoginGatewayUrl: isText,
  model: isText,
  modelOverrides: isMapOf(isText),
};

export type Route = JsonObject & { env: Record<string, string> };

/** The user's settings that say where a request goes, and under which account. */
export function routeOf(settings: JsonObject, file: string): Route {
  const route = Object.entries(KEYS).flatMap(([key, isValid]) => {
    const value = settings[key] ?? undefined;
    if (value === undefined) return [];
    if (!isValid(value)) throw new NotKept(`${key} in ${file} is not valid`);
    return [[key, value]];
  });
  const variables = Object.entries(settings.env ?? {})
    .filter(([name]) => CARRIED.some((kind) => kind.test(name)))
    .map(([name, value]) => {
      if (typeof value === 'object') throw new NotKept(`env.${name} in ${file} is not valid`);
      rememberSecretsOf(name, String(value));
      return [name, String(value)];
    });
  return { ...Object.fromEntries(route), env: Object.fromEntries(variables) };
}

function rememberSecretsOf(name: string, value: string): void {
  if (isSecret(name, value)) rememberSecret(name, value);
  if (!name.endsWith('_HEADERS')) return;
  for (const header of value.split('\n'))
    rememberSecret(name, header.replace(/^[^:]*:\s*(\w+ )?/, '').trim());
}
