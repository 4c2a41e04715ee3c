import { lstatSync } from 'node:fs';
import type { Config } from './config-schema.ts';
import { configFile } from './environment.ts';
import { hasCode } from './errors.ts';

/** The user's optional config file. Most have none, and never load a YAML parser. */
export async function loadConfig(): Promise<Config> {
  const path = configFile();
  if (isAbsent(path)) return {};
  const [{ readYaml }, { configSchema }] = await Promise.all([
    import('./yaml.ts'),
    import('./config-schema.ts'),
  ]);
  const advice = 'Correct it; references/configuration.md lists the keys.';
  return readYaml({ path, label: 'the config file', maxBytes: 65_536 }, configSchema, advice);
}

/** A broken link or a folder that we may not enter is not absence: `never_send` would silently lapse. */
function isAbsent(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) === undefined;
  } catch (error) {
    return hasCode(error, 'ENOTDIR');
  }
}
