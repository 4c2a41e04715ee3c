import { AdvisedError, MachineError } from '../../../base/errors.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { capture } from '../../../base/os/capture.ts';
import { which } from '../../../base/os/shell.ts';
import { succeeded } from '../../../base/os/supervise.ts';
import { clip, printable } from '../../../base/text.ts';

const TIMEOUT_MS = 120_000;
const SIGNED_OUT_EXIT = 4;
/** Each of these would make gh colour its JSON, or print its requests. */
const PLAIN_OUTPUT = { GH_FORCE_TTY: '', CLICOLOR_FORCE: '', GH_DEBUG: '', DEBUG: '' };

/** Runs `gh api` under the user's own sign-in, and returns what it printed. A `body` goes on stdin, as JSON. */
export async function ghApi({ root: cwd }: Repository, args: string[], body?: object): Promise<string> {
  const file = which('gh');
  if (!file)
    throw new AdvisedError(
      'missing-binary',
      "gh, GitHub's command line, is not on PATH",
      'Install it from https://cli.github.com, then run `gh auth login`.',
    );
  const ran = await capture({
    file,
    args: ['api', ...args, ...(body ? ['--input', '-'] : [])],
    cwd,
    env: { ...process.env, ...PLAIN_OUTPUT },
    stdin: body && JSON.stringify(body),
    timeoutMs: TIMEOUT_MS,
  });
  if (succeeded(ran)) return ran.stdout.trim();
  if (ran.exitCode === SIGNED_OUT_EXIT || ran.stderr.includes('(HTTP 401)'))
    throw new MachineError('gh is not signed in to GitHub', 'Run `gh auth login`, or set GH_TOKEN.');
  const said = ran.endedBy ? 'it did not answer in time' : clip(printable(ran.stderr.trim()), 300);
  throw new MachineError(
    `gh could not use ${args[0]}: ${said}`,
    'Check the number of the pull request, that `gh repo view` shows its repository, and that your token has access.',
  );
}
