import { homedir, join, relative, resolve, standardPath } from '../../../base/os/path.ts';
import { realPath } from '../../../base/os/paths.ts';

export const defaultClaudeHome = (): string => join(homedir(), '.claude');
export const claudeHome = (cwd = process.cwd()): string =>
  resolve(cwd, process.env.CLAUDE_CONFIG_DIR || defaultClaudeHome());

/** Claude Code saves a long tool result in its home, and has the model read it. This says whose result a path is. */
export function conversationOfResult(path: string): string | undefined {
  if (!standardPath(path).includes('/tool-results')) return undefined;
  const below = relative(realPath(join(claudeHome(), 'projects')), realPath(path));
  return /^(?!\.\.\/)[^/]+\/([^/]+)\/tool-results(?:\/|$)/.exec(below)?.[1];
}

/** Claude Code keeps the folder of a plugin's version that was uninstalled or replaced, and puts this file in it. */
export const ORPHAN_MARK = '.orphaned_at';
