import { lstatSync } from 'node:fs';
import { type Changes, differing } from '../../../base/git/diff.ts';
import { isLink } from '../../../base/git/tree.ts';
import { gitGlobs } from '../../../base/glob.ts';
import { rmSync } from '../../../base/os/files.ts';
import { join } from '../../../base/os/path.ts';
import type { Scope } from '../check/claims.ts';
import { compareScope, type Envelope, readClaims, type Violation } from '../check/claims.ts';
import type { Start } from '../clone/survey.ts';
import {
  findCodeSources,
  findNewFilters,
  findUncommittable,
  type Survey,
  survey,
  tampering,
} from '../clone/survey.ts';
import type { Worktree } from '../clone/worktree.ts';
import { filesOf } from '../clone/worktree.ts';
import type { DelegateRequest } from '../options.ts';

type Limits = Pick<DelegateRequest, 'only' | 'allow' | 'trustWorkspace'>;

/** Separates the worker's changes from what the set-up left, and compares them with its report. Changes count from the branch's last commit, if it has one. */
export class Ledger {
  readonly #worktree: Worktree;
  readonly scope: Scope;
  readonly #isTrusted: boolean;
  readonly #start: Start;
  readonly #touched = new Set<string>();
  /** Ignored files that a command of the worker's left, such as `__pycache__`. They are neither committed nor held against it. */
  readonly #byProducts = new Set<string>();
  readonly reported: Set<string>;
  /** The paths that had changed when the last report was read. */
  #earlier = new Set<string>();
  #last: Survey;
  /** The Git tree of the worktree's base with the worker's changes, and with nothing that the set-up left. */
  tree: string;
  changes: Changes = new Map();
  /** The trees that the tidier and the set-up last made of the change, which need not go through them again. */
  tidied?: string;
  rewritten?: string;

  constructor(worktree: Worktree, start: Start, limits: Limits, reported: string[]) {
    this.#worktree = worktree;
    this.scope = {
      within: limits.only?.length ? gitGlobs(limits.only) : () => true,
      allowed: gitGlobs(limits.allow),
    };
    this.#isTrusted = limits.trustWorkspace === true;
    this.#start = start;
    this.#last = start;
    this.reported = new Set(reported);
    this.tree = worktree.base;
  }

  get isUntouched(): boolean {
    return this.#touched.size === 0;
  }

  /** Whether the last look found a file or a link at this path. */
  has(path: string): boolean {
    return this.#last.files.has(path);
  }

  /** Takes these paths as they are, whatever a report says of them. */
  excuse(...paths: string[]): void {
    for (const path of paths) this.reported.add(path);
  }

