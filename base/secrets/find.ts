import { ASSIGNMENTS, findSettings } from './named.ts';
import { findPrivateKeys } from './private-keys.ts';
import { applyRule, type Secret } from './rule.ts';
import { ADDRESSES, TOKENS } from './shapes.ts';
import { findOwnSecrets } from './variables.ts';

export const MASK = '[scrubbed]';
/** No secret is shorter, counting its label. */
const SHORTEST_SECRET = 6;
/** No token is shorter, and most short texts have no run of this length. */
const TOKEN_RUN = /[\w+/.=~:-]{16}/;

/** The secrets in a text, in order. No two overlap. The `path` of its file tells settings from code. */
export function findSecrets(text: string, path?: string): Secret[] {
  if (text.length < SHORTEST_SECRET) return [];
  const lower = text.toLowerCase();
  const rules = [...(TOKEN_RUN.test(text) ? TOKENS : []), ...ADDRESSES, ...ASSIGNMENTS];
  return merge([
    ...(lower.includes('private') ? findPrivateKeys(text) : []),
    ...rules
      .filter(({ clues }) => clues.some((clue) => lower.includes(clue)))
      .flatMap((rule) => [...applyRule(rule, text)]),
    ...findOwnSecrets(text),
    ...findSettings(text, path),
  ]);
}

/** Sorts secrets, and joins those that overlap. */
export function merge(secrets: Secret[]): Secret[] {
  const merged: Secret[] = [];
  for (const secret of secrets.toSorted((one, other) => one.start - other.start)) {
    const last = merged.at(-1);
    if (!last || secret.start >= last.end) merged.push({ ...secret });
    else
      Object.assign(last, last.hasKeyShape || !secret.hasKeyShape ? {} : secret, {
        start: last.start,
        end: Math.max(last.end, secret.end),
      });
  }
  return merged;
}

/** Masks the secrets in a text. Every line break stays where it was, and so does a diff's sign after it. */
export function maskSecrets(text: string, secrets = findSecrets(text)): string {
  let masked = '';
  let at = 0;
  for (const { start, end } of secrets) {
    masked += text.slice(at, start);
    masked += text.slice(start, end).replace(/((?<=\n)(?!-{5}END)[+ -])?[^\r\n]*/g, maskLine);
    at = end;
  }
  return masked + text.slice(at);
}

function maskLine(line: string, sign = ''): string {
  return line === sign ? line : sign + MASK;
}
