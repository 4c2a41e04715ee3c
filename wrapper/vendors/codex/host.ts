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
