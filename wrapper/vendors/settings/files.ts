import { existsSync } from 'node:fs';
import { messageOf } from '../../../base/errors.ts';
import { readText } from '../../../base/input.ts';
import { isObject, type JsonObject } from '../../../base/json.ts';
import type { Halt } from '../../../classifier/evidence.ts';

export type Parse = (text: string) => unknown;

const MAX_BYTES = 4 << 20;

/** A setting that cannot be carried over. The message names its file and key, and never its value. */
export class NotKept extends Error {}

export function refuseNotKept(error: unknown): Halt {
  if (error instanceof NotKept) return { cause: 'route-not-kept', detail: error.message };
  throw error;
}

/** A missing or empty file has no settings. */
export async function readSettings(path: string, parse: Parse): Promise<JsonObject> {
  if (!existsSync(path)) return {};
  const text = await readText({ path, label: 'the settings file', maxBytes: MAX_BYTES }).catch((error) => {
    throw new NotKept(messageOf(error));
  });
  // The parser's own message is dropped, because it quotes the file.
  const settings =
    text.trim() === ''
      ? {}
      : await Promise.resolve(text)
          .then(parse)
          .catch(() => undefined);
  if (isObject(settings)) return settings;
  throw new NotKept(`${path} cannot be parsed`);
}

export function pick(settings: JsonObject, keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(settings).filter(([key]) => keys.includes(key)));
}
