import type { Secret } from './rule.ts';
import { isWordy } from './values.ts';

const HEADING = /-{4,5} ?BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d{1,3}/g;
/** Between two lines of a key may stand a diff's signs, indentation, a string's quotes and the armour's fields. */
const GAP =
  /(?:\\[nrt]|b(?=["'])|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,80}(?=[\n\\])|[^\w]){0,200}/y;
const LINE = /[A-Za-z\d+/=]+(?:\\\/[A-Za-z\d+/=]*){0,200}/y;
const ENDING = /END [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-MAC: [\da-f]{40,64}/y;
const SHORTEST_LINE = 16;
/** A key's last line may be short, and PGP adds a checksum after it. */
const SHORT_LINES = 2;
const KEY = { kind: 'a private key', hasKeyShape: true };

const BASE64 = /[A-Za-z\d+/]+={0,2}/g;
/** In a log, a key's line has at least this many characters, and follows the one before within this many lines. */
const LOGGED_LINE = 40;
const OTHER_LINES = 5;
const LONGEST_LOG_LINE = 1000;

/** Finds PEM and PuTTY keys. A key ends with its last line, so a heading alone hides no code. */
export function* findPrivateKeys(text: string): Generator<Secret> {
  let reached = 0;
  for (const { 0: heading, index: start } of text.matchAll(HEADING)) {
    if (start < reached) continue;
    const end = endOfKey(text, start + heading.length);
    if (end !== undefined) yield { ...KEY, start, end };
    const isWhole =
      end !== undefined && /-$|Private-MAC: \w+$/.test(text.slice(Math.max(start, end - 80), end));
    reached = isWhole ? end : yield* findLoggedLines(text, end ?? start);
  }
}

/**
 * A log starts each line with a time or a name, and may put other lines between those of a key. So only the key's
 * own text is found, line by line. Returns how far it read.
 */
function* findLoggedLines(text: string, from: number): Generator<Secret, number> {
  let reached = from;
  let column = 0;
  let last: Secret | undefined;
  let at = nextLine(text, from);
  for (let others = 0; at > 0 && others < OTHER_LINES; others++) {
    const next = nextLine(text, at);
    const line = text.slice(at, next || at + LONGEST_LOG_LINE);
    if (line.includes('PRIVATE KEY')) {
      if (last && line.includes('END ')) yield last;
      break;
    }
    const runs = [...line.matchAll(BASE64)].map(({ 0: run, index }) => ({ run, start: at + index }));
    const found = ({ run, start }: (typeof runs)[number]) => ({ ...KEY, start, end: start + run.length });
    const bodies = runs.filter(({ run }) => run.length >= LOGGED_LINE && !isWordy(run));
    yield* bodies.map(found);
    // A key's last line is short, so it is known by its column and by the ending that follows it.
    const distance = ({ start }: Secret) => Math.abs(start - at - column);
    const nearest = runs.map(found).sort((one, other) => distance(one) - distance(other))[0];
    last = reached === at && bodies.length === 0 ? nearest : undefined;
    if (bodies[0]) {
      column = bodies[0].start - at;
      reached = at + line.length;
      others = -1;
    }
    at = next;
  }
  return reached;
}

/** Where the next line starts, or 0 if that is further off than a log's line is long. */
function nextLine(text: string, at: number): number {
  const length = text.slice(at, at + LONGEST_LOG_LINE).indexOf('\n');
  return length < 0 ? 0 : at + length + 1;
}

function endOfKey(text: string, from: number): number | undefined {
  let end: number | undefined;
  let at = from;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = at;
    const taken = pattern.exec(text)?.[0];
    at += taken?.length ?? 0;
    return taken;
  };
  for (let short = 0; short <= SHORT_LINES; ) {
    take(GAP);
    if (take(ENDING)) return end && at;
    const line = take(LINE);
    if (!line || (line.length < SHORTEST_LINE && !isLastLine(line, text.charAt(at)))) break;
    if (line.length < SHORTEST_LINE || isWordy(line)) short++;
    else if (short > 0) break;
    else end = at;
  }
  return end;
}

/** Tells the short last line of a key, or PGP's checksum, from a short piece of code. */
function isLastLine(line: string, next: string): boolean {
  return (
    /^(?:[^=]{4})*(?:[^=]{2}==|[^=]{3}=)?$|^=[^=]{4}$/.test(line.replaceAll('\\', '')) &&
    /^[\s\\"'`-]?$/.test(next)
  );
}
