import { CODE_NAMES } from '../../../base/boundary/view/protected.ts';
import { asText, isObject, type JsonObject } from '../../../base/json.ts';
import { withDriveAsFolder } from '../../../base/os/drives.ts';
import { homedir, isAbsolute, posix, standardPath } from '../../../base/os/path.ts';
import { realPath } from '../../../base/os/paths.ts';
import { NotKept, type Project } from '../settings.ts';
import type { AttemptRequest } from '../vendor.ts';

/** What a rule's path is relative to: `/path` to `base`, and `path` or `./path` to any of `starts`. */
interface Anchors extends Pick<Project, 'starts' | 'inWorktree'> {
  base: string;
}

const PATH_RULE = /^(Read|Edit|Write|MultiEdit|NotebookEdit|Grep|Glob)\((.+)\)$/s;

/** A `Read` rule also stops Grep, Glob, an edit, a link and an `@path` in the prompt. `--restricted` keeps the rest out. */
export function denialsOfView({ view, cwd, profile, trustWorkspace }: AttemptRequest): string[] {
  const { hidden = [], protectedPaths = [] } = view ?? {};
  // The view lists the protected names below the top only where they exist already.
  const names = profile === 'edit' && !trustWorkspace ? [...CODE_NAMES, '*.code-workspace'] : [];
  return [
    ...hidden.map(({ path }) => `Read(${absolute(quote(path))})`),
    ...protectedPaths.map((path) => `Edit(${absolute(quote(path))})`),
    ...names.map((name) => `Edit(${under(cwd, `**/${name}`)})`),
  ];
}

/** One file's denials, reworded to mean the same files from any other. Nobody is there to answer an `ask` rule. */
export function denialsOf(settings: JsonObject, file: string, anchors: Anchors): string[] {
  const permissions = settings.permissions ?? {};
  const lists = isObject(permissions) ? [permissions.deny ?? [], permissions.ask ?? []] : [undefined];
  if (!lists.every((list) => Array.isArray(list) && list.every((rule) => typeof rule === 'string')))
    throw new NotKept(`permissions in ${file} is not valid`);
  return lists
    .flat()
    .map(asText)
    .flatMap((rule) => {
      const [, tool, path] = PATH_RULE.exec(rule.trim()) ?? [];
      if (path) return reword(path, anchors).map((pattern) => `${tool}(${pattern})`);
      return rule ? [rule] : [];
    });
}

function reword(path: string, { base, starts, inWorktree }: Anchors): string[] {
  // An exception is dropped: in one merged list, a project's could lift the user's own rule.
  if (path.startsWith('!')) return [];
  const moved = (pattern: string) => absolute(inWorktree(pattern, quote));
  // Only the drive is put in our form, since a backslash in the rest is an escape.
  if (path.startsWith('//')) return [path, moved(path.slice(1).replace(/^\/[a-z]\//i, standardPath))];
  if (path.startsWith('~/')) return [path, moved(realPath(homedir()) + path.slice(1))];
  if (path.startsWith('/')) return [under(base, path), moved(posix.join(base, path))];
  if (isAbsolute(path)) return [path, absolute(standardPath(path)), moved(standardPath(path))];
  // As in .gitignore, a single name matches at any depth.
  const isName = /^(\.\/)?[^/]+(\/(\*\*)?)?$/.test(path);
  return [path, ...starts.map((folder) => under(folder, isName ? posix.join('**', path) : path))];
}

/**
 * A name is text, although the rule is a pattern. Claude Code has no escape for `?` or a backslash, and older builds
 * drop a rule with a lone parenthesis, so `?` stands for each of those.
 */
const quote = (path: string) => path.replace(/[\\()]/g, '?').replace(/[*[\]]/g, '\\$&');
const under = (folder: string, pattern: string) => absolute(posix.join(quote(folder), pattern));
/** Claude Code writes `/home/ana` as `//home/ana`, and `C:/Users/ana` as `//c/Users/ana`. */
const absolute = (pattern: string) => `/${withDriveAsFolder(pattern)}`;
