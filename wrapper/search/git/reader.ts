import { lstatSync, readFileSync } from 'node:fs';
import { ignoredAmong, toRaw } from '../../../base/boundary/view/listing.ts';
import { tryOr } from '../../../base/errors.ts';
import { parseRaw } from '../../../base/git/diff.ts';
import { type GitOptions, gitBytes } from '../../../base/git/git.ts';
import { resolveCommit } from '../../../base/git/repository.ts';
import { join, relative, resolve } from '../../../base/os/path.ts';
import { isInside } from '../../../base/os/paths.ts';
import { steadyNow } from '../../../base/time.ts';
import type { Call } from '../../vendors/vendor.ts';
import { withoutPrivate } from '../../workspace/status.ts';
import { maskedText, sizeOf, textOf } from '../hits.ts';
import { Declined, type GitRequest } from './request.ts';

/** The history that the user sees. The stash and our own refs may hold files that Git ignores. */
export const BRANCHES = ['--branches', '--tags', '--remotes'];
/** These keep the user's settings from running a program, or from changing what is printed. */
export const PLAIN_DIFF = ['--no-ext-diff', '--no-textconv', '--no-color', '--no-relative', '-O/dev/null'];
export const PLAIN_LOG = ['log', '--no-show-signature', '--no-notes', '--encoding=UTF-8', ...PLAIN_DIFF];
export const RAW = ['--raw', '-z', '--no-abbrev', '--ignore-submodules=dirty'];

const REVISION = /^(?:[\p{L}\d_@][\p{L}\d_./+@^~-]*)?(?:@\{(?:u|upstream)\}[\d^~]*)?$/u;
const MAX_FILE_BYTES = 4 << 20;

/** Reads the repository at `root` for one request, within the call's boundary. Names are relative to `root`. */
export class Reader {
  constructor(
    readonly call: Call,
    readonly root: string,
    private readonly options: GitOptions,
    private readonly deadline: number,
    private readonly signal?: AbortSignal,
  ) {}

  get msLeft(): number {
    const left = Math.floor(this.deadline - steadyNow());
    if (left < 1 || this.signal?.aborted) throw new Declined('it ran out of time. Name fewer paths');
    return left;
  }

  git(args: string[], more?: Partial<GitOptions>): Promise<Buffer> {
    const { options, root: cwd, msLeft: timeoutMs } = this;
    const env = { ...options.env, ...more?.env };
    return gitBytes(args, { cwd, timeoutMs, settings: ['log.follow=false'], ...more, env });
  }

