import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { realPath } from '../../../base/os/paths.ts';

export const claudeHome = (cwd = process.cwd()): string =>
  resolve(cwd, process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));

/** Claude Code saves a long tool result in its home, and has the model read it. This says whose result a path is. */
export function conversationOfResult(path: string): string | undefined {
  if (!path.includes('/tool-results')) return undefined;
  const below = relative(realPath(join(claudeHome(), 'projects')), realPath(path));
  return /^(?!\.\.\/)[^/]+\/([^/]+)\/tool-results(?:\/|$)/.exec(below)?.[1];
}
