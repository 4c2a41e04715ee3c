import type { Sighting } from './rulebook.ts';

/** Paths and URLs, dates in words, ids of letters alone, and any word with a digit in it. */
const VARYING =
  /\S*[/\\]\S*|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*(?=,? (?:\w+ )?\d)|\b[ap]m\b|\b[a-f]{6,}\b|[\w.:+-]*\d[\w.:+-]*/g;

/** What stays the same each time that a failure recurs. */
export function fingerprint({ text, exit_code }: Sighting): string {
  const lines = text.split('\n').map((line) =>
    line
      .replace(/^error: /, '')
      .replace(VARYING, ' ')
      .match(/\p{L}+/gu)
      ?.join(' '),
  );
  return [...new Set(lines.filter(Boolean))].join('\n') || `exit ${exit_code}`;
}
