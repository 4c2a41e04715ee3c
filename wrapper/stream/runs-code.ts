import { relative } from 'node:path';
import { CODE_NAMES } from '../../base/boundary/view/protected.ts';
import { listTree } from '../../base/os/folders.ts';
import { findRepositoryRoot, isFolder, isInside, realPath } from '../../base/os/paths.ts';

/** Inside such a folder, these are only instructions for a model to read. */
const PLAIN_TEXT = /^(?:(?:claude|claude\.local|agents|gemini|readme)\.md|rules\/.+\.mdc?)$/;

const MAX_SEARCHED = 50_000;

/** Names are compared in lower case, because macOS takes `.CLAUDE` for `.claude`. */
function namesCode(path: string): boolean {
  const text = `/${path.toLowerCase()}/`;
  const holdsCode = (name: string) => {
    const [, ...below] = text.split(`/${name}/`);
    return below.length > 1 || below.some((rest) => !PLAIN_TEXT.test(rest.slice(0, -1)));
  };
  return text.endsWith('.code-workspace/') || CODE_NAMES.some(holdsCode);
}

/** Makes a test of whether a program would run code from a file of this workspace, by its own name or through a link. */
export function createCodeTest(cwd: string): (path: string) => boolean {
  // The workspace may itself lie in such a folder. What is above its repository says nothing about it.
  const root = findRepositoryRoot(cwd) ?? '/';
  const isNamed = (path: string) => namesCode(relative(root, path));
  const links: { name: string; target: string }[] = [];
  const addLinks = (folder: string, shownAs: string) => {
    for (const { path, isLink } of listTree(folder, MAX_SEARCHED).entries) {
      const name = shownAs + path.slice(folder.length);
      if (!isLink) continue;
      const target = realPath(path);
      const isNew = !links.some((link) => link.target === target && isNamed(link.name));
      links.push({ name, target });
      if (isNew && isNamed(name) && isInside(target, cwd) && isFolder(target)) addLinks(target, name);
    }
  };
  addLinks(cwd, cwd);
  return (path) =>
    isNamed(path) ||
    links.some(({ name, target }) => isInside(path, target) && isNamed(name + path.slice(target.length)));
}
