import { stateHome } from '../../../base/config/environment.ts';
import { asText, type JsonObject } from '../../../base/json.ts';
import { capture } from '../../../base/os/processes/capture.ts';
import type { Launch } from '../../../base/os/processes/supervise.ts';
import { ECHO } from '../../../base/os/shell.ts';
import { makeFolder } from '../../../base/store/files.ts';
import { bookkeep } from '../../../base/warnings.ts';
import type { SandboxSign } from '../../stream/facts.ts';
import type { AttemptRequest } from '../vendor.ts';

const anyOf = (...patterns: RegExp[]) => patterns.map(({ source }) => source).join('|');

/** How the output opens when a sandbox's launcher fails before it starts the command. */
const LAUNCHER_ERROR = new RegExp(
  `^(?:warning: .*\\s+){0,3}(?:${anyOf(
    /(?:\S*\/)?(?:bwrap|sandbox-exec|codex-linux-sandbox): /,
    /thread '\w+'.{0,20} panicked at \S*sandbox/,
    /error (?:running landlock|applying .{0,20}sandbox|building bubblewrap)/,
    /bubblewrap is unavailable|sandbox_(?:apply|init)\b|windows sandbox(?: failed)?:/,
    /(?:sandbox error: )?(?:seccomp (?:setup|backend) error|landlock was not able)/,
    /CreateProcess(?:AsUser|WithLogon)W failed|fs sandbox helper failed/,
    /execution error: |failed to (?:create unified exec process|spawn code-mode host)/,
  )})`,
  'i',
);
const LAUNCHER = /\b(?:bwrap|sandbox-exec)\b/;
const OPENING_CHARS = 2000;

/** Codex gives these warnings when it starts, before it knows whether the model will need a command. */
const START_WARNING =
  /^(?:warning: )?(?:Code Mode is unavailable|Codex.s Linux sandbox uses bubblewrap(?: and needs|, which is not supported))/i;

const LOG_PREFIX = /^(?:\S+ +)?(?:ERROR|WARN) /;
const SPAWN_ERROR = new RegExp(
  `^codex_core::[\\w:]+ (?:error=|exec error: )(?:exec_command failed.*?: |execution error: )?(?:${anyOf(
    /CreateProcess\b.*(?:Failed to create|sandbox)/,
    /failed to (?:spawn|create unified exec process)|code-mode host (?:exited|closed)/,
    /apply_patch verification failed: Failed to read .*: (?:fs sandbox helper failed|filesystem sandbox cannot)/,
    /windows sandbox|codex-linux-sandbox was required|Io\(|LandlockSandbox/,
  )})`,
  'i',
);
const BLOCKED_COMMAND =
  /\bcodex_sandboxing::violation: |\bcodex_core::.*(?:SandboxDenied|Sandbox\(Denied|sandbox denied exec)/;
const QUOTED_OUTPUT = /\b(?:message|text|stderr): "?(?=(.{1,300}))/g;

export function signOfItem(item: JsonObject): SandboxSign | undefined {
  if (item.type === 'error') return START_WARNING.test(asText(item.message)) ? 'suspect' : undefined;
  if (item.type !== 'command_execution' || item.status === 'declined') return undefined;
  if (item.exit_code === 0) return 'works';
  const hasExited = typeof item.exit_code === 'number';
  if (!hasExited && item.status !== 'failed') return undefined;

  // Codex gives -1 to a command that it could not spawn, so the output is then its own.
  const wasSpawned = hasExited && item.exit_code !== -1;
  if (!isLauncherError(asText(item.aggregated_output))) return wasSpawned ? 'works' : undefined;
  if (!wasSpawned) return 'broken';
  return LAUNCHER.test(asText(item.command)) ? 'unclear' : 'suspect';
}

export function signOfLog(line: string): SandboxSign | undefined {
  const opening = line.slice(0, OPENING_CHARS);
  if (START_WARNING.test(opening) || isLauncherError(opening)) return 'suspect';
  if (!LOG_PREFIX.test(opening)) return undefined;
  const entry = opening.replace(LOG_PREFIX, '');
  if (!BLOCKED_COMMAND.test(entry)) return SPAWN_ERROR.test(entry) ? 'broken' : undefined;
  const quotesLauncher = [...entry.matchAll(QUOTED_OUTPUT)].some(([, output = '']) =>
    isLauncherError(output),
  );
  return quotesLauncher ? 'suspect' : 'unclear';
}

function isLauncherError(output: string): boolean {
  return LAUNCHER_ERROR.test(output.slice(0, OPENING_CHARS).trimStart());
}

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
const emptyHome = (request: AttemptRequest) => request.scratch(makeFolder(stateHome()));
