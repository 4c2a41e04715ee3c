import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { tryOr } from '../../../base/errors.ts';
import { asList, asObject, asText, type JsonObject } from '../../../base/json.ts';
import { isSecret } from '../../../base/secrets/scrub.ts';
import { rememberSecret } from '../../../base/secrets/variables.ts';
import { listFolder } from '../../../base/state/files.ts';
import { NotKept, pick, readSettings } from '../settings/files.ts';

/** The variables that say where a request goes, and under which account. */
const ROUTE =
  /^(GEMINI_(API_KEY\w*|MODEL|CLI_(CUSTOM_HEADERS|USE_COMPUTE_ADC))|GOOGLE_(API_KEY|APPLICATION_CREDENTIALS|(CLOUD|GENAI)_\w+|\w+_BASE_URL)|CODE_ASSIST_\w+)$/;
const PROXY = /^(https?|all|no)_proxy$/i;

const STRING_OR_COMMENT = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g;
const parseWithComments = (text: string) => JSON.parse(text.replace(STRING_OR_COMMENT, '$1'));
const parseToml = async (text: string) => (await import('smol-toml')).parse(text);

/** What a run keeps of the user's own set-up. */
export interface Carried {
  /** The user's `.gemini` folder. */
  folder: string;
  settings: JsonObject;
  /** Policy rules that forbid something. */
  denials: JsonObject[];
  env: Record<string, string>;
}

export async function readCarried(cwd: string): Promise<Carried> {
  const home = resolve(cwd, process.env.GEMINI_CLI_HOME || homedir());
  const folder = join(home, '.gemini');
  const user = await readSettings(join(folder, 'settings.json'), parseWithComments);
  const within = (key: string, ...keys: string[]) => ({ [key]: pick(asObject(user[key]), keys) });
  const settings = {
    ...pick(user, ['privacy', 'billing']),
    ...within('security', 'auth'),
    ...within('model', 'name', 'maxSessionTurns'),
    ...within('context', 'fileFiltering'),
    ...within('tools', 'exclude'),
  };
  const named = [...asList(user.policyPaths), ...asList(user.adminPolicyPaths)].map((path) =>
    resolve(cwd, asText(path).replace(/^~(?=\/|$)/, home)),
  );
  const denials = await readDenials([join(folder, 'policies'), ...named]);
  return { folder, settings, denials, env: await readVariables([join(folder, '.env'), join(home, '.env')]) };
}

/** Nobody is there to answer an `ask_user` rule, so it counts as a denial. */
async function readDenials(places: string[]): Promise<JsonObject[]> {
  const files = places
    .flatMap((place) => (place.endsWith('.toml') ? place : listPolicies(place)))
    .filter((path) => path.endsWith('.toml'));
  const policies = await Promise.all(files.map((file) => readSettings(file, parseToml)));
  return policies
    .flatMap(({ rule }) => asList(rule).map(asObject))
    .filter(({ decision }) => decision !== 'allow');
}

function listPolicies(folder: string): string[] {
  const names = tryOr(() => listFolder(folder), undefined);
  if (!names) throw new NotKept(`${folder} cannot be read`);
  return names.map((name) => join(folder, name));
}

/** As in Gemini CLI, only the first file that exists counts, and the environment outranks it. */
async function readVariables(files: string[]): Promise<Record<string, string>> {
  const file = files.find((path) => existsSync(path));
  const variables = Object.entries(file ? await readSettings(file, parseEnv) : {})
    .filter(([name]) => (ROUTE.test(name) || PROXY.test(name)) && !(name in process.env))
    .map(([name, value]) => [name, asText(value)] as const);
  for (const [name, value] of variables) if (isSecret(name, value)) rememberSecret(name, value);
  return Object.fromEntries(variables);
}
