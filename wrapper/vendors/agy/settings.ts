import { existsSync, readFileSync, statSync } from 'node:fs';
import type { Config } from '../../../base/config/schema.ts';
import { hasCode } from '../../../base/errors.ts';
import { decodeLeniently, toUtf8 } from '../../../base/input.ts';
import { asList, asObject, asText, isObject, type JsonObject, parseObject } from '../../../base/json.ts';
import { adminFolder } from '../../../base/os/conventions.ts';
import { withoutDrive } from '../../../base/os/drives.ts';
import { entriesOf } from '../../../base/os/folders.ts';
import { join, standardPath } from '../../../base/os/path.ts';
import { expandHome, isInside, realPath } from '../../../base/os/paths.ts';
import type { Halt } from '../../../classifier/evidence.ts';
import type { SignIn } from '../vendor.ts';
import { isAtLeast } from '../version.ts';
import { dataFolder } from './home.ts';

export interface SavedSettings {
  /** Whether they tell agy to use an API key. */
  wantsKey: boolean;
  model?: string;
  deny: string[];
  ask: string[];
  /** Whether they let a model use files outside its workspace. */
  widens: boolean;
  /** Whether the file starts with a byte order mark, which agy is not known to accept. */
  hasBom: boolean;
  /** Whether the file is there but cannot be read or understood, so that its denials are unknown. */
  isGarbled: boolean;
}

const MAX_BYTES = 1 << 20;

export const settingsFile = (): string => join(dataFolder(), 'settings.json');

/** Reads agy's preferences, which hold no credential. */
export function readSavedSettings(): SavedSettings {
  const bytes = readSmallFile(settingsFile());
  const text = bytes && decodeLeniently(bytes).trim();
  const settings: JsonObject | undefined = text === '' ? {} : parseObject(text ?? '');
  const { modelProvider, model, permissions, toolPermission, allowNonWorkspaceAccess } = settings ?? {};
  const { allow, deny, ask } = asObject(permissions);
  const rulesOf = (list: unknown) => asList(list).map(asText);
  return {
    wantsKey: modelProvider === 'gemini',
    model: asText(model) || undefined,
    deny: rulesOf(deny),
    ask: rulesOf(ask),
    widens:
      toolPermission === 'always-proceed' ||
      Boolean(allowNonWorkspaceAccess) ||
      rulesOf(allow).some((rule) => /^\s*(\*|(read|write)_file\b)/.test(rule)),
    hasBom: bytes !== undefined && !toUtf8(bytes).equals(bytes),
    isGarbled: !settings || !isObject(permissions ?? {}) || ![deny ?? [], ask ?? []].every(isListOfText),
  };
}

export const garbledSettings = (): Halt => ({
  cause: 'route-not-kept',
  detail: `${settingsFile()} cannot be read as agy's settings, in JSON and UTF-8`,
});

/** The copies of the settings that triad-dispatch makes, and leaves behind when it is killed. */
export const leftoverBackups = (): string[] =>
  entriesOf(dataFolder()).flatMap(({ name }) => (name.endsWith('.agybak') ? join(dataFolder(), name) : []));

/** The files that the user's own rules leave to agy. A rule that agy may ignore, such as one with `~`, counts too. */
export async function withoutDenied(files: string[], cwd: string): Promise<string[]> {
  const { deny, ask, isGarbled } = readSavedSettings();
  const targets = [...deny, ...ask].flatMap((rule) => /^\s*read_file\((.+)\)\s*$/s.exec(rule)?.[1] ?? []);
  if (isGarbled || targets.includes('*')) return [];
  const folders = targets.map((target) => expandHome(standardPath(target).replace(/\/\*+$/, '/')));
  // agy drops the drive of a path, so a rule holds on every drive.
  const denied = folders.map((folder) => withoutDrive(realPath(folder, cwd)));
  return files.filter((file) => !denied.some((path) => isInside(withoutDrive(file), path)));
}

const isListOfText = (value: unknown) =>
  Array.isArray(value) && value.every((item) => typeof item === 'string');

/** A missing file is empty. One that cannot be read, such as a pipe, gives nothing. */
function readSmallFile(path: string): Buffer | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_BYTES ? readFileSync(path) : undefined;
  } catch (error) {
    return hasCode(error, 'ENOENT', 'ENOTDIR') ? Buffer.alloc(0) : undefined;
  }
}

export const ROUTES = ['api-key', 'cloud', 'gateway', 'account'] as const;
export type Route = (typeof ROUTES)[number];

