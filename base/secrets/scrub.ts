import { clip, printable } from '../text.ts';
import { findSecrets, MASK, maskSecrets } from './find.ts';
import { isSecretByName } from './variables.ts';

/** In a log, such a link can sign somebody in. In source code it is an ordinary address. */
const SIGN_IN_LINK =
  /https?:\/\/(?:(?:accounts|auth|login)\.[^\s"'<>\\]+|[^\s"'<>\\]{0,200}\/(?:o?auth2?|authorize|login|signin|device)\b[^\s"'<>\\]*)/gi;
/** In a log, whatever follows such a label is a value. In source code it is as often a variable's name. */
const LABELLED =
  /([?&](?:key|code|token|sig|signature)=|(?:api[_-]?key|token|secret|passw(?:or)?d)=(?=\w{6}))[^\s&"'\\]+/gi;

/** Takes secrets and sign-in links out of text that is about to be stored or shown. */
export function scrub(text: string): string {
  let masked = maskSecrets(text);
  if (masked.includes('://')) masked = masked.replace(SIGN_IN_LINK, MASK);
  return masked.includes('=') ? masked.replace(LABELLED, `$1${MASK}`) : masked;
}

/**
 * Somebody else's text as one bounded line without secrets.
 * It is scrubbed twice: dropping a control character can join the halves of a secret, or hide its start.
 */
export function safeLine(text: string, length = 2000): string {
  return clip(scrub(printable(scrub(clip(text, 2 * length + 500)))).trim(), length);
}

/** Scrubs every string in a JSON value. */
export const scrubDeep = <T>(value: T): T => mapStrings(value, scrub);

/** Masks the secrets in every string of a JSON value. Unlike `scrubDeep`, it leaves links and quoted code alone. */
export const maskDeep = <T>(value: T): T => mapStrings(value, maskSecrets);

function mapStrings<T>(value: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(value, (_key, item) => (typeof item === 'string' ? change(item) : item)));
}

/** Whether a variable of the environment may hold a credential. */
export const isSecret = (name: string, value: string): boolean =>
  isSecretByName(name, value) || findSecrets(`${name}=${value}`).length > 0;

/** The first line of a prompt that is no heading, fit for a list or a commit's subject. */
export function titleOf(prompt: string): string {
  const line = /^[ \t]*[^#\s].*/m.exec(prompt)?.[0] ?? prompt;
  return safeLine(line, 72);
}
