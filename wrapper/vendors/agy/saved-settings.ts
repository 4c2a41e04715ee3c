import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../../../base/errors.ts';
import { asList, asObject, asText, isObject, type JsonObject, parseObject } from '../../../base/json.ts';
import { expandHome, isInside, realPath } from '../../../base/os/paths.ts';
import type { Halt } from '../../../classifier/evidence.ts';
import { dataFolder } from './folders.ts';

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
  const text = readSmallFile(settingsFile());
  const settings: JsonObject | undefined = text?.trim() === '' ? {} : parseObject(text?.trim() ?? '');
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
    hasBom: text?.startsWith('\ufeff') ?? false,
    isGarbled: !settings || !isObject(permissions ?? {}) || ![deny ?? [], ask ?? []].every(isListOfText),
  };
}

export const garbledSettings = (): Halt => ({
  cause: 'route-not-kept',
  detail: `${settingsFile()} cannot be read as agy's settings, in JSON and UTF-8`,
});

/** The files that the user's own rules leave to agy. A rule that agy may ignore, such as one with `~`, counts too. */
export async function withoutDenied(files: string[], cwd: string): Promise<string[]> {
  const { deny, ask, isGarbled } = readSavedSettings();
  const targets = [...deny, ...ask].flatMap((rule) => /^\s*read_file\((.+)\)\s*$/s.exec(rule)?.[1] ?? []);
  if (isGarbled || targets.includes('*')) return [];
  const denied = targets.map((target) => realPath(expandHome(target.replace(/\/\*+$/, '/')), cwd));
  return files.filter((file) => !denied.some((path) => isInside(file, path)));
}

const isListOfText = (value: unknown) =>
  Array.isArray(value) && value.every((item) => typeof item === 'string');

/** A missing file is empty. One that cannot be read, such as a pipe, gives nothing. */
function readSmallFile(path: string): string | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_BYTES ? readFileSync(path, 'utf8') : undefined;
  } catch (error) {
    return hasCode(error, 'ENOENT', 'ENOTDIR') ? '' : undefined;
  }
}
