import type { Boundary } from '../../../base/boundary/commands/boundary.ts';
import { git, splitNul } from '../../../base/git/git.ts';
import { removeFolder } from '../../../base/os/folders.ts';
import { join } from '../../../base/os/path.ts';
import { inShell, shellQuote } from '../../../base/os/shell.ts';
import { succeeded } from '../../../base/os/supervise.ts';
import { makeFolder } from '../../../base/store/files.ts';
import { runInBoundary } from '../check/commands.ts';
import { openMaskedOutput, type Streams } from './masked-output.ts';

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

/**
 * Runs the caller's commands with the caller's input and masked output, and says how the first one failed, if any did.
 * They share one sandbox, so a command may leave a server for the next. What they start ends after the last, or with us.
 */
export async function runVerifiers(
  commands: string[],
  { boundary, root, cwd, home, shownOn, readOnly }: Verifying,
) {
  // The script writes a line to descriptor 5 before each command.
  const script = commands
    .map(inShell)
    .map(({ file, args }) => `echo >&5; ${[file, ...args].map(shellQuote).join(' ')} 5>&- || exit`)
    .join('\n');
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
  // The commands may open their own temporary folder, and so can name these pipes as /dev/stderr.
  const shown = openMaskedOutput(makeFolder(join(home, 'tmp')), shownOn, boundary.mask);
  const { ending, output } = await runInBoundary(script, boundary, {
    ...place,
    attachedTo: shown.descriptors,
  })
    .finally(shown.close)
    .finally(() => removeFolder(home));
  const started = output.length;
  if (started === commands.length && succeeded(ending)) return undefined;
  const command = commands[started - 1] ?? '';
  // The output is not kept, so only the command's own words can point to a grant.
  const missing = boundary.missingGrant({ role: 'verifier', cwd, command, output: '' });
  return {
    reason: `verifier ${started} failed (exit ${ending.exitCode}): ${command}`,
    advice: missing?.advice ?? (boundary.summary.sandbox ? ANY_GRANT : undefined),
  };
}
