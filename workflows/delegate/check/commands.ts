import { stripVTControlCharacters } from 'node:util';
import type { Boundary } from '../../../base/boundary/commands/boundary.ts';
import type { CommandPlace, Role } from '../../../base/boundary/commands/contract.ts';
import type { Ending, Launch } from '../../../base/os/supervise.ts';
import { succeeded, supervise } from '../../../base/os/supervise.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { scrub } from '../../../base/secrets/scrub.ts';
import type { Check } from '../result.ts';

export interface Place {
  /** The root of a clone. */
  cwd: string;
  boundary: Boundary;
  /** Tells this run from the other runs of the same command in the progress, as in "on the base". */
  stage: string;
  timeoutSeconds: number;
  signal?: AbortSignal;
  onProgress?(line: string): void;
}

/** The commands of one clone share a private home beside it, so a verifier finds what the set-up left there. */
export const homeOf = (root: string): string => `${root}.home`;

/** Output is masked in a window that is longer than any key, and holds a failure that many passing tests follow. */
const WINDOW_BYTES = 2 << 20;
const LONGEST_KEY = 16 << 10;
/** A shell exits with one of these if it cannot execute or cannot find a program. */
export const CANNOT_START = [126, 127];

export async function runVerifiers(commands: string[], place: Place): Promise<Check[]> {
  const checks: Check[] = [];
  for (const command of commands) checks.push(await runCommand(command, 'verifier', place));
  return checks;
}

export function describeCheck({ passed, timed_out, exit_code }: Check): string {
  if (passed) return 'passed';
  return timed_out ? 'ran out of time' : `failed with exit ${exit_code}`;
}

/** Runs a command in a clone, and keeps the end of its output if it fails. */
export async function runCommand(command: string, role: Role, place: Place): Promise<Check> {
  const { cwd, boundary, stage, timeoutSeconds, signal, onProgress } = place;
  const shown = maskSecrets(command);
  onProgress?.(`running ${shown} (${stage})`);
  const timeoutMs = timeoutSeconds * 1000;
  const { ending, output } = await runInBoundary(command, boundary, {
    role,
    cwd,
    home: homeOf(cwd),
    timeoutMs,
    signal,
  });
  const passed = succeeded(ending);
  return {
    command: shown,
    passed,
    exit_code: ending.exitCode,
    timed_out: ending.endedBy === 'timeout',
    output: passed ? '' : condense(maskTail(output, boundary)),
  };
}

/** Every set-up and verifier runs through this, the gate's too. It throws if the sandbox fails before the command starts. */
export async function runInBoundary(
  command: string,
  boundary: Boundary,
  { attachedTo, ...place }: CommandPlace & Pick<Launch, 'attachedTo'>,
): Promise<{ ending: Ending; output: Buffer }> {
  const tail = collectTail();
  const ending = await supervise({ ...boundary.launch(command, place), attachedTo }, tail.add, tail.add)
    .ended;
  const output = tail.bytes();
  boundary.checkStarted(ending, output.toString());
  return { ending, output };
}

function collectTail() {
  let chunks: Buffer[] = [];
  let added = 0;
  const bytes = () => Buffer.concat(chunks).subarray(-WINDOW_BYTES);
  const add = (chunk: Buffer) => {
    chunks.push(chunk);
    added += chunk.length;
    if (added < WINDOW_BYTES) return;
    chunks = [bytes()];
    added = 0;
  };
  return { add, bytes };
}

function maskTail(tail: Buffer, boundary: Boundary): string {
  // A colour code next to a key would hide where it starts.
  const masked = scrub(boundary.mask(stripVTControlCharacters(tail.toString())));
  // A full window may start inside a key, which no rule would know by its second half.
  return masked.slice(tail.length < WINDOW_BYTES ? 0 : LONGEST_KEY);
}

const KEPT_BYTES = 4000;
const FIRST_FAILURE_BYTES = 2000;

/** A passing test in TAP, with its heading and its block of timings. */
const TAP_PASS = /^(?: *# Subtest: .*\n)? *ok \d+.*\n(?: +---\n(?: +\w+: .*\n){1,5} +\.\.\.\n)?/gm;
const PASSING =
  /^\s*(?:[✓✔√] |PASS\b|--- PASS: |=== (?:RUN|PAUSE|CONT) |ok\s+\S+\s+(?:\d|\(cached))|\.\.\. ok$| PASSED(?: +\[ *\d+%\])?$/;
const PROGRESS =
  /^\s*[\u2801-\u28ff◐◓◑◒]|[█▉▊▋▌▍▎▏░▒▓]{5}|\[[=#]{3,200}>?[ .-]{0,200}\]|^(?:\S+ )?\.+ +\[ *\d+%\]$|^\.{4,}$/;
const FAILING = /^[ \t]*(?:not ok \d|[✖✗✘×●] |(?:--- )?FAIL(?:ED)?\b|ERROR\b|Traceback |=+ FAILURES)/m;

/** What a worker needs of a failed command's output: no progress noise, and at most 4,000 bytes. */
export function condense(output: string): string {
  const lines = output.split('\n').map(lastDrawn).join('\n').replace(TAP_PASS, '').split('\n');
  const telling = lines.filter((line) => FAILING.test(line) || !(PASSING.test(line) || PROGRESS.test(line)));
  const text = telling.join('\n').replace(/\.{20,}/g, '...');
  return shorten(text.replace(/\n{3,}/g, '\n\n'));
}

/** A terminal shows only what was written after the last carriage return. */
const lastDrawn = (line: string) => line.split('\r').findLast((part) => part.trim() !== '') ?? '';

/** Keeps the end, and also the first failure if that would be cut off. */
function shorten(text: string): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= KEPT_BYTES) return text;
  const fromFailure = Buffer.from(text.slice(text.search(FAILING)));
  const head =
    fromFailure.length > KEPT_BYTES ? `${whole(fromFailure.subarray(0, FIRST_FAILURE_BYTES))}\n[…]\n` : '';
  return head + whole(bytes.subarray(Buffer.byteLength(head) - KEPT_BYTES));
}

/** Drops the halves of characters that a cut went through. */
const whole = (bytes: Buffer) => bytes.toString().replaceAll('\ufffd', '');
