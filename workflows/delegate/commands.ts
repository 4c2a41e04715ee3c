import { stripVTControlCharacters } from 'node:util';
import type { Boundary } from '../../base/boundary/commands/boundary.ts';
import { succeeded, supervise } from '../../base/os/supervise.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import { scrub } from '../../base/secrets/scrub.ts';
import type { Check } from './formats.ts';
import { condense } from './test-output.ts';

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

export async function runCommand(command: string, role: 'setup' | 'verifier', place: Place): Promise<Check> {
  const { cwd, boundary, stage, timeoutSeconds, signal, onProgress } = place;
  const shown = maskSecrets(command);
  onProgress?.(`running ${shown} (${stage})`);
  const launch = boundary.launch(command, {
    role,
    cwd,
    home: homeOf(cwd),
    timeoutMs: timeoutSeconds * 1000,
    signal,
  });
  const tail = collectTail();
  const ending = await supervise(launch, tail.add, tail.add).ended;
  boundary.checkStarted(ending, tail.bytes().toString());
  const passed = succeeded(ending);
  return {
    command: shown,
    passed,
    exit_code: ending.exitCode,
    timed_out: ending.endedBy === 'timeout',
    output: passed ? '' : condense(maskTail(tail.bytes(), boundary)),
  };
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
