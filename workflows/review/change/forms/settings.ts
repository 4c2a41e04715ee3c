import { KEY_FOLDER } from '../../../../base/boundary/credentials.ts';
import { tryOr } from '../../../../base/errors.ts';
import { isChanged, readRows, spellRow } from '../../../../base/git/patch.ts';
import { basename } from '../../../../base/os/path.ts';
import { isPipeline, isSignIn } from '../../../../base/secrets/file-names.ts';
import { MASK } from '../../../../base/secrets/find.ts';
import { isRandom } from '../../../../base/secrets/values.ts';
import { namesWhatRuns, pointsToCode } from './what-runs.ts';

type Syntax = 'shell' | 'dotenv' | 'json' | 'yaml' | 'ini';
/** A line with its values masked. It is `opaque` if the mask may hide more than a value, such as a command. */
interface Masked {
  text: string;
  opaque?: boolean;
}

const SYNTAXES: [Syntax, RegExp][] = [
  ['json', /\.json$/i],
  ['yaml', /\.ya?ml$/i],
  ['ini', /\.(?:ini|cfg|properties|toml)$/i],
  ['shell', /^\.envrc/i],
  ['dotenv', /^\.env(?:[._-]|$)|\.env(?:\.|$)|^\.flaskenv$|^\.dev\.vars/i],
];
const ASSIGNMENT = /^(\s*(?:export\s+)?([A-Za-z_][\w.-]{0,80})\s*=\s*)(.*)$/s;
const YAML_PAIR = /^(\s*(?:- +)*([A-Za-z_][\w./-]{0,80}):(?:\s+|$))(.*)$/s;
const DIRENV =
  /^\s*(?:use (?:nix|flake|asdf|mise|devenv)|layout [a-z]+\d?|dotenv(?:_if_exists)?|source_up|strict_env)$/;
const JSON_TOKEN = /"((?:[^"\\]|\\.)*)"(\s*:)?|[\w.+-]+/g;
const STRING = /"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)|"(?:[^"\\]|\\[\s\S])*"|'[^']*'|`[^`]*`/g;

/** The syntax of a secret file that holds named settings. Any other secret file has none, and is never sent. */
export function syntaxOf(path: string): Syntax | undefined {
  if (isSignIn(path) || isPipeline(path) || KEY_FOLDER.test(`/${path}`)) return undefined;
  return SYNTAXES.find(([, ending]) => ending.test(basename(path)))?.[0];
}

/**
 * A diff with nothing left of its lines but names and structure. Both sides are masked whole, since a hunk alone does
 * not show whether a line is part of a long value.
 */
export function maskSettings(diff: string, syntax: Syntax, before: string, after: string): Masked {
  const [old, now] = [maskFile(before, syntax), maskFile(after, syntax)];
  let opaque = false;
  const lines = readRows(diff.replace(/\n$/, '')).flatMap((row) => {
    // An object's id would let a reader test guesses of a value, and a heading repeats a line of the file.
    if (row.line === null) return row.text.startsWith('index ') ? [] : [spellRow(row)];
    if (row.kind === 'heading') return [row.text.replace(/(?<= @@).*/s, '')];
    if (row.kind === 'note') return [row.text];
    const line = row.kind === 'removed' ? old[Number(row.oldLine) - 1] : now[row.line - 1];
    opaque ||= isChanged(row) && (!line || Boolean(line.opaque));
    return [row.signs + (line?.text ?? MASK)];
  });
  return { text: `${lines.join('\n')}\n`, opaque };
}

function maskFile(text: string, syntax: Syntax): Masked[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r?\n/);
  if (syntax !== 'json') return maskLines(lines, syntax);
  if (tryOr(() => JSON.parse(lines.join('\n')), undefined) === undefined)
    return lines.map(() => ({ text: MASK, opaque: true }));
  const maskToken = (token: string, name?: string, colon?: string) =>
    colon
      ? /^[\w$@./ -]{0,80}$/.test(name ?? '') && !isRandom(name ?? '')
        ? token
        : `"${MASK}":`
      : `"${MASK}"`;
  const runs = followJson();
  return lines.map((line) => ({ text: line.replace(JSON_TOKEN, maskToken), opaque: runs(line) }));
}