export const ROUTE_HELP: Record<Route, string> = {
  'api-key': 'A Gemini API key, which you keep in GEMINI_API_KEY. It is never stored.',
  cloud: 'Google Cloud, after `gcloud auth application-default login`.',
  gateway: "Your company's gateway, which AGY_LLM_GATEWAY_URL or your administrator's settings name.",
  account:
    "agy's own sign-in. Choose it if you have a work plan, or have read Google's terms and accept the risk.",
};

/** These select Google Cloud and name a project or a file. None of them holds a secret. */
export const CLOUD_VARIABLES = [
  'AGY_ADC_AUTH',
  'GOOGLE_CLOUD_PROJECT',
  'GOOGLE_CLOUD_LOCATION',
  'GOOGLE_APPLICATION_CREDENTIALS',
];

export const FIRST_WITH_SETTINGS = '1.4.10';

const FIRST_WITH_GATEWAY = '1.5.1';
/** An administrator may name a gateway here. The file has other uses, so it alone does not choose the route. */
const ADMIN_SETTINGS = join(adminFolder('Antigravity'), 'admin_settings.json');

export const TERMS =
  'Google\'s FAQ says: "Wrapping `agy` inside third-party coding agents or applications, or automating account rotation, is not supported under consumer plans." It adds that third-party access can get an account suspended. See https://antigravity.google/docs/faq';

export interface AgySignIn extends SignIn {
  route: Route;
  /** What `args` sets. agy heeds only the last --settings, so a run must merge these into its own. */
  settings?: { modelProvider: 'gemini' };
}

/** Finds the route of a run: the user's choice, or else the one that agy is set up for. */
export function findSignIn(config: Config, version = FIRST_WITH_GATEWAY): AgySignIn {
  const chosen = config.vendors?.agy?.sign_in;
  const saved = readSavedSettings();
  // Without the key, a saved provider cannot take a run away from Google Cloud.
  if (chosen === 'cloud')
    return {
      route: 'cloud',
      args: [],
      env: { AGY_ADC_AUTH: 'true', ...(saved.wantsKey && { GEMINI_API_KEY: undefined }) },
    };
  if (chosen === 'api-key') return { ...withKey(saved, version), env: { AGY_ADC_AUTH: undefined } };
  if (chosen === 'gateway') return withGateway(version);

  if (saved.wantsKey && hasKey()) return withKey(saved, version);
  if (process.env.AGY_ADC_AUTH === 'true') return { route: 'cloud', args: [] };
  if (chosen === 'account') return { route: 'account', args: [] };
  if (hasGateway()) return withGateway(version);
  // Somebody who set agy up for a key has not agreed to use an account when the key is missing.
  if (saved.wantsKey) return withKey(saved, version);
  // Settings that cannot be read may ask for a key.
  return {
    route: 'account',
    args: [],
    unchosen: TERMS,
    halt: saved.isGarbled ? garbledSettings() : undefined,
  };
}

const hasKey = () => Boolean(process.env.GEMINI_API_KEY?.trim());

const hasGateway = () => Boolean(process.env.AGY_LLM_GATEWAY_URL?.trim());

/** An agy that has no gateway, or is too old to know of one, would use an account. */
function withGateway(version: string): AgySignIn {
  const signIn: AgySignIn = {
    route: 'gateway',
    args: [],
    env: { AGY_ADC_AUTH: undefined, GEMINI_API_KEY: undefined },
  };
  if (!hasGateway() && !existsSync(ADMIN_SETTINGS)) return { ...signIn, halt: { cause: 'missing-gateway' } };
  const detail = `it is ${version}, and needs ${FIRST_WITH_GATEWAY} or later to use a gateway`;
  return isAtLeast(version, FIRST_WITH_GATEWAY) ? signIn : { ...signIn, halt: { cause: 'outdated', detail } };
}

/** The provider is set for each run where agy allows it, so the route does not rest on how agy reads its file. */
function withKey(saved: SavedSettings, version: string): AgySignIn {
  const signIn: AgySignIn = { route: 'api-key', args: [] };
  if (!hasKey()) return { ...signIn, halt: { cause: 'missing-key' } };
  if (!isAtLeast(version, FIRST_WITH_SETTINGS))
    return saved.wantsKey && !saved.hasBom ? signIn : { ...signIn, halt: { cause: 'key-not-selectable' } };
  const settings = { modelProvider: 'gemini' } as const;
  return { ...signIn, settings, args: ['--settings', JSON.stringify(settings)] };
}
