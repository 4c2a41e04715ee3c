import { findSecrets } from '../../base/secrets/find.ts';
import { unicodeEscape } from '../../base/text.ts';

/** Whether a name is itself a key. The first two tests spare ordinary names from compiling the rules. */
export const holdsKey = (file: string): boolean =>
  /[A-Za-z\d]{16}/.test(file) && /\d|[A-Z]{8}/.test(file) && findSecrets(file).length > 0;

/** A name is data: one with a line break in it must not start a line of its own. */
export function shown(name: string): string {
  if (!/[^ !#-~]/.test(name) || !/[\p{Cc}"\u2028\u2029]/u.test(name)) return name;
  return JSON.stringify(name).replace(/[\x7f-\x9f\u2028\u2029]/g, unicodeEscape);
}

export const lineOf = (name: string): string => `${shown(name)}\n`;

export const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);
