import { GitError, type GitOptions, gitUpTo } from '../../../base/git/git.ts';
import type { Section } from '../../../base/git/patch.ts';
import { isChanged, isInNewFile, readRows } from '../../../base/git/patch.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { clip, printable } from '../../../base/text.ts';
import type { Change } from '../change/change.ts';
import { CODE_ENDINGS, isCode } from '../change/widen.ts';

interface Use {
  path: string;
  line: number;
  text: string;
}

const MAX_NAMES = 16;
const MAX_OUTPUT_BYTES = 2 << 20;
const TIMEOUT_MS = 20_000;
const USES_OF_A_NAME = 8;
/** A name that is used more often than this says little about the change. */
const COMMON = 200;
const MAX_LINE_CHARS = 400;
const MAX_HEAD_CHARS = 300;
const NOT_OURS =
  'node_modules bower_components vendor vendors vendored _vendor third_party third-party dist .yarn';
const NOT_SOURCE = [...NOT_OURS.split(' ').map((folder) => `**/${folder}/**`), '**/*.min.*'];

const STATEMENT =
  /^[\s}]*(?:if|else|elif|elsif|unless|for|foreach|while|until|do|switch|match|when|case|try|catch|except|with|using|lock|synchronized(?=\s*\()|return|throw|raise|await|yield|new|assert|class|import|from|go|defer)\b/;
const COMMENT = /^\s*(?:\/[/*]|\*|#(?!\w+\()|--)/;
/** A line that is surely a comment, and so calls nothing. */
const PROSE = /^\s*(?:\/\/|\/\*(?!.*\*\/\s*\S)|[*#] )/;
/** A test's title and a member of one of the language's own objects only share a word with the change. */
const NAMESAKE =
  /\b(?:describe|it|test)\((['"`]).*?\1|\b(?:JSON|Math|Object|Array|Date|Number|String|Promise|console)\.\w+/g;
/** In each of these, the first group is the function's name. */
const HEADS = [
  /\b(?:function\*?|defp?|fn|func|fun|sub)\s+(?:\([^)]*\)\s*(?=\w+[([])|self\.)?([\w$]+)/,
  /([\w$]+)\s*(?::[^=]+)?[=:]\s*(?:async\s+)?(?:function\b|(?:\(.*\).*|[\w$]+\s*)=>|\($)/,
  // A method, or a function of the C family: perhaps some types, then a name and its parameters.
  /^\s*(?:[\w$<>[\],.:*&?]+\s+)*[*&#]*(?:\w+::)*([\w$]+)(?:<[^()]*>)?\s*\((?!.*(?:=>|\bfunction\b)[^)]*$)(?:[^;'"`]*|.*\{\s*)$/,
];
const TYPE =
  /\b(?:class|interface|struct|enum|trait|impl|record|object|type|module)\s+([A-Za-z_][\w$]*)\s*(?:$|[{(<:=[]|extends\b|implements\b|struct\b|interface\b)/;
/** Callers reach these through the name of their class. */
const IMPLICIT = /^(?:constructor|initialize|__\w+)$/;
/** A type, or a constant or variable at the top of its file. */
const DECLARATION =
  /\b(?:class|interface|struct|enum|trait|type|module)\s+([A-Z][\w$]*)|^(?:(?:export|pub)\s+)?(?:const|let|var|val|static|#define)\s+([\w$]+)|^(\w+)\s*=/;

/** The places outside `sections` that use a name which they change, as `file:line: text`. Rare names come first. */
export async function findUses(
  change: Change,
  sections: Section[],
  maySend: (path: string) => boolean,
): Promise<string[]> {
  const { tree, git, settings } = change;
  const code = sections.filter(({ path }) => isCode(path));
  let names = changedNames(code);
  if (!tree || !git || names.length === 0) return [];
  const excluded = [...NOT_SOURCE, ...(settings.review?.exclude ?? [])];
  let found = await search(names, tree, excluded, git);
  const usesOf = (name: string) => {
    const word = new RegExp(`(?<!\\w)${name.replaceAll('$', '\\$')}(?!\\w)`);
    return found.uses.filter(({ text }) => word.test(text) && word.test(text.replace(NAMESAKE, '')));
  };
  if (!found.isWhole) {
    // Common names have filled the output, and may have kept a rare one from being found.
    names = names.filter((name) => usesOf(name).length <= COMMON);
    if (names.length > 0) found = await search(names, tree, excluded, git);
  }

  const shown = new Map<string, Set<number | null>>();
  function isShown({ path, line }: Use): boolean {
    const diff = code.find((section) => section.path === path)?.text;
    if (diff && !shown.has(path))
      shown.set(
        path,
        new Set(
          readRows(diff)
            .filter(isInNewFile)
            .map((row) => row.line),
        ),
      );
    return shown.get(path)?.has(line) ?? false;
  }
  const nearness = ({ path }: Use) => Math.max(...code.map((section) => sharedFolders(section.path, path)));
  const chosen = names
    .map(usesOf)
    .filter((uses) => uses.length <= COMMON)
    .sort((a, b) => a.length - b.length)
    .flatMap((uses) =>
      uses
        .filter(
          (use) =>
            use.text.length <= MAX_LINE_CHARS && !PROSE.test(use.text) && !isShown(use) && maySend(use.path),
        )
        .sort((a, b) => nearness(b) - nearness(a))
        .slice(0, USES_OF_A_NAME),
    );
  return [...new Set(chosen)].map(
    ({ path, line, text }) =>
      `${printable(maskSecrets(path))}:${line}: ${clip(maskSecrets(text).trim(), 160)}`,
  );
}

/** What the changed lines declare, and the functions and classes that they stand in. Old names come first, since they have callers. */
function changedNames(sections: Section[]): string[] {
  const old = new Set<string>();
  const added = new Set<string>();
  for (const { text } of sections) {
    let around: { name: string; depth: number }[] = [];
    for (const row of readRows(text).filter(({ line }) => line !== null)) {
      const isHeading = row.kind === 'heading';
      const line = isHeading ? row.text.replace(/^@@.*?@@ ?/, '') : row.text;
      const depth = line.search(/\S/);
      if (isHeading) around = [];
      if (
        depth < 0 ||
        line.length > MAX_LINE_CHARS ||
        (row.kind === 'added' && added.size >= MAX_NAMES && around.length === 0)
      )
        continue;
      if (!/^\s*[{)]/.test(line)) around = around.filter((outer) => outer.depth < depth);
      const name = typeName(line) ?? functionName(line);
      if (isChanged(row)) for (const outer of around) old.add(outer.name);
      else if (name) around.push({ name, depth });
      const declared = isChanged(row) ? declaredName(line) : undefined;
      if (declared) (row.kind === 'removed' ? old : added).add(declared);
    }
  }
  return [...new Set([...old, ...added])]
    .filter((name) => name.length >= 3 && !IMPLICIT.test(name))
    .slice(0, MAX_NAMES);
}

/** The name that this line declares, if it declares one. */
export function declaredName(line: string): string | undefined {
  if (line.length > MAX_LINE_CHARS) return undefined;
  return typeName(line) ?? functionName(line) ?? DECLARATION.exec(line)?.slice(1).find(Boolean);
}

const typeName = (line: string) => (COMMENT.test(line) ? undefined : TYPE.exec(line.trimEnd())?.[1]);

/** The name of the function that this line starts, if it starts one. */
function functionName(line: string): string | undefined {
  if (line.length > MAX_HEAD_CHARS || STATEMENT.test(line) || COMMENT.test(line)) return undefined;
  return HEADS.map((head) => head.exec(line.trimEnd())?.[1]).find(Boolean);
}

async function search(
  names: string[],
  tree: string,
  excluded: string[],
  options: GitOptions,
): Promise<{ uses: Use[]; isWhole: boolean }> {
  const command = [
    ...'grep -I -E -w -n -z --no-color --no-column --no-textconv --no-recurse-submodules'.split(' '),
    // With a pattern for each name, Git's time grows with the square of a file's size.
    ...['-e', names.join('|').replaceAll('$', '[$]')],
    ...[tree, '--'],
    ...CODE_ENDINGS.map((ending) => `*.${ending}`),
    ...excluded
      .flatMap((glob) => (glob.startsWith('**/') ? glob : [glob, `**/${glob}`]))
      .map((glob) => `:(exclude,glob)${glob}`),
  ];
  // A partial clone must not download every file for a search.
  const bounded = { ...options, timeoutMs: TIMEOUT_MS, env: { ...options.env, GIT_NO_LAZY_FETCH: '1' } };
  const output = await gitUpTo(MAX_OUTPUT_BYTES, command, bounded).catch((error) => {
    // Git also fails when nothing matches. A review can do without these places.
    if (error instanceof GitError) return Buffer.alloc(0);
    throw error;
  });
  const uses = [...output.toString().matchAll(/[\da-f]+:([^\0]+)\0(\d+)\0([^\n]*)\n/gy)].map(
    ([, path = '', line, text = '']) => ({ path, line: Number(line), text }),
  );
  return { uses, isWhole: output.length < MAX_OUTPUT_BYTES };
}

function sharedFolders(a: string, b: string): number {
  const others = b.split('/');
  const parted = a.split('/').findIndex((name, index) => name !== others[index]);
  return parted < 0 ? others.length : parted;
}
