import { clip } from '../../../base/text.ts';

const KEPT_BYTES = 4000;
const FIRST_FAILURE_BYTES = 2000;
const OTHER_FAILURES_BYTES = 800;
const GIST = { first: 8, names: 4, last: 2, chars: 200 };

/** A passing test in TAP, with its heading and its block of timings. */
const TAP_PASS = /^(?: *# Subtest: .*\n)? *ok \d+.*\n(?: +---\n(?: +\w+: .*\n){1,5} +\.\.\.\n)?/gm;
const PASSING =
  /^\s*(?:[✓✔√] |PASS\b|--- PASS: |=== (?:RUN|PAUSE|CONT) |ok\s+\S+\s+(?:\d|\(cached))|\.\.\. ok$| PASSED(?: +\[ *\d+%\])?$/;
const PROGRESS =
  /^\s*[\u2801-\u28ff◐◓◑◒]|[█▉▊▋▌▍▎▏░▒▓]{5}|\[[=#]{3,200}>?[ .-]{0,200}\]|^(?:\S+ )?\.+ +\[ *\d+%\]$|^\.{4,}$/;
/** A line with which a test runner names a failure, or starts its list of them. */
const FAILING =
  /^[ \t]*(?:not ok \d|[✖✗✘×●] |(?:--- )?FAIL(?:ED)?\b|ERROR\b|Traceback |=+ (?:FAILURES|ERRORS)|\d+ failing|Failures:|failures:)/m;
/** A line with which a compiler, an installer or a crash states an error. */
const ERROR = /^.{0,200}?(?:\b(?:error|fatal|panic)\b|ERR!|(?:Error|Exception):)/im;
/** Stack frames, timings, empty counts, lines without a word, and npm's pointer to a log that goes with its clone. */
const DETAIL =
  /^\s*(?:at |(?:duration_ms|type|failureType|stack):|[#ℹ] (?:duration_ms|\w+ 0$)|npm notice|npm \S+ A complete log)|\bnode:(?:internal|async_hooks)|^(?:npm (?:error|ERR!))?[^\p{L}\p{N}]*$/u;

/** Where the first failure starts. In output that names none, the start says the most. */
const firstFailure = (text: string) =>
  [FAILING, ERROR].map((sign) => text.search(sign)).find((at) => at >= 0) ?? 0;

/** What a worker needs of a failed command's output: no progress noise, and at most 4,000 bytes. */
export function condense(output: string): string {
  const lines = output.split('\n').map(lastDrawn).join('\n').replace(TAP_PASS, '').split('\n');
  const telling = lines.filter((line) => FAILING.test(line) || !(PASSING.test(line) || PROGRESS.test(line)));
  const text = telling.join('\n').replace(/\.{20,}/g, '...');
  return shorten(text.replace(/\n{3,}/g, '\n\n'));
}

/** A terminal shows only what was written after the last carriage return. */
const lastDrawn = (line: string) => line.split('\r').findLast((part) => part.trim() !== '') ?? '';

/** Keeps the first failure, the names of later ones, and the end. */
function shorten(text: string): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= KEPT_BYTES) return text;
  const fromFailure = Buffer.from(text.slice(firstFailure(text)));
  if (fromFailure.length <= KEPT_BYTES) return whole(bytes.subarray(-KEPT_BYTES));
  const later = fromFailure.subarray(FIRST_FAILURE_BYTES).toString().split('\n');
  const names = Buffer.from(later.filter((line) => FAILING.test(line)).join('\n'));
  const head = [fromFailure.subarray(0, FIRST_FAILURE_BYTES), names.subarray(0, OTHER_FAILURES_BYTES)]
    .map((part) => (part.length > 0 ? `${whole(part)}\n[…]\n` : ''))
    .join('');
  return head + whole(bytes.subarray(Buffer.byteLength(head) - KEPT_BYTES));
}

/** Drops the halves of characters that a cut went through. */
const whole = (bytes: Buffer) => bytes.toString().replaceAll('\ufffd', '');

/** The few lines of a failed command's output that a person reads first: the first failure, other names, and the end. */
export function gistOf(output: string): string[] {
  const lines = output.split('\n').filter((line) => !DETAIL.test(line));
  const text = lines.join('\n');
  const isShort = lines.length <= GIST.first + GIST.names + GIST.last;
  const rest = isShort ? lines : text.slice(firstFailure(text)).split('\n');
  const first = rest.splice(0, isShort ? Infinity : GIST.first);
  const last = rest.splice(-GIST.last);
  const names = rest.filter((line) => FAILING.test(line) || /^\W*(?:\w+Error:|E {3})/.test(line));
  return [...first, ...names.slice(0, GIST.names), ...last].map((line) => clip(line, GIST.chars));
}
