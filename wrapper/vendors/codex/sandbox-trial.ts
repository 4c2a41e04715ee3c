import { stateHome } from '../../../base/config/environment.ts';
import { capture } from '../../../base/os/capture.ts';
import { ECHO } from '../../../base/os/shell.ts';
import type { Launch } from '../../../base/os/supervise.ts';
import { makeFolder } from '../../../base/state/files.ts';
import { bookkeep } from '../../../base/warnings.ts';
import type { AttemptRequest } from '../vendor.ts';

const WORD = 'the-sandbox-started';
const TIMEOUT_MS = 15_000;

/** Runs `echo` through `codex sandbox`, in the run's folder and with its settings. No model is called. */
export async function trySandbox(request: AttemptRequest, run: Launch): Promise<boolean | undefined> {
  const { file, cwd, signal } = run;
  const settings = run.args.filter((_, index) => run.args[index - 1] === '-c');
  const args = ['sandbox', ...settings.flatMap((setting) => ['-c', setting]), '--', ECHO, WORD];

  const trial = await bookkeep('try the sandbox', () => {
    const home = run.args.includes('--ignore-user-config') && { CODEX_HOME: emptyHome(request) };
    return capture({ file, args, cwd, env: { ...run.env, ...home }, timeoutMs: TIMEOUT_MS, signal });
  });
  if (!trial || trial.endedBy === 'abort') return undefined;
  if (trial.exitCode !== 0) return false;
  return trial.stdout.trim() === WORD || undefined;
}

/** `codex sandbox` has no flag that keeps the user's settings out, and it rejects a home in the temporary folder. */
function emptyHome(request: AttemptRequest): string {
  makeFolder(stateHome());
  return request.scratch(stateHome());
}
