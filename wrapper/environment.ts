import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';

/** Names from triad-dispatch that are honoured when ours is unset. */
const PEER_NAMES: Partial<Record<string, string>> = {
  AGY_BIN: 'TRIAD_AGY_BIN',
  READ_AUDIT_FILE: 'TRIAD_READ_AUDIT_FILE',
  HARDENED: 'TRIAD_WRAPPER_HARDENED',
  ALLOWED_ROOTS: 'TRIAD_WRAPPER_ALLOWED_ROOTS',
};

/** Variables that load code into a program, and those that are meant for this call alone. */
const WITHHELD =
  /^(LD_(PRELOAD|LIBRARY_PATH|AUDIT|DEBUG)|DYLD_(INSERT_LIBRARIES|LIBRARY_PATH|FRAMEWORK_PATH)|NODE_(OPTIONS|PATH)|PYTHON(PATH|HOME|STARTUP)|BASH_ENV|ENV|PERL5LIB|RUBY(OPT|LIB)|(AGY_DISPATCH|TRIAD)_READ_AUDIT_FILE|CODEX_SANDBOX_NETWORK_DISABLED)$/;

/** The value of `AGY_DISPATCH_<name>`. */
export function setting(name: string): string | undefined {
  const peer = PEER_NAMES[name];
  return process.env[`AGY_DISPATCH_${name}`] || (peer && process.env[peer]) || undefined;
}

/** Any value but a plain "off" hardens: a guard that is spelt `yes` must not be silently absent. */
export const isHardened = (): boolean => !/^(0|false|no|off)$/i.test(setting('HARDENED') ?? '0');

/** Codex's default sandbox has no network, a read-only home folder, and pipes on which a Node child hangs. */
export const inCodexSandbox = (): boolean =>
  process.env.CODEX_SANDBOX_NETWORK_DISABLED === '1' && !wasLetOut();

/**
 * Codex sets that variable even for a command that a rule lets out. Such a command is started by Codex itself, has
 * no sandbox's name (macOS), and can use pipes (Linux). In any other case the variable is believed.
 */
function wasLetOut(): boolean {
  if (!process.env.CODEX_THREAD_ID || process.env.CODEX_SANDBOX) return false;
  return spawnSync('/bin/sh', ['-c', ':'], { timeout: 2000 }).error === undefined;
}

export const stateHome = (): string =>
  resolve(setting('HOME') ?? join(xdgFolder('STATE', '.local/state'), 'agy-dispatch'));
export const configFile = (): string => join(xdgFolder('CONFIG', '.config'), 'agy-dispatch', 'config.yaml');

export function xdgFolder(kind: string, fallback: string): string {
  const folder = process.env[`XDG_${kind}_HOME`];
  return folder && isAbsolute(folder) ? folder : join(homedir(), fallback);
}

export function environmentWithout(names: RegExp): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !names.test(name)));
}

export const vendorEnvironment = (): NodeJS.ProcessEnv => environmentWithout(WITHHELD);
