import { NeverSend } from '../config/never-send.ts';
import type { Config } from '../config/schema.ts';
import { UsageError } from '../errors.ts';
import { dirname, pathKey, resolve } from '../os/path.ts';
import { ancestors, isInside, isOnOtherShare, realPath } from '../os/paths.ts';
import { credentialsAround, existingCredentials, holdsHome, SYSTEM_FOLDER } from './credentials.ts';
import { findProtected } from './view/protected.ts';
import { type Found, Survey } from './view/survey.ts';

export interface ViewRequest {
  /** The workspace and the other folders to read, as real paths. */
  cwd: string;
  readFolders?: string[];
  /** Whether we made the workspace, so that no repository around it has a say in it. */
  ownCwd?: boolean;
  /** The user's checkout, if the workspace is our copy of it. */
  copyOf?: string;
  writes?: boolean;
  /** Lets a run write the files from which a host, a vendor or an editor runs code. */
  trustWorkspace?: boolean;
}

/** What a model may read and write. Every vendor is given this one answer as its own rules. */
export class View {
  /** The real paths that a model may read, with the workspace first. None lies in a hidden folder. */
  readonly roots: string[];
  /** What it may neither read nor write inside them. Each is a real path that exists, and so is never a link. */
  readonly hidden: Found['hidden'];
  /** The visible files, without the ignored dependencies. */
  readonly files: string[];
  /** The links in visible folders, wherever they lead. `allows` says which may be followed. */
  readonly links: string[];
  /** What an edit run may read but not write. Those at the top of the workspace need not exist. */
  readonly protectedPaths: string[];
  readonly #request: ViewRequest;
  readonly #hidden: Set<string>;

  constructor(request: ViewRequest, found: Found, protectedPaths: string[]) {
    this.roots = rootsOf(request);
    this.hidden = found.hidden;
    this.files = found.files;
    this.links = found.links;
    this.protectedPaths = protectedPaths;
    this.#request = request;
    this.#hidden = new Set(found.hidden.map(({ path }) => pathKey(path)));
  }

  /** Whether a path, in any spelling, leads to something visible. A relative one starts at the workspace. */
  allows(path: string): boolean {
    const { cwd } = this.#request;
    if (isOnOtherShare(resolve(cwd, path), this.roots)) return false;
    // A vendor may cancel `link/..` before it follows the link, or after.
    return [...new Set([path, resolve(cwd, path)])].every((spelling) => this.holds(realPath(spelling, cwd)));
  }

  /** Like `allows`, for a path that is known to be real. What an edit run creates is visible to it. */
  holds(real: string): boolean {
    if (!this.roots.some((root) => isInside(real, root))) return false;
    return !ancestors(real).some((path) => this.#hidden.has(pathKey(path)));
  }

  /** The same view with one more folder, which holds only files of our own making. */
  withFolder(folder: string): View {
    const request = { ...this.#request, readFolders: [...this.roots, folder] };
    return new View(request, this, this.protectedPaths);
  }
}

const rootsOf = ({ cwd, readFolders = [] }: ViewRequest) => [...new Set([cwd, ...readFolders])];

/** Throws if a folder cannot be shown safely, or if Git cannot say what it ignores there. */
export async function viewOf(request: ViewRequest, config: Config): Promise<View> {
  const { cwd, copyOf, ownCwd = false, writes = false, trustWorkspace = false } = request;
  const roots = rootsOf(request);
  const disk = roots.find((root) => dirname(root) === root);
  if (disk)
    throw new UsageError(
      `${disk} is the top of a disk, which is never shown to a model`,
      'Name a folder on it.',
    );
  const neverSend = new NeverSend(config);
  const isListed = copyOf && neverSend.testWithin(copyOf);
  const neverSentIn = (top: string) =>
    isListed && isInside(top, cwd)
      ? (path: string) => isListed(copyOf + path.slice(cwd.length))
      : neverSend.testWithin(top);
  const survey = new Survey({ roots, writes, neverSentIn, closed: existingCredentials() });
  for (const root of roots) await survey.addRoot(root, root !== cwd ? 'added' : ownCwd ? 'own' : 'workspace');
  const { found } = survey;
  return new View(request, found, writes ? findProtected(cwd, found, trustWorkspace) : []);
}

/** Refuses a real folder that no list of secret names could make safe to show. */
export function refuseWideWorkspace(folder: string): void {
  const place = credentialsAround(folder);
  const why = holdsHome(folder)
    ? 'holds your whole home folder'
    : SYSTEM_FOLDER.test(folder) || /\/\.git(\/|$)/i.test(folder)
      ? "is a part of the running system or of Git's own files"
      : place && `is in ${place}, where credentials or private state are kept`;
  if (why)
    throw new UsageError(
      `the workspace would be ${folder}, which ${why}`,
      "Give --cwd with a project's folder, or with an empty folder if the task needs no files.",
    );
}
