import { stripVTControlCharacters } from 'node:util';
import type { Boundary } from '../../../base/boundary/commands/boundary.ts';
import type { CommandPlace, Role } from '../../../base/boundary/commands/contract.ts';
import { join } from '../../../base/os/path.ts';
import type { Ending, Launch } from '../../../base/os/processes/supervise.ts';
import { succeeded, supervise } from '../../../base/os/processes/supervise.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { scrub } from '../../../base/secrets/scrub.ts';
import { prune } from '../../../base/store/expiry.ts';
import { statePath, writePrivate } from '../../../base/store/files.ts';
import { sha256 } from '../../../base/text.ts';
import { bookkeep } from '../../../base/warnings.ts';
import type { Check } from '../result.ts';
import { condense, gistOf } from './output.ts';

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
const LOG_CAP = { files: 200, bytes: 50 << 20, days: 14 };

export async function runVerifiers(commands: string[], place: Place): Promise<Check[]> {
  const checks: Check[] = [];
  for (const command of commands) checks.push(await runCommand(command, 'verifier', place));
  return checks;
}

export function describeCheck({ passed, timed_out, exit_code }: Check): string {
  if (passed) return 'passed';
  return timed_out ? 'ran out of time' : `failed with exit ${exit_code}`;
}

/** What a failed command said, on one line, and where the rest is. */
export const explainFailure = ({ output, log }: Check): string =>
  [...gistOf(output).map((line) => line.trim()), ...(log ? [`the whole log is in ${log}`] : [])].join(' | ');

/** Runs a command in a clone. If it fails, its log is stored, and the result holds what matters of it. */
export async function runCommand(command: string, role: Role, place: Place): Promise<Check> {
  const { cwd, boundary, stage, timeoutSeconds, signal, onProgress } = place;
  const shown = maskSecrets(command);
  onProgress?.(`running ${shown} (${stage})`);
  const timeoutMs = timeoutSeconds * 1000;
  const { ending, parts } = await runInBoundary(command, boundary, {
    role,
    cwd,
    home: homeOf(cwd),
    timeoutMs,
    signal,
  });
  const passed = succeeded(ending);
  const text = passed ? '' : maskOutput(parts, boundary);
  const log = text && (await bookkeep("store a command's log", () => saveLog(text)));
  return {
    command: shown,
    passed,
    exit_code: ending.exitCode,
    timed_out: ending.endedBy === 'timeout',
    output: condense(text),
    ...(log && { log }),
  };
}

/** Every set-up and verifier runs through this, the gate's too. It throws if the sandbox fails before the command starts. */
export async function runInBoundary(
  command: string,
  boundary: Boundary,
  { attachedTo, ...place }: CommandPlace & Pick<Launch, 'attachedTo'>,
): Promise<{ ending: Ending; output: Buffer; parts: Buffer[] }> {
  const ends = collectEnds();
  const { putBack, ...launch } = boundary.launch(command, place);
  const ending = await supervise({ ...launch, attachedTo }, ends.add, ends.add).ended.finally(putBack);
  const parts = ends.parts();
  const output = Buffer.concat(parts);
  boundary.checkStarted(ending, output.toString());
  return { ending, output, parts };
}

/** Keeps the first and the last window of the output, which together are all of it unless it is longer than both. */
function collectEnds() {
  const first: Buffer[] = [];
  let last: Buffer[] = [];
  let total = 0;
  let added = 0;
  const add = (chunk: Buffer) => {
    if (total < WINDOW_BYTES) first.push(chunk);
    else {
      last.push(chunk);
      added += chunk.length;
    }
    total += chunk.length;
    if (added < WINDOW_BYTES) return;
    last = [Buffer.concat(last).subarray(-WINDOW_BYTES)];
    added = 0;
  };
  const parts = () => {
    const [start, end] = [Buffer.concat(first), Buffer.concat(last)];
    return start.length + end.length === total ? [Buffer.concat([start, end])] : [start, end];
  };
  return { add, parts };
}

function maskOutput(parts: Buffer[], boundary: Boundary): string {
  // A colour code next to a key would hide where it starts.
  const [start = '', end] = parts.map((part) =>
    scrub(boundary.mask(stripVTControlCharacters(part.toString()))),
  );
  // A cut may go through a key, which no rule would know by one half.
  return end === undefined ? start : `${start.slice(0, -LONGEST_KEY)}\n[…]\n${end.slice(LONGEST_KEY)}`;
}

/** A log is named after what it holds, so that a failure which repeats is stored once. */
function saveLog(text: string): string {
  const folder = statePath('_logs', 'commands');
  const path = writePrivate(join(folder, `${sha256(text).slice(0, 16)}.log`), text);
  prune(folder, LOG_CAP);
  return path;
}
