// Codex as the host of a leader, which starts us inside its own sandbox.

import { homedir, join, resolve } from '../../../base/os/path.ts';
import { canUsePipes } from '../../../base/os/shell.ts';

/** Codex's default sandbox has no network, a read-only home folder, and pipes on which a Node child hangs. */
export const inCodexSandbox = (): boolean =>
  process.env.CODEX_SANDBOX_NETWORK_DISABLED === '1' && !wasLetOut();

/**
 * Codex sets that variable even for a command that a rule lets out. Such a command is started by Codex itself, has
 * no sandbox's name (macOS), and can use pipes (Linux). In any other case the variable is believed.
 */
function wasLetOut(): boolean {
  if (!process.env.CODEX_THREAD_ID || process.env.CODEX_SANDBOX) return false;
  return canUsePipes();
}

export const defaultCodexHome = (): string => join(homedir(), '.codex');
export const codexHome = (cwd = '.'): string => resolve(cwd, process.env.CODEX_HOME || defaultCodexHome());
export const codexRulePath = (): string => join(codexHome(), 'rules', 'agy-dispatch.rules');

/** A rule that lets a command out of the sandbox, or asks the user each time. It matches the first words literally. */
export const prefixRule = (words: string[], decision: 'allow' | 'prompt'): string =>
  `prefix_rule(pattern=${JSON.stringify(words)}, decision="${decision}")`;