  /** Records what has changed since the last look. `edited` are the files that the worker's editing tools wrote. */
  async afterWorker(edited: (string | null)[] = []): Promise<Violation[]> {
    const { moved, guarded } = this.#look();
    // If the worker tampered, Git is run on none of its files.
    if (guarded.length > 0) return tampering(guarded);
    const { root } = this.#worktree;
    const isOwn = (path: string) =>
      edited.includes(join(root, path)) || this.reported.has(path) || this.#touched.has(path);
    const ignored = await this.#worktree.ignored(moved);
    for (const path of moved) {
      const isByProduct = !isOwn(path) && (ignored.has(path) || this.#start.broughtIn.has(path));
      (isByProduct ? this.#byProducts : this.#touched).add(path);
    }
    // A change that was refused in an earlier round is still on disk, so every change is looked at again.
    const changed = [...new Set([...moved, ...this.#touched])];
    const codeSources = this.#isTrusted ? [] : findCodeSources(this.#worktree, changed);
    return codeSources.length > 0 ? codeSources : this.#admit([...this.#touched]);
  }

  /** Puts these changes in the tree, unless a commit of ours must not hold them. */
  async #admit(paths: string[]): Promise<Violation[]> {
    const violations = [
      ...findUncommittable(this.#worktree, paths),
      ...paths
        .filter((path) => this.#start.broughtIn.has(path))
        .map((path) => ({ path, problem: BROUGHT_IN })),
      ...(await findNewFilters(
        this.#worktree,
        paths.filter((path) => this.#last.files.has(path)),
      )),
    ];
    if (violations.length > 0 || paths.length === 0) return violations;
    await this.#rebuild();
    return this.#findFalseLinks();
  }

  /** Where Git writes a link as a file that names its target, it takes whatever is written there for a new target. */
  async #findFalseLinks(): Promise<Violation[]> {
    const { root, repository, tracked } = this.#worktree;
    const edited = [...this.changes.keys()].filter(
      (path) => isLink(tracked.get(path)) && this.has(path) && lstatSync(join(root, path)).isFile(),
    );
    if (edited.length === 0) return [];
    const files = await filesOf(repository, this.tree);
    return edited.filter((path) => isLink(files.get(path))).map((path) => ({ path, problem: FALSE_LINK }));
  }

  /** Carries out the reported deletions, which a worker without a shell cannot, and then compares the report with Git. */
  async reconcile(report: Pick<Envelope, 'files_changed'>): Promise<Violation[]> {
    const { root } = this.#worktree;
    const { entries, claims, violations } = readClaims(report, root);
    violations.push(...(await this.#adopt([...claims.keys()].filter((path) => this.#byProducts.has(path)))));
    const { scope } = this;

    // The survey follows no link and holds nothing of Git's, so a path that it lists is safe to remove.
    const mayDelete = (path: string) => scope.within(path) || this.changes.get(path) === 'created';
    const doomed = entries
      .filter(({ path, change }) => change === 'deleted' && this.has(path) && mayDelete(path))
      .map(({ path }) => join(root, path));
    for (const file of doomed) rmSync(file);
    if (doomed.length > 0) violations.push(...(await this.afterWorker(doomed)));

    // A later report may cover one round or the whole task, so a path that an earlier round changed is taken as it now is.
    for (const path of [...this.reported, ...[...claims.keys()].filter((path) => this.#earlier.has(path))]) {
      const kind = this.changes.get(path);
      if (kind) claims.set(path, kind);
      else claims.delete(path);
    }
    for (const path of claims.keys()) if (this.changes.has(path)) this.reported.add(path);
    violations.push(...compareScope(claims, this.changes, scope));
    if (violations.length === 0)
      await this.#dropIgnored([...this.changes.keys()].filter((path) => !claims.has(path)));
    this.#earlier = new Set(this.#touched);
    return violations;
  }

  /** A by-product that the worker reports is its work after all. If a commit may not hold one, they all stay by-products. */
  async #adopt(paths: string[]): Promise<Violation[]> {
    for (const path of paths) this.#touched.add(path);
    const violations = await this.#admit(paths);
    for (const path of paths) (violations.length > 0 ? this.#touched : this.#byProducts).delete(path);
    return violations;
  }

  #look(): Record<'moved' | 'guarded', string[]> {
    const before = this.#last;
    this.#last = survey(this.#worktree.root);
    const { files, guarded } = this.#last;
    return {
      moved: differing(before.files, files),
      guarded: differing(before.guarded, guarded),
    };
  }

  async #rebuild(): Promise<void> {
    const { files } = this.#last;
    const present = [...this.#touched].filter((path) => files.has(path));
    const absent = [...this.#touched].filter((path) => !files.has(path));
    this.tree = await this.#worktree.treeWith(present, absent);
    this.changes = await this.#worktree.changesTo(this.tree);
  }

  /** An ignored file that --allow let pass unreported is a by-product, and is not committed. */
  async #dropIgnored(unreported: string[]): Promise<void> {
    if (unreported.length === 0) return;
    for (const path of await this.#worktree.ignored(unreported)) this.#touched.delete(path);
    await this.#rebuild();
  }
}

const BROUGHT_IN =
  'was changed, but is an ignored file from --setup, which is never committed; make that change in --setup';
const FALSE_LINK =
  'was changed, but stands for a link, whose target it names; put its text back, and edit that target';
