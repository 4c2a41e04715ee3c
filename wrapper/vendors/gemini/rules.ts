import { CODE_NAMES } from '../../../base/boundary/view/protected.ts';
import type { View } from '../../../base/boundary/view.ts';
import type { JsonObject } from '../../../base/json.ts';
import { hasDrive } from '../../../base/os/drives.ts';
import { relative } from '../../../base/os/path.ts';
import { ancestors, isFolder, isInside } from '../../../base/os/paths.ts';
import type { Halt } from '../../../classifier/evidence.ts';
import { WRITE_TOOLS } from './tools.ts';

/** Gemini CLI skips a rule whose pattern has about 2,000 characters, so a long list takes several rules. */
const MAX_PATTERN_CHARS = 1700;

/** A rule's RE2 pattern is tried on the call's arguments as JSON, with a NUL before each key. */
const PATH = '\\x00"file_path":"';
/** A rule sees a path as the model spelt it, so each file is left with its plain spellings only. */
const ODD_SPELLINGS = [
  // Gemini CLI drops a leading `@` and any NUL, and decodes `%2E`.
  `${PATH}@`,
  `${PATH}[^\\x00]*(?:\\\\u|%[0-9a-fA-F]{2}|//|/\\.[/"])`,
  `${PATH}(?:[^\\x00]*/|)\\.\\.[/"]`,
];
/** Windows also opens a file through a backslash, a short name, a final dot or space, and the name of a stream. */
const ODD_ON_DRIVES = [
  `${PATH}[^\\x00]*(?:\\x5c|~[0-9])`,
  `${PATH}[^\\x00]+[. ][/"]`,
  `${PATH}[^\\x00][^\\x00]+:`,
];

const PLAINLY =
  'Give the plain absolute path of a file in the workspace, with forward slashes, with no "..", and through no link.';
const HIDDEN = 'That path is private, or is a link to a folder. Go on without it, or give its real path.';
const PROTECTED = 'That path may not be changed. Go on without changing it, and say so in your answer.';

/** The view as policy rules. They are not passed as `--admin-policy`, which a machine's own policies would void. */
export function rulesOf(
  view: View,
  cwd: string,
  tools: string[],
  trustWorkspace = false,
): JsonObject[] | Halt {
  const writers = tools.filter((tool) => WRITE_TOOLS.includes(tool));
  const allow = (toolName: string[], start: string) =>
    toolName.length > 0 ? [{ toolName, argsPattern: PATH + start, decision: 'allow', priority: 950 }] : [];
  const deny = (toolName: string[], patterns: string[], denyMessage: string) =>
    patterns.map((argsPattern) => ({ toolName, argsPattern, decision: 'deny', priority: 990, denyMessage }));

  // A link to a folder would give the files in it a second name.
  const links = view.links.filter((link) => isFolder(link) || !view.allows(link));
  const hidden = [...view.hidden.map(({ path }) => path), ...links];
  // A link to a protected file would give that a second name too.
  const closed = writers.length > 0 ? [...view.protectedPaths, ...view.links] : [];
  const flags = differOnlyInCase(hidden, view.files) ? '' : '(?i)';
  const rules = [
    { toolName: '*', decision: 'deny', priority: 900, denyMessage: PLAINLY },
    ...view.roots.flatMap((root) => allow(root === cwd ? tools : ['read_file'], `${literal(root)}/`)),
    // When a relative path names no file, `replace` looks for a file with that name in every folder.
    ...allow(
      tools.filter((tool) => tool !== 'replace'),
      hasDrive(cwd) ? '[^/][^:]' : '[^/]',
    ),
    ...deny(tools, [...ODD_SPELLINGS, ...(hasDrive(cwd) ? ODD_ON_DRIVES : [])], PLAINLY),
    ...deny(tools, patternsOf(hidden, cwd, flags), HIDDEN),
    ...deny(writers, patternsOf(closed, cwd, '(?i)'), PROTECTED),
    ...deny(writers, writers.length > 0 ? [anywhere(cwd, trustWorkspace)] : [], PROTECTED),
  ];
  const fits = rules.every(
    (rule) => !('argsPattern' in rule) || rule.argsPattern.length <= MAX_PATTERN_CHARS,
  );
  return fits ? rules : { cause: 'cannot-hide', detail: 'the path is too long for a rule' };
}

/** Matches a protected name at any depth of the workspace, since the view lists only those that exist. */
function anywhere(cwd: string, trustWorkspace: boolean): string {
  const names = ['.git', ...(trustWorkspace ? [] : CODE_NAMES)].map(literal);
  if (!trustWorkspace) names.push(`[^\\x00/]*${literal('.code-workspace')}`);
  // The workspace may itself lie in such a folder, so only what is below it counts.
  const top = `(?:${literal(cwd)}/|)`;
  const folders = `[^\\x00/][^\\x00${hasDrive(cwd) ? ':' : ''}]*/`;
  return `(?i)${PATH}${top}(?:${folders}|)(?:${names.join('|')})[/"]`;
}

/** Patterns that match these paths, and what is below them, from the root or from the workspace. */
function patternsOf(paths: string[], cwd: string, flags: string): string[] {
  const start = `${flags}${PATH}(?:${literal(cwd)}/|\\./|)`;
  const names = paths
    .map((path) => (isInside(path, cwd) ? relative(cwd, path) : path))
    // Gemini CLI opens nothing in node_modules, which may hold thousands of links.
    .map((name) => name.replace(/(?<=(?:^|\/)node_modules)\/.*/s, ''))
    .flatMap((name) => [name, name.normalize('NFC'), name.normalize('NFD')]);
  const pattern = (choices: string) => `${start}(?:${choices})[/"]`;
  const groups: string[] = [];
  for (const name of [...new Set(names)].map(literal)) {
    const joined = `${groups.at(-1)}|${name}`;
    if (groups.length > 0 && pattern(joined).length <= MAX_PATTERN_CHARS) groups[groups.length - 1] = joined;
    else groups.push(name);
  }
  return groups.map(pattern);
}

/** Signs are written as codes, since Gemini CLI drops a pattern that so much as looks like nested repetition. */
const literal = (text: string) =>
  JSON.stringify(text)
    .slice(1, -1)
    .replace(/[$()*+.?[\\\]^{|}]/g, (sign) => `\\x${sign.charCodeAt(0).toString(16)}`);

/** A disk on which a hidden `build` stands beside a visible `BUILD` tells the two apart, and so must the rules. */
function differOnlyInCase(hidden: string[], files: string[]): boolean {
  const folded = new Set(hidden.map((path) => path.toLowerCase()));
  return files.some((file) => ancestors(file.toLowerCase()).some((path) => folded.has(path)));
}
