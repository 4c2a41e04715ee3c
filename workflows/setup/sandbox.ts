import { configFile } from '../../base/config/environment.ts';
import { explainNoSandbox, findSandbox, type Sandbox } from '../../base/os/sandbox/sandbox.ts';

export interface SandboxReport {
  name: Sandbox['name'] | null;
  message: string;
  /** What the sandbox cannot close for a verifier. */
  left_open: string[];
  /** How to get a sandbox, or a better one. */
  advice: string | null;
}

const VERIFIER = { read: [], write: [], hide: [], network: false };

/** Probes for this machine's sandbox, and says what it means for the user. */
export async function reportSandbox(): Promise<SandboxReport> {
  const sandbox = await findSandbox({ afresh: true });
  const { reason, advice } = explainNoSandbox();
  if (!sandbox)
    return {
      name: null,
      message: `There is no sandbox here (${reason}). So delegate and gate refuse to run commands, and only its own rules confine agy.`,
      left_open: [],
      advice: `${advice} To run commands with your full rights instead, pass --no-confine, or set delegate.confine to false in ${configFile()}.`,
    };
  return {
    name: sandbox.name,
    message: `The sandbox for agy and for commands is ${sandbox.name}${reason && ` (${reason})`}.`,
    left_open: sandbox.leftOpen(VERIFIER),
    advice: reason ? 'bubblewrap closes more. Install it, and allow it user namespaces.' : null,
  };
}
