import type { Config } from '../../../base/config/schema.ts';
import type { SignIn } from '../vendor.ts';
import { isAtLeast } from '../version.ts';
import { garbledSettings, readSavedSettings, type SavedSettings } from './saved-settings.ts';

export const ROUTES = ['api-key', 'cloud', 'account'] as const;
export type Route = (typeof ROUTES)[number];

export const FIRST_WITH_SETTINGS = '1.4.10';

export const TERMS =
  'Google\'s FAQ says: "Wrapping `agy` inside third-party coding agents or applications, or automating account rotation, is not supported under consumer plans." It adds that third-party access can get an account suspended. See https://antigravity.google/docs/faq';

export interface AgySignIn extends SignIn {
  route: Route;
  /** What `args` sets. agy heeds only the last --settings, so a run must merge these into its own. */
  settings?: { modelProvider: 'gemini' };
}

/** Finds the route of a run: the user's choice, or else the one that agy is set up for. */
export function findSignIn(config: Config, version = FIRST_WITH_SETTINGS): AgySignIn {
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

  if (saved.wantsKey && hasKey()) return withKey(saved, version);
  if (process.env.AGY_ADC_AUTH === 'true') return { route: 'cloud', args: [] };
  if (chosen === 'account') return { route: 'account', args: [] };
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

/** The provider is set for each run where agy allows it, so the route does not rest on how agy reads its file. */
function withKey(saved: SavedSettings, version: string): AgySignIn {
  const signIn: AgySignIn = { route: 'api-key', args: [] };
  if (!hasKey()) return { ...signIn, halt: { cause: 'missing-key' } };
  if (!isAtLeast(version, FIRST_WITH_SETTINGS))
    return saved.wantsKey && !saved.hasBom ? signIn : { ...signIn, halt: { cause: 'key-not-selectable' } };
  const settings = { modelProvider: 'gemini' } as const;
  return { ...signIn, settings, args: ['--settings', JSON.stringify(settings)] };
}