  /** Tells a request's revisions from its paths. Each commit comes back as its id, and each path as a name. */
  async resolve({ words, paths }: GitRequest): Promise<{ revisions: string[]; names: string[] }> {
    const revisions: string[] = [];
    const given = [...paths];
    for (const word of words) {
      const revision = await this.#revisionOf(word);
      const isPath = /[*?]/.test(word) || tryOr(() => lstatSync(this.#pathOf(word)), undefined);
      if (revision) revisions.push(revision);
      else if (isPath) given.push(word);
      else throw new Declined('a word is neither a commit nor a path in the workspace. Put paths after --');
    }
    return { revisions, names: given.map((word) => relative(this.root, this.#pathOf(word))) };
  }

  #pathOf(word: string): string {
    const path = resolve(this.call.cwd, word);
    if (isInside(path, this.call.cwd)) return path;
    throw new Declined('a path leads out of the workspace');
  }

  async #revisionOf(word: string): Promise<string | undefined> {
    const [, from = word, dots = '', to] = /^(.*?)(\.{2,3})(?!\/)(.*)$/.exec(word) ?? [];
    const ends = [from, to].flatMap((end) => (end === undefined ? [] : end || 'HEAD'));
    if (!/[^.]/.test(word) || !ends.every((end) => REVISION.test(end))) return undefined;
    const ids = await Promise.all(ends.map((end) => resolveCommit(this.root, end, this.options.env)));
    if (!ids.every((id) => id !== undefined)) return undefined;
    const unknown = await this.git(['rev-list', '-1', ...ids, '--not', ...(await this.tips()), '--']);
    if (unknown.length > 0) throw new Declined('only the commits of HEAD, a branch or a tag are shown');
    return ids.join(dots);
  }

  #head?: Promise<string | undefined>;
  head(): Promise<string | undefined> {
    this.#head ??= resolveCommit(this.root, 'HEAD', this.options.env);
    return this.#head;
  }

  async tips(): Promise<string[]> {
    return [...((await this.head()) ? ['HEAD'] : []), ...BRANCHES];
  }

  /** What Git is to look at. With no names, that is the workspace. */
  pathspecs(names: string[]): string[] {
    const workspace = relative(this.root, this.call.cwd);
    if (names.length === 0) return workspace ? [`:(top,literal)${workspace}`] : [];
    return names.map((name) => `:(top${name ? '' : ',literal'})${name}`);
  }

  /**
   * Those of these files whose content may be shown in any revision. Such a file is one that the model may read now,
   * or was renamed to one, and it never had a private or an ignored name.
   */
  async readable(names: string[]): Promise<Set<string>> {
    const families = await this.#familiesOf(names);
    const pathOf = (name: string) => join(this.root, name);
    const files = new Set(this.call.view?.files);
    const isHere = (name: string) => files.has(pathOf(name)) && isInside(pathOf(name), this.call.cwd);
    const all = [...families.keys()];
    const open = await withoutPrivate(all.map(pathOf), this.call, this.root);
    const gone = all.filter((name) => !files.has(pathOf(name))).map(toRaw);
    const ignored = gone.length > 0 ? await ignoredAmong(this.root, gone) : new Set();
    const isOpen = (name: string) => open.has(pathOf(name)) && !ignored.has(toRaw(name));
    return new Set(
      names.filter((name) => families.get(name)?.some(isHere) && families.get(name)?.every(isOpen)),
    );
  }

  /** Adds the names that these files have had in the workspace. */
  async withOtherNames(names: string[]): Promise<string[]> {
    const all = [...(await this.#familiesOf(names)).keys()];
    return all.filter((name) => isInside(join(this.root, name), this.call.cwd));
  }

  /** All the names that each file has had, in the index and on every branch. */
  async #familiesOf(names: string[]): Promise<Map<string, string[]>> {
    const families = new Map(names.map((name) => [name, [name]]));
    const familyOf = (name: string) => families.get(name) ?? [name];
    const staged = await this.#renames(['diff', '--cached', ...PLAIN_DIFF], []);
    const history = [...PLAIN_LOG, '--format=', '--full-history', '--full-diff', ...(await this.tips())];
    for (let asked = 0; asked < families.size; ) {
      const fresh = [...families.keys()].slice(asked).map((name) => `:(top,literal)${name}`);
      asked = families.size;
      for (const { path, formerPath = path } of [...staged, ...(await this.#renames(history, fresh))]) {
        if (!families.has(path) && !families.has(formerPath)) continue;
        const family = [...new Set([...familyOf(path), ...familyOf(formerPath)])];
        for (const name of family) families.set(name, family);
      }
    }
    return families;
  }

  async #renames(command: string[], pathspecs: string[]) {
    const find = (likeness: string) =>
      this.git([...command, ...RAW, likeness, '-l10000', '--diff-filter=R', '--', ...pathspecs]);
    // A partial clone lacks the old files that Git would compare, and can find only the renames that changed nothing.
    return parseRaw(await find('-M').catch(() => find('-M100%')));
  }

  /**
   * A file's text in a blob, or else on the disk. It is masked whole, since a few lines may hold too little of a key
   * to know it by. A link, and a file that is binary or huge, give nothing.
   */
  async text(name: string, blob?: string): Promise<string | undefined> {
    const path = join(this.root, name);
    const onDisk = () =>
      this.call.view?.holds(path) && (sizeOf(path) ?? Infinity) <= MAX_FILE_BYTES
        ? readFileSync(path)
        : undefined;
    const bytes = blob
      ? await this.git(['cat-file', 'blob', blob], { maxBytes: MAX_FILE_BYTES }).catch(() => undefined)
      : tryOr(onDisk, undefined);
    const text = bytes && textOf(bytes);
    return text && maskedText(text, path);
  }
}
