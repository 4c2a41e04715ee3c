import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { Invocation } from './invocation.ts';

export type Need = { action: 'read_file' | 'write_file' | 'command' | 'read_url' | 'mcp'; target: string };

/** `ask` is a soft denial, since a headless run has nobody to ask. */
export function decide(need: Need, invocation: Invocation): 'allow' | 'ask' | 'deny' {
  const { flags, build, settings } = invocation;
  const isRuled = (list: 'allow' | 'ask' | 'deny', action = need.action) =>
    settings.permissions?.[list]?.some((rule) => matches(rule, { ...need, action }));
  // What may not be read may not be written, and what may be written may be read.
  if (isRuled('deny') || (need.action === 'write_file' && isRuled('deny', 'read_file'))) return 'deny';
  if (!build.softDenials || flags['dangerously-skip-permissions']) return 'allow';
  if (settings.toolPermission === 'always-proceed') return 'allow';
  if (isRuled('ask') || settings.toolPermission === 'strict') return 'ask';
  const isAllowed = isRuled('allow') || (need.action === 'read_file' && isRuled('allow', 'write_file'));
  return isAllowed || isFree(need, invocation) ? 'allow' : 'ask';
}

/** The cwd counts as a workspace only with --add-dir. Tests live in /tmp, so only $TMPDIR counts as temporary. */
function isFree({ action, target }: Need, { flags, build, settings }: Invocation) {
  const mode = settings.agentMode ?? flags.mode ?? 'auto';
  const isInAny = (folders: (string | undefined)[]) =>
    folders.some((folder) => folder && contains(realPath(resolve(folder)), target));
  const isInWorkspace = () => isInAny(flags.folders);
  const exempt = [process.env.TMPDIR, join(homedir(), '.gemini/antigravity-cli/brain')];
  if (action.endsWith('_file') && isInAny(exempt)) return true;
  if (action === 'read_file')
    return settings.allowNonWorkspaceAccess || (mode === 'auto' && build.autoReadsOutside) || isInWorkspace();
  if (action === 'write_file' && mode === 'accept-edits') return isInWorkspace();
  return action !== 'read_url' && mode === 'auto';
}

function matches(rule: string, { action, target }: Need) {
  const [, ruled, pattern = ''] = /^(\w+)\((.+)\)$/s.exec(rule) ?? [];
  if (ruled !== action) return false;
  if (pattern === '*') return true;
  if (action === 'command') return `${target} `.startsWith(`${pattern} `);
  if (action === 'read_url') return `.${target}`.endsWith(`.${pattern}`);
  if (action === 'mcp') return pattern === target || pattern === `${dirname(target)}/*`;
  // agy takes no glob, and needs the rule to name the real path, so links in it stay unresolved.
  return !/[*?[]/.test(pattern) && contains(resolve(pattern), target);
}

function contains(folder: string, path: string) {
  return join(realPath(path), '/').startsWith(join(folder, '/'));
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}
