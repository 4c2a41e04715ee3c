import type { Sighting } from './rulebook.ts';

/** A word ends at punctuation too, so that a path or a number does not take compact JSON with it. */
const WORD = /(?:\b[a-z]+:(?=[/\\]))?[^\s"'`,:;=(){}[\]]+/g;

/** Paths and URLs, ids, numbers, and the words of a date or a duration. */
const VARYING = [
  /[/\\\d]|\w@\w|^[a-f-]{6,}\.?$/,
  /^(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?|oct(?:ober)?|nov|dec|(?:sept|nov|dec)ember)\.?$/,
  /^(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|[ap]m|ms|(?:millisecond|sec(?:ond)?|min(?:ute)?|hour|day)s?)\.?$/,
];

/** What stays the same each time that a failure recurs. */
export function fingerprint({ text, exit_code }: Sighting): string {
  const lines = text.split('\n').map((line) =>
    line
      .replace(/^error: /, '')
      .replace(WORD, (word) => (VARYING.some((kind) => kind.test(word)) ? ' ' : word))
      .match(/\p{L}+/gu)
      ?.join(' '),
  );
  return [...new Set(lines.filter(Boolean))].join('\n') || `exit ${exit_code}`;
}
