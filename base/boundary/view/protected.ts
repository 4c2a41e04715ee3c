import { foldCase, join } from '../../os/path.ts';
import { ancestors, isInside, realPath } from '../../os/paths.ts';
import type { Found } from './survey.ts';

/** The folders and files from which a host, a vendor or an editor starts hooks, MCP servers, plugins, agents or tasks. */
export const CODE_NAMES = [
  '.claude .claude.json .claude-plugin .mcp.json .lsp.json hooks/hooks.json',
  '.codex .codex-plugin',
  '.gemini gemini-extension.json .agents .agent _agents _agent mcp_config.json',
  '.cursor .cursor-plugin .windsurf .continue .roo .kilocode .cline .clinerules/hooks .kiro .amazonq .junie .trae',
  '.opencode opencode.json opencode.jsonc .qwen .factory .augment .amp .crush.json .aider.conf.yml',
  '.copilot .github/copilot .github/hooks .github/agents',
  '.vscode .devcontainer .devcontainer.json .idea .run .zed .helix .nvim.lua .nvimrc .exrc .dir-locals.el',
].flatMap((line) => line.split(' '));

const namesOf = (trustWorkspace: boolean) => (trustWorkspace ? ['.git'] : ['.git', ...CODE_NAMES]);

/** What has a protected name in the workspace, and each link inside it. No link is followed. */
export function findNamed(cwd: string, { files, links, hidden }: Found, trustWorkspace = false): string[] {
  const names = namesOf(trustWorkspace);
  const choices = names.map((name) => `/${name.replaceAll('.', '\\.')}`);
  if (!trustWorkspace) choices.push('\\.code-workspace');
  // Names are compared in any case, because macOS and Windows take `.CLAUDE` for `.claude`.
  const named = new RegExp(`^.*?(?:${choices.join('|')})(?=/|$)`, 's');
  // A folder such as `app/.claude` may hold nothing but ignored files. A nested `.git` is hidden whole.
  const ignored = hidden.map(({ path }) => path).filter((path) => !path.endsWith('/.git'));
  return [...files, ...links, ...ignored]
    .filter((path) => isInside(path, cwd))
    .flatMap((path) => {
      const below = path.slice(cwd.length);
      const depth = named.exec(foldCase(below))?.[0].split('/').length;
      const start = depth && below.split('/', depth).join('/');
      return start ? [cwd + start, ...(links.includes(path) ? [path] : [])] : [];
    });
}

/** The real paths in the workspace that an edit run may not write, by their own names or through a link. */
export function findProtected(cwd: string, found: Found, trustWorkspace: boolean): string[] {
  const atTop = namesOf(trustWorkspace).map((name) => join(cwd, name));
  const given = new Set([...atTop, ...findNamed(cwd, found, trustWorkspace)]);
  const real = new Set([...given].map((path) => realPath(path)).filter((path) => isInside(path, cwd)));
  return [...real].filter(
    (path) =>
      !ancestors(path)
        .slice(1)
        .some((folder) => real.has(folder)),
  );
}
