import type { Boundary } from '../../../base/boundary/commands/boundary.ts';
import type { CommandPlace } from '../../../base/boundary/commands/contract.ts';
import { git, splitNul } from '../../../base/git/git.ts';
import { removeFolder } from '../../../base/os/folders.ts';
import { join } from '../../../base/os/path.ts';
import { succeeded, supervise } from '../../../base/os/processes/supervise.ts';
import { HAS_DESCRIPTORS, inShell, shellQuote } from '../../../base/os/shell.ts';
import { makeFolder } from '../../../base/store/files.ts';
import { runInBoundary } from '../check/commands.ts';
import { maskLines, openMaskedOutput, type Streams } from './masked-output.ts';

export interface Verifying {
  boundary: Boundary;
  root: string;
  /** The caller's folder, in which the commands run. */
  cwd: string;
  /** An empty folder, for the private home. */
  home: string;
  shownOn: Streams;
  readOnly?: string[];
}

const ANY_GRANT =
  'Verifiers run in a sandbox. If this one lacked a path, a variable or the network, add `--allow-read PATH`, `--pass-env NAME` or `--allow-network` (an agent must leave this to its user).';

/** Runs the caller's commands with masked output, and says how the first one failed, if any did. */
export async function runVerifiers(
  commands: string[],
  { boundary, root, cwd, home, shownOn, readOnly }: Verifying,
) {
  const others = await git(['ls-files', '-z', '--others', '--directory'], { cwd: root });
  const untracked = splitNul(others).map((path) => `${root}/${path}`);
  const place = {
    role: 'verifier',
    cwd,
    home,
    untracked,
    readOnly,
    timeoutMs: Number.POSITIVE_INFINITY,
  } as const;
  const run = HAS_DESCRIPTORS ? runTogether : runApart;
  const { ending, started } = await run(commands, boundary, place, shownOn).finally(() => removeFolder(home));
  if (started === commands.length && succeeded(ending)) return undefined;
  const command = commands[started - 1] ?? '';
  // The output is not kept, so only the command's own words can point to a grant.
  const missing = boundary.missingGrant({ role: 'verifier', cwd, command, output: '' });
  return {
    reason: `verifier ${started} failed (exit ${ending.exitCode}): ${command}`,
    advice: missing?.advice ?? (boundary.summary.sandbox ? ANY_GRANT : undefined),
  };
}

/**
 * The commands have the caller's input and share one sandbox, so one may leave a server for the next. What they start
 * ends after the last, or with us.
 */
async function runTogether(commands: string[], boundary: Boundary, place: CommandPlace, shownOn: Streams) {
  // The script writes a line to descriptor 5 before each command.
  const script = commands
    .map((command) => inShell(command))
    .map(({ file, args }) => `echo >&5; ${[file, ...args].map(shellQuote).join(' ')} 5>&- || exit`)
    .join('\n');
  // The commands may open their own temporary folder, and so can name these pipes as /dev/stderr.
  const shown = openMaskedOutput(makeFolder(join(place.home, 'tmp')), shownOn, boundary.mask);
  const attached = { ...place, attachedTo: shown.descriptors };
  const { ending, output } = await runInBoundary(script, boundary, attached).finally(shown.close);
  return { ending, started: output.length };
}

/** Each command has no input, and what it starts ends with it. */
async function runApart(
  commands: string[],
  boundary: Boundary,
  place: CommandPlace,
  [stdout, stderr]: Streams,
) {
  const show = (stream: Streams[number]) => maskLines(boundary.mask, (bytes) => stream.write(bytes));
  for (let started = 1; ; started++) {
    const [output, errors] = [show(stdout), show(stderr)];
    const launch = boundary.launch(commands[started - 1] ?? '', place);
    const ending = await supervise(launch, output.add, errors.add).ended;
    output.end();
    errors.end();
    if (started >= commands.length || !succeeded(ending)) return { ending, started };
  }
}
