import type { Secret } from '../../../base/secrets/rule.ts';

/** The kind of a run of encoded lines whose heading lies above the hunk, so that it may or may not be a key. */
export const HEADLESS = 'part of a private key';

const HEADING = /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----/g;
/** Between a key's lines may stand indentation, a string's quotes and the armour's own fields. */
const GAP = /(?:\\[nr]|[\s"'`,+.#*\\]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*(?=[\n\\])){0,200}/
  .source;
const FULL_LINE = new RegExp(
  `${GAP}(?![\\da-f]{40}|[\\dA-F]{40})([A-Za-z\\d+/]{40,}=*)(?=[\\s"'\`\\\\]|$)`,
  'y',
);
const LAST_LINE = new RegExp(
  `${GAP}([A-Za-z\\d+/=]+(?:\\s+=\\S{4})?)(?=${GAP}-----END [A-Z ]*PRIVATE KEY)`,
  'y',
);
const PRIVATE_END = new RegExp(`${GAP}-----END [A-Z ]*PRIVATE KEY`, 'y');
const PUBLIC_END = new RegExp(`${GAP}[A-Za-z\\d+/=]*${GAP}-----END (?![A-Z ]*PRIVATE KEY)`, 'y');

/**
 * Finds what a hunk shows of a private key, which may be only its start, its middle or its end.
 * Only encoded lines count, so code that is placed between a key's heading and its end stays in view.
 */
export function findKeyBodies(text: string, startsMidFile: boolean): Secret[] {
  const headed = [...text.matchAll(HEADING)].flatMap(({ 0: heading, index }) =>
    bodyAt(text, index + heading.length, 'a private key'),
  );
  const headless = startsMidFile ? bodyAt(text, 0, HEADLESS) : [];
  const mayBePrivate = ({ start, end }: Secret) =>
    matchAt(PRIVATE_END, text, end) ||
    (looksRandom(text.slice(start, end)) && !matchAt(PUBLIC_END, text, end));
  return [...headless.filter(mayBePrivate), ...headed];
}

/** A long name or path is seldom as long as an encoded line, with digits and both cases. */
const looksRandom = (body: string) =>
  [/[A-Za-z\d+/]{60}/, /\d/, /[a-z]/, /[A-Z]/].every((sign) => sign.test(body));

function bodyAt(text: string, from: number, kind: string): Secret[] {
  let start: number | undefined;
  let end = from;
  for (;;) {
    // A single word between a heading and an end is a variable, in code that builds a key.
    const mayEnd = start !== undefined || kind === HEADLESS;
    const line = matchAt(FULL_LINE, text, end) ?? (mayEnd ? matchAt(LAST_LINE, text, end) : null);
    if (!line) return start === undefined ? [] : [{ kind, start, end, hasKeyShape: true }];
    end += line[0].length;
    start ??= end - (line[1]?.length ?? 0);
  }
}

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}
