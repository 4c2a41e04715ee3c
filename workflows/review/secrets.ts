import { hasSecretName } from '../../wrapper/secret-files.ts';
import type { Section } from './diff.ts';

/** The heading alone is not enough: code that handles keys holds it too. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\\n|\s)+[+-]?[A-Za-z0-9+/]{40}/;

export function looksSecret({ path, formerPath = path, text }: Section): boolean {
  return [path, formerPath].some(hasSecretName) || PRIVATE_KEY.test(text);
}

export function isBinary({ text }: Section): boolean {
  return /\n(?:Binary files [^\n]* differ|GIT binary patch)\n/.test(text);
}
