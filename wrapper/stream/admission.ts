import { existsSync } from 'node:fs';
import { CODE_NAMES } from '../../base/boundary/view/protected.ts';
import type { View } from '../../base/boundary/view.ts';
import { listTree } from '../../base/os/folders.ts';
import { foldCase, relative, resolve } from '../../base/os/path.ts';
import {
  expandHome,
  findRepositoryRoot,
  isFolder,
  isInside,
  isPlainlyAbsent,
  realPath,
} from '../../base/os/paths.ts';
import type { Halt } from '../../classifier/evidence.ts';
import type { Profile, Vendor } from '../vendors/vendor.ts';
import type { Step } from './facts.ts';

export interface Policy {
  vendor: Vendor;
  profile: Profile;
  /** The workspace's real path. For a saved stream, it is taken from the stream. */
  cwd?: string;
  /** Lets the run write files from which a host, a vendor or an editor runs code. */
  trustWorkspace?: boolean;
  /** What the model may read. A saved stream is judged without one. */
  view?: View;
  /** A rehearsal stops the run at no step, because that could hide a vendor that would have taken it. */
  admitsAll?: boolean;
}

/** The workspace is searched for links once in a run, at its first write. */
const codeTests = new WeakMap<Policy, (path: string) => boolean>();

/** Returns the reason to stop the run at this step, or undefined if the step is allowed. */
export function admit(step: Step, policy: Policy): Halt | undefined {
  const { vendor, profile } = policy;
  if (profile === 'permissive' || policy.admitsAll) return undefined;
  if (step.kind === 'harmless' || step.unavailable) return undefined;
  // The tool's name comes from the run and a leader will read it, so it is passed on only if it looks like a plain name.
  const detail = /^[\w.-]{1,40}$/.test(step.tool) ? step.tool : undefined;
  if (step.kind === 'unknown') return { cause: 'unknown-tool', detail };
  if (step.kind === 'subagent' || !vendor.tools[profile]?.includes(step.tool))
    return { cause: 'forbidden-tool', detail };
  const mayHaveWritten = step.kind === 'write' && (step.state === 'done' || !vendor.confinesWrites);
  if (mayHaveWritten && !mayWrite(step.target, policy)) return { cause: 'forbidden-write', detail };
  if (step.state !== 'done' || !isHidden(step, policy)) return undefined;
  return { cause: step.kind === 'read' ? 'forbidden-read' : 'forbidden-write', detail };
}

/** Whether a step reads or writes something that exists and is not in the view. */
function isHidden({ kind, target }: Step, { view, cwd = '/' }: Policy): boolean {
  if (!view || !target || (kind !== 'read' && kind !== 'write')) return false;
  // A vendor may or may not expand `~` and a URL.
  const spellings = new Set([target, expandHome(target), target.replace(/^file:\/\//, '')]);
  const exists = (path: string) => [path, resolve(cwd, path)].some((same) => existsSync(realPath(same, cwd)));
  return [...spellings].some((path) => !isPlainlyAbsent(path, cwd) && !view.allows(path) && exists(path));
}

export function mayWrite(target: string | undefined, policy: Policy): boolean {
  const { cwd, vendor, trustWorkspace } = policy;
  // A vendor might expand `~` or a URL to somewhere that we would not.
  if (!target || !cwd || /^(~|\w+:\/\/)/.test(target)) return false;
  const guarded = trustWorkspace ? ['.git'] : ['.git', ...vendor.ownFolders];
  // Names are compared in any case, because macOS and Windows take `.GIT` for `.git`.
  const namesGuarded = (path: string) =>
    isInside(path, cwd) &&
    foldCase(relative(cwd, path))
      .split('/')
      .some((part) => guarded.includes(part));
  // A guarded folder may itself be a link to a plain one.
  const guardedPaths = guarded.map((name) => realPath(name, cwd));
  const isOpen = (real: string) =>
    isInside(real, cwd) && !namesGuarded(real) && !guardedPaths.some((folder) => isInside(real, folder));
  // A vendor may cancel `link/..` before it follows the link, or after.
  const tidied = resolve(cwd, target);
  const reached = [target, tidied].map((path) => realPath(path, cwd));
  if (namesGuarded(tidied) || !reached.every(isOpen)) return false;
  if (trustWorkspace) return true;
  const runsCode = codeTests.get(policy) ?? createCodeTest(cwd);
  codeTests.set(policy, runsCode);
  return ![tidied, ...reached].some(runsCode);
}

/** Inside such a folder, these are only instructions for a model to read. */
const PLAIN_TEXT = /^(?:(?:claude|claude\.local|agents|gemini|readme)\.md|rules\/.+\.mdc?)$/;

const MAX_SEARCHED = 50_000;

/** Names are compared in any case, because macOS and Windows take `.CLAUDE` for `.claude`. */
function namesCode(path: string): boolean {
  const text = `/${foldCase(path)}/`;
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
