import { lstatSync, readFileSync, statSync } from 'node:fs';
import { hasCode, tryOr } from '../errors.ts';
import { decodeText, nameOf, readWhole } from '../input.ts';
import { VERSION } from '../installation.ts';
import { isObject, parseObject } from '../json.ts';
import { DAY_MS } from '../store/files.ts';
import { recall, remember } from '../store/memos.ts';
import { bookkeep } from '../warnings.ts';
import { configFile } from './environment.ts';
import type { Config } from './schema.ts';

const MAX_BYTES = 65_536;

/**
 * Reads the user's optional config file. Loading the YAML parser and the schema would nearly double the cost of a
 * call, so with `cache` the checked result is kept for as long as the file's text and our version stay the same.
 */
export async function loadConfig(vendors: string[], { cache = false } = {}): Promise<Config> {
  const known = knownConfig();
  if (known) return known;

  const input = { path: configFile(), label: 'the config file', maxBytes: MAX_BYTES };
  const bytes = await readWhole(input);
  const text = decodeText(bytes, nameOf(input));
  const { parseYaml } = await import('../yaml.ts');
  const { configSchema } = await import('./schema.ts');
  const advice = 'Correct it; references/configuration.md lists the keys.';
  const config = parseYaml(text, nameOf(input), configSchema(vendors), advice);
  const memo = JSON.stringify({ version: VERSION, saved: bytes.toString('base64'), config });
  if (cache) await bookkeep('cache the config file', () => remember('config', 'checked', memo, DAY_MS));
  return config;
}

/** The configuration, if it can be had without parsing: there is no file, or the cache matches it. */
export function knownConfig(): Config | undefined {
  const path = configFile();
  if (isAbsent(path)) return {};
  const cached = parseObject(recall('config', 'checked') ?? '');
  const saved = () => (statSync(path).size <= MAX_BYTES ? readFileSync(path, 'base64') : null);
  const matches = cached?.version === VERSION && cached.saved === tryOr(saved, null);
  return matches && isObject(cached.config) ? cached.config : undefined;
}

/** A broken link or an unreadable folder does not count as absent, or `never_send` would silently stop applying. */
function isAbsent(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) === undefined;
  } catch (error) {
    return hasCode(error, 'ENOTDIR');
  }
}
