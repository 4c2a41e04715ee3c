import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { parse as parseToml } from 'smol-toml';
import { ignoredAmong, toRaw, toText } from '../../../base/boundary/view/listing.ts';
import { tryOr } from '../../../base/errors.ts';
import { git } from '../../../base/git/git.ts';
import { decodeLeniently } from '../../../base/input.ts';
import { asList, asObject, asText, type JsonObject } from '../../../base/json.ts';
import { hasDrive } from '../../../base/os/drives.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { homedir, join, relative, resolve, standardPath } from '../../../base/os/path.ts';
import { isInside } from '../../../base/os/paths.ts';
import { isSecret } from '../../../base/secrets/scrub.ts';
import { rememberSecret } from '../../../base/secrets/variables.ts';
import { listFolder } from '../../../base/store/files.ts';
import { NotKept, pick, readSettings } from '../settings.ts';

/** The variables that say where a request goes, and under which account. */
const ROUTE =
  /^(GEMINI_(API_KEY\w*|MODEL|CLI_(CUSTOM_HEADERS|USE_COMPUTE_ADC))|GOOGLE_(API_KEY|APPLICATION_CREDENTIALS|(CLOUD|GENAI)_\w+|\w+_BASE_URL)|CODE_ASSIST_\w+)$/;
const PROXY = /^(https?|all|no)_proxy$/i;

const STRING_OR_COMMENT = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g;
const parseWithComments = (text: string) => JSON.parse(text.replace(STRING_OR_COMMENT, '$1'));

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
    resolve(cwd, standardPath(asText(path)).replace(/^~(?=\/|$)/, home)),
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

/** Our search stands in for these tools, so a rule against one of them holds for it too. */
const SEARCHING = ['*', 'read_file', 'grep_search'];

/** The files that the user's own policies and ignore files leave to Gemini CLI. */
export async function withoutDenied(files: string[], cwd: string): Promise<string[]> {
  const { denials, settings } = await readCarried(cwd);
  if (asList(asObject(settings.tools).exclude).some((tool) => SEARCHING.includes(asText(tool)))) return [];
  const patterns = denials
    .filter(({ toolName = '*' }) => [toolName].flat().some((tool) => SEARCHING.includes(asText(tool))))
    .map(({ argsPattern }) => compile(asText(argsPattern)));
  const ignored = await findIgnored(files, cwd, asObject(asObject(settings.context).fileFiltering));
  const isDenied = (path: string) =>
    patterns.some((pattern) => pattern.test(`{\0"file_path":${JSON.stringify(path)}\0}`));
  const spellingsOf = (path: string) =>
    [path, relative(cwd, path)].flatMap((name) =>
      hasDrive(path) ? [name, name.replaceAll('/', '\\')] : name,
    );
  return files.filter((path) => !ignored.has(path) && !spellingsOf(path).some(isDenied));
}

/** A pattern that only RE2 can read is taken to match everything. */
function compile(pattern: string): RegExp {
  const source = pattern.replace(/^\(\?i\)/, '');
  return tryOr(() => new RegExp(source, source === pattern ? '' : 'i'), /^/);
}

/** Its ignore files have the syntax of .gitignore, so Git applies them, in an empty repository. */
async function findIgnored(files: string[], cwd: string, filtering: JsonObject): Promise<Set<string>> {
  const names = [
    ...(filtering.respectGeminiIgnore === false ? [] : ['.geminiignore']),
    ...asList(filtering.customIgnoreFilePaths),
  ];
  const texts = names.map((name) =>
    tryOr(() => decodeLeniently(readFileSync(resolve(cwd, asText(name)))), ''),
  );
  if (texts.join('') === '') return new Set();
  const inside = files.filter((path) => isInside(path, cwd)).map((path) => toRaw(relative(cwd, path)));
  return withScratch(async (scratch) => {
    const empty = scratch();
    await git(['init', '--quiet'], { cwd: empty });
    writeFileSync(join(empty, '.gitignore'), texts.join('\n'));
    return new Set([...(await ignoredAmong(empty, inside))].map((name) => join(cwd, toText(name))));
  });
}
