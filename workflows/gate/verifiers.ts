import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Boundary } from '../../base/boundary/commands/boundary.ts';
import { git, splitNul } from '../../base/git/git.ts';
import { expandHome, isInside, realPath } from '../../base/os/paths.ts';
import { removeFolder } from '../../base/os/remove.ts';
import { inShell, shellQuote } from '../../base/os/shell.ts';
import type { Launch } from '../../base/os/supervise.ts';
import { startWatchdog } from '../../base/os/watchdog.ts';

export interface Verifying {
  boundary: Boundary;
  root: string;
  /** An empty folder, for the private home. */
  home: string;
  quiet: boolean;
}

const ANY_GRANT =
  'Verifiers run in a sandbox. If this one lacked a path, a variable or the network, add `--allow-read PATH`, `--pass-env NAME` or `--allow-network` (an agent must leave this to its user).';

/**
 * Runs the caller's commands on the caller's terminal, and says how the first one failed, if any did.
 * They share one sandbox, so a command may leave a server for the next. What they start ends after the last, or with us.
 */
export async function runVerifiers(commands: string[], { boundary, root, home, quiet }: Verifying) {
  // The script writes a line to descriptor 5 before each command.
  const script = commands
    .map(inShell)
    .map(({ file, args }) => `echo >&5; ${[file, ...args].map(shellQuote).join(' ')} 5>&- || exit`)
    .join('\n');
  const listing = ['ls-files', '-z', '--others', '--directory'];
  const untracked = splitNul(await git(listing, { cwd: root })).map((path) => `${root}/${path}`);
  const readOnly = await obeyedByGit(realPath(root));
  const place = { role: 'verifier', cwd: realPath('.') } as const;
  const { started, ending } = await runAttached(
    boundary.launch(script, { ...place, home, untracked, readOnly, timeoutMs: Number.POSITIVE_INFINITY }),
    quiet,
  ).finally(() => removeFolder(home));

  if (started === 0) boundary.checkStarted({ sandboxFailed: true }, ending);
  if (started === commands.length && ending === 'exit 0') return undefined;
  const command = commands[started - 1] ?? '';
  // The output went straight to the caller, so only the command's own words can point to a grant.
  const missing = boundary.missingGrant({ ...place, command, output: '' });
  return {
    reason: `verifier ${started} failed (${ending}): ${command}`,
    advice: missing?.advice ?? (boundary.summary.sandbox ? ANY_GRANT : undefined),
  };
}

/** A project may keep its hooks, as Husky does, or an included settings file outside `.git`. */
async function obeyedByGit(root: string): Promise<string[]> {
  const fields = splitNul(await git(['config', '--list', '--show-origin', '-z'], { cwd: root }));
  const paths = fields.flatMap((field) => /^(?:file:|core\.hookspath\n)(.+)/s.exec(field)?.[1] ?? []);
  return [...new Set(paths)]
    .map((path) => realPath(resolve(root, expandHome(path))))
    .filter((path) => isInside(path, root));
}

/** Unlike `supervise`, this leaves the program our own input and output, and sets it no time limit. */
async function runAttached({ file, args, cwd, env, sandbox }: Launch, quiet: boolean) {
  const watchdog = startWatchdog();
  try {
    const child = spawn(file, args, {
      cwd,
      env: { ...env, ...watchdog.mark },
      // With our terminal as its own, a confined program could type commands into it.
      detached: sandbox !== undefined,
      stdio: [
        'inherit',
        quiet ? 2 : 'inherit',
        'inherit',
        ...Array(2).fill(sandbox ? 'pipe' : 'ignore'),
        'pipe',
      ],
    });
    const [channels, [progress]] = [child.stdio.slice(3, 5) as Duplex[], child.stdio.slice(5) as [Duplex]];
    if (sandbox && child.pid) watchdog.watchGroup(child.pid);
    for (const [index, channel] of channels.entries())
      channel
        ?.on('error', () => {})
        .end(sandbox?.rules[index])
        .resume();
    const [[code, signal], lines] = await Promise.all([once(child, 'exit'), text(progress)]);
    return { started: lines.length, ending: signal ?? `exit ${code}` };
  } finally {
    await watchdog.sweep();
  }
}
