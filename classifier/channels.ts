import type { Evidence } from './evidence.ts';

export interface Channel {
  name: keyof Evidence['errors'];
  text: string;
}

/** This mark replaces text that was taken out. It is not a word, so no phrase can match across it. */
export const BLANK = '…';

const QUOTED = /"(?:[^"\\]|\\.)*"|`[^`]*`|(?<![\w])'[^'\n]*'(?!\w)/.source;
const ARGUMENT =
  /command(?:_?line)?|cmd|arg(?:ument)?s?|param(?:eter)?s?|\w*path|\w*file|query|pattern|prompt|\w*content|url|input|output/
    .source;

/** Places where an error repeats what the model wrote or a tool printed, or gives a link, each with what is left of it. */
const BORROWED_TEXT: [RegExp, string][] = [
  [/(permission to \w+(?: \w+)?):[\s\S]*/i, `$1: ${BLANK}`],
  [/\b((?:command|tool) output|stdout|stderr|original prompt):[\s\S]*/i, `$1: ${BLANK}`],
  [/\b(command|read_file|write_file|read_url|execute_url|mcp)\(.*\)/gi, `$1(${BLANK})`],
  [
    new RegExp(`\\b(${ARGUMENT})("?\\s*[:=]\\s*)(?:${QUOTED}|\\{.*\\}|(?:map)?\\[.*\\])`, 'gi'),
    `$1$2"${BLANK}"`,
  ],
  [/\b(command(?:_?line)?|cmd): (?!["'`]).*/gi, `$1: ${BLANK}`],
  [/\b(stat|lstat|open|read|write|mkdir|exec) (?:\/|\.\.?\/)[^:\n]*/g, `$1 ${BLANK}`],
  [/(?<=https?:\/)\/[^\s"'`\\<>()]*[\w/]/g, BLANK],
  [/(?<![\w.])(?:\/[\w.@+-]+){2,}/g, BLANK],
];

/** Quotations that are the vendor's own words, and so are kept. */
const OWN_QUOTATION = [
  // A quoted key, or a value after `:` or `=`, is part of a structured message.
  /(?:"\w+"\s*)?[:=]\s*"(?:[^"\\]|\\.)*"|"errors"\s*:\s*\["(?:[^"\\]|\\.)*"|"\w+"\s*:/,
  // Gateways written in Python print the same structure with single quotes.
  /'(?:message|detail|error|code|type|status|reason)': (?:'[^'\n]*'|\d+)/,
  // agy quotes the error that ended a run: `terminated due to error. ("request failed: …")`.
  /due to error\. \("(?:[^"\\]|\\.)*"/,
  // An API quotes the part of the request that it refuses.
  /[`'](?:messages|input|tools)[.[][\w.[\]]{1,80}[`']/,
  // Only the name that Google gives a quota tells a minute's limit from a day's.
  /(?:quota metric|and limit) '[^'\n]*'/,
]
  .map(({ source }) => source)
  .join('|');
const FIELD_OR_QUOTATION = new RegExp(`(${OWN_QUOTATION})|${QUOTED}`, 'g');

/** Diagnostics that also precede a good run, such as "not logged in" before the stored sign-in is loaded. */
const LOG_NOISE =
  /^(?:ERROR: logging before google\.Init: )?[IWE]\d{4} \d\d:\d\d:\d\d\.\d+ .*$|^warning: .*$/gim;

/** The frames of a Go crash name packages, such as a keyring's, that have nothing to do with it. */
const STACK_DUMP = /^goroutine \d+ [\s\S]*/m;

/** The texts in which a cause may be sought, best first, without the commands and arguments that they quote. */
export function errorChannels({ errors }: Pick<Evidence, 'errors'>): Channel[] {
  if (errors.result + errors.typed + errors.stderr === '') return [];
  const stderr = errors.stderr.replace(LOG_NOISE, '').replace(STACK_DUMP, '');
  // Stderr holds notices as well, so the text from the fatal error onwards is searched first.
  const fatal = stderr.match(/^error: .*$/gim) ?? [];
  const channels: Channel[] = [
    { name: 'result', text: blankBorrowed(errors.result) },
    { name: 'typed', text: blankBorrowed(errors.typed) },
    { name: 'stderr', text: blankBorrowed(stderr.slice(stderr.indexOf(fatal[0] ?? ''))) },
    { name: 'stderr', text: fatal.length > 0 ? blankBorrowed(stderr) : '' },
  ];
  return channels.filter(({ text }) => text.trim() !== '');
}

function blankBorrowed(text: string): string {
  return BORROWED_TEXT.reduce((rest, [place, kept]) => rest.replace(place, kept), text).replace(
    FIELD_OR_QUOTATION,
    (_quotation, field?: string) => field ?? `"${BLANK}"`,
  );
}

/** Rules are matched without regard to case or spacing. */
export function normalize(text: string): string {
  return text.toLowerCase().replace(/\s+/g, ' ').trim();
}