/** Returns a test that takes each line of valid JSON in turn, and says whether it has a value that decides what runs. */
function followJson(): (line: string) => boolean {
  /** For each open object or list, whether its current member does. */
  const levels: boolean[] = [];
  return (line) => {
    let runs = false;
    for (const [token, text = '', colon] of line.matchAll(new RegExp(`${JSON_TOKEN.source}|[[\\]{}]`, 'g'))) {
      if (token === '{' || token === '[') levels.push(false);
      else if (token === '}' || token === ']') levels.pop();
      else if (colon) levels[levels.length - 1] = namesWhatRuns(text);
      else runs ||= levels.includes(true) || pointsToCode(text);
    }
    return runs;
  };
}

function maskLines(lines: string[], syntax: Syntax): Masked[] {
  /** The value so far, while it goes on over several lines. */
  let open = '';
  /** Whatever is indented further than this belongs to the value above it. */
  let depth = Infinity;
  let isOpaque = false;
  /** The column of a name above this line that decides what runs. */
  let runs = Infinity;
  return lines.map((line): Masked => {
    const indent = /^\s*/.exec(line)?.[0] ?? '';
    const hidden = indent + MASK;
    if (line.trim() === '') return { text: '' };
    if (open || indent.length > depth) {
      if (open) open = goesOn(`${open}\n${line}`, syntax);
      return { text: hidden, opaque: isOpaque || mayRun(line, syntax) };
    }
    depth = Infinity;
    if (/^\s*#/.test(line) || (syntax === 'ini' && /^\s*;/.test(line))) return { text: `${indent}# ${MASK}` };
    const structure = { yaml: /^---$/, ini: /^\[+[\w. -]{1,40}\]+$/, shell: DIRENV }[syntax as string];
    if (structure?.test(line)) return { text: line };

    const [, start, name = '', value = ''] = (syntax === 'yaml' ? YAML_PAIR : ASSIGNMENT).exec(line) ?? [];
    // The last line of an encoded value looks like a name with nothing assigned to it.
    const isNamed = start !== undefined && !isRandom(name) && !(/^=*$/.test(value) && /[a-z].*=/.test(line));
    const isItem = syntax === 'yaml' && /^\s*- /.test(line);
    open = goesOn(isNamed ? value : line.replace(/^\s*(?:- +)*/, '').replace(/^[^=:]*[=:]\s*/, ''), syntax);
    if (syntax === 'ini' || (syntax === 'yaml' && !(isNamed && /^(?:#|&\S+$|$)/.test(value))))
      depth = isNamed && isItem ? line.indexOf(name) : indent.length;
    if (indent.length < runs || (indent.length === runs && !isItem))
      runs = syntax === 'yaml' && namesWhatRuns(name) ? line.indexOf(name) : Infinity;
    // A container's variable is an item with a `name` and a `value`.
    const variable = isItem && /^\s*- +(?:name: *["']?|["']?(?=\w+=))([A-Z_\d]+)\b/.exec(line)?.[1];
    if (variable && namesWhatRuns(variable)) runs = Math.min(runs, indent.length + 1);
    isOpaque = runs < Infinity || (isNamed ? namesWhatRuns(name) || mayRun(value, syntax) : !isItem);
    if (!isNamed) return { text: isItem ? `${indent}- ${MASK}` : hidden, opaque: isOpaque };
    return { text: start + (value && MASK), opaque: isOpaque };
  });
}

/** Returns a value that has not ended on this line, and else nothing. */
function goesOn(value: string, syntax: Syntax): string {
  const bare = value.replace(/"""[\s\S]*?"""|'''[\s\S]*?'''/g, 'x');
  const rest = bare.replace(STRING, 'x').replace(/\s#.*/g, '');
  const count = (pattern: RegExp) => rest.match(pattern)?.length ?? 0;
  const isOpen =
    /^(?:"""|''')/.test(bare) ||
    (syntax === 'shell' ? /["'`]|<</ : /^["'`]/).test(rest) ||
    rest.endsWith('\\') ||
    (/^[[{(]/.test(rest) && count(/[[{(]/g) > count(/[\]})]/g)) ||
    (value.includes('-----BEGIN') && !value.includes('-----END'));
  return isOpen ? value : '';
}

/** Whether this value points to code, or a shell that reads it would run a part of it. */
function mayRun(value: string, syntax: Syntax): boolean {
  if (pointsToCode(value.replace(/\s+#.*/, ''))) return true;
  if (syntax === 'yaml') return /<%|!!(?:python|ruby)/.test(value);
  if (syntax === 'ini') return false;
  const unquoted = value.replace(STRING, 'x').replace(/\s+#.*|\s+$/, '');
  return /\$\(|`/.test(value) || (syntax === 'shell' ? /[\s;&|<>]/ : /[;&|]\s|\s[;&|]/).test(unquoted);
}
