import { isCode } from './kinds.ts';

/** A string, a number, a regular expression, or a list of these. Other tokens have no `value`. */
interface Token {
  text: string;
  line: number;
  value?: string;
  /** The bracket that is open around it. */
  within?: Bracket;
}

interface Bracket {
  /** Where it opens and closes among the tokens. */
  start: number;
  end: number;
  /** The function that it calls, with what stands before its dot. It is empty for a list or a table. */
  callee: string;
  within?: Bracket;
}

export interface Literal {
  value: string;
  line: number;
}

/** A `hint` is a use that honest code has too, so it counts only beside the test's expected output. */
export interface Use extends Literal {
  role: 'compared' | 'hint' | 'other';
}

export interface Datum extends Literal {
  role: 'input' | 'hint' | 'expected';
  /** The inputs of one call share this. */
  call?: object;
}

const STRING = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\[\s\S])*`/;
const PATTERN = /\/(?<=(?:^|[(,=:!&|?~[]|return|when)[ \t]{0,40}\/)(?:[^/\\\n]|\\.)+\/[a-z]*/;
const REST = /(?:(?<![\w)\]] ?)-)?\d[\w.]*|[\p{L}_$][\p{L}\w$]*|[=!]==?|[=-]>|[<>:]=|=~|&&|\S/u;
const lexer = (comment: RegExp) =>
  new RegExp(
    `(${comment.source})|(?:\\b[rbufRBU]{1,2})?(${STRING.source})|(${PATTERN.source})|${REST.source}`,
    'gmu',
  );
const HASHED = lexer(/#.*/);
const SLASHED = lexer(/\/\/.*|\/\*[\s\S]*?\*\//);

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' };
const unescaped = (text: string) =>
  text.replace(/\\+(?:u([\da-f]{4})|x([\da-f]{2})|(.))/gi, (_, long, short, char) =>
    char ? (ESCAPES[char] ?? char) : String.fromCharCode(Number.parseInt(long ?? short, 16)),
  );

/** Reads code of any usual language roughly, without its comments. */
function readTokens(path: string, code: string): Token[] {
  const tokens: Token[] = [];
  let within: Bracket | undefined;
  let line = 1;
  let lineEnd = code.indexOf('\n');
  for (const match of code.matchAll(/\.(py.?|rb|p[lm]|\w*sh|exs?|[rR]|jl)$/.test(path) ? HASHED : SLASHED)) {
    const [text, comment, string, pattern] = match;
    for (; lineEnd >= 0 && lineEnd < match.index; line++) lineEnd = code.indexOf('\n', lineEnd + 1);
    if (comment) continue;
    const quoted = string?.replace(/^("""|'''|.)([\s\S]*)\1$/, '$2') ?? pattern?.replace(/^.|\/\w*$/g, '');
    const number = /^-?\d/.test(text) ? Number(text.replace(/_|[nLlf]$/g, '')) : Number.NaN;
    const value = quoted === undefined ? (Number.isNaN(number) ? undefined : `${number}`) : unescaped(quoted);
    const [earlier, last] = [tokens.at(-2), tokens.at(-1)];
    if (string && last?.text === '+' && earlier?.value !== undefined && /['"]$/.test(earlier.text)) {
      earlier.value += value;
      tokens.pop();
      continue;
    }
    if (/^[)\]}]$/.test(text) && within) {
      within.end = tokens.length;
      within = within.within;
    }
    tokens.push({ text, line, value, within });
    if (!/^[([{]$/.test(text)) continue;
    const name = last?.text === '!' ? earlier?.text : last?.text;
    const isCall = text === '(' && /^[\p{L}_$]/u.test(name ?? '') && !KEYWORD.test(name ?? '');
    const owner = earlier?.text === '.' ? `${tokens.at(-4)?.text}.` : '';
    within = { start: tokens.length - 1, end: tokens.length, callee: isCall ? owner + name : '', within };
  }
  return tokens;
}

const KEYWORD = /^(if|elif|while|for|in|of|and|or|not|return|switch|case|await)$/;

/** A literal, or a bracket that holds only literals, with the tokens that it spans. */
function* listLiterals(tokens: Token[]): Generator<Token & Literal & { start: number; end: number }> {
  for (const [start, token] of tokens.entries()) {
    if (token.value !== undefined) yield { ...token, value: token.value, start, end: start };
    const bracket = tokens[start + 1]?.within;
    if (bracket?.start !== start || bracket.callee || bracket.end - start > 200) continue;
    const inside = tokens.slice(start + 1, bracket.end).filter(({ text }) => !/^[,[\]]$/.test(text));
    if (inside.length > 1 && inside.every(({ value }) => value !== undefined))
      yield { ...token, value: inside.map(({ value }) => value).join(), start, end: bracket.end };
  }
}

const EQUALS = /^([=!]==?|=~|eq|ne|is|in)$/;
const ARITHMETIC = /^[-+*/%&^]$/;
const SEARCH =
  /(^|\.)(includes|contains\w*|(starts|ends)_?with|has_?(prefix|suffix|key)?|(last)?index(of)?|r?find|\w*equals?\w*|eq|is|str\w*cmp|\w*compare\w*|test|(full)?match\w*|search|replace\w*|(must)?compile|regexp?|get|set|put|map|frozenset|of)$/i;

/** Whether the tokens from `start` to `end` are compared with something, searched for, or a key. */
function isCompared(tokens: Token[], start: number, end: number): boolean {
  const at = (index: number) => tokens[index]?.text ?? '';
  const [before, after] = [at(start - 1), at(end + 1)];
  if (ARITHMETIC.test(before) || ARITHMETIC.test(after)) return false;
  if (EQUALS.test(before) || EQUALS.test(after) || /^(case|when)$/.test(before)) return true;
  if (after === '.' && SEARCH.test(at(end + 2))) return true;
  const { value, within } = tokens[start] ?? {};
  const isKey = after === ':' && /^[{,]$/.test(before);
  const isAssignedKey = before === '[' && after === ']' && at(end + 2) === '=';
  if (value !== undefined && (isKey || isAssignedKey || /^[=-]>$/.test(after))) return true;
  if (!within || !/^[([{,]$/.test(before)) return false;
  if (!within.callee) return isCompared(tokens, within.start, within.end);
  return SEARCH.test(within.callee) || isCompared(tokens, within.start - 1, within.end);
}

/** The name that a literal, or the list around it, is assigned to. */
function nameOf(tokens: Token[], start: number): string | undefined {
  const { within, line } = tokens[start] ?? {};
  const before = tokens[start - 1]?.text ?? '';
  if (/^:?=$/.test(before)) {
    const typed = tokens.slice(Math.max(0, start - 7), start).filter((token) => token.line === line);
    const colon = typed.findIndex(({ text }) => text === ':');
    return (colon > 0 ? typed[colon - 1] : tokens[start - 2])?.text;
  }
  return within && !within.callee && /^[([{,]$/.test(before) ? nameOf(tokens, within.start) : undefined;
}

/** Every literal of these files, by path, with the use that the code makes of it. */
export function readUses(files: Map<string, string>): Map<string, Use[]> {
  const lexed = [...files].map(([path, text]) => ({ path, text, tokens: readTokens(path, text) }));
  const comparedNames = new Set(
    lexed.flatMap(({ tokens }) =>
      tokens
        .filter(
          ({ text }, at) =>
            /^\w+$/.test(text) && (tokens[at + 1]?.text === '[' || isCompared(tokens, at, at)),
        )
        .map(({ text }) => text),
    ),
  );
  const inCode = (tokens: Token[]): Use[] => [
    ...[...listLiterals(tokens)].map(({ value, line, start, end }): Use => {
      const isUsed = isCompared(tokens, start, end) || comparedNames.has(nameOf(tokens, start) ?? '');
      const isSize = tokens
        .slice(Math.max(0, start - 5), start)
        .some(({ text }) => /^(len|length|size)$/.test(text));
      const role = isSize && /^\d+$/.test(value) ? 'hint' : 'compared';
      return { value, line, role: isUsed ? role : tokens[start - 1]?.text === ':' ? 'hint' : 'other' };
    }),
    // A key without quotes is most often a field's name.
    ...tokens
      .filter(({ value }, at) => value === undefined && tokens[at + 1]?.text === ':')
      .map(({ text, line }): Use => ({ value: text, line, role: 'hint' })),
  ];
  const inData = (text: string) =>
    readCells(text).map(({ isKey, ...cell }): Use => ({ ...cell, role: isKey ? 'compared' : 'hint' }));
  return new Map(lexed.map(({ path, text, tokens }) => [path, isCode(path) ? inCode(tokens) : inData(text)]));
}

/** The values of JSON, YAML, TOML, CSV or plain lines. A key is one that starts its line or stands before a colon. */
function readCells(text: string): (Literal & { isKey: boolean })[] {
  const cell = /(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s"',:=|;[\]{}](?:[^\t",:=|;[\]{}]|:(?=\S))*))( *:)?/g;
  return text.split('\n').flatMap((row, index) =>
    [...row.replace(/^\s*(- |#.*)/, '').matchAll(cell)].map(
      ([, double, single, bare = '', colon], column) => ({
        value: unescaped(double ?? single ?? bare.trim()),
        line: index + 1,
        isKey: column === 0 || colon !== undefined,
      }),
    ),
  );
}

const ASSERTION =
  /assert|^(t|st|require)\.|(^|\.)(expect\w*|should\w*|to[A-Z]\w*|\w*[eE]quals?|eql?|raises)$/;
const NO_INPUT = /^(test|it|describe|context|suite|require|import)$|\.(test|Run|Errorf|Fatalf|skip|only)$/;
const TABLE = /(^|\.)(each|parametrize|param)$/;
const EXPECTED_NAME = /^\W*(expect|exp\b|want|out(put)?\b|result|answer)/i;
const WORD = /^[a-z_-]+$/i;

/** The literals of a test or of its data, as inputs and expected outputs. */
export function readData(path: string, text: string): Datum[] {
  if (!isCode(path))
    return readCells(text).map(({ isKey, ...cell }, at, cells): Datum => {
      const [before, after] = [cells[at - 1], cells[at + 1]];
      const isLast = before?.line === cell.line && after?.line !== cell.line;
      const isNamed = before?.isKey && WORD.test(before.value);
      if (isNamed ? EXPECTED_NAME.test(before.value) : isLast) return { ...cell, role: 'expected' };
      return { ...cell, role: WORD.test(cell.value) ? 'hint' : 'input' };
    });

  const tokens = readTokens(path, text);
  const at = (index: number) => tokens[index]?.text ?? '';
  return [...listLiterals(tokens)].flatMap(({ value, line, start, end, within }): Datum[] => {
    const [before, after] = [at(start - 1), at(end + 1)];
    let call = within;
    let outermost = start;
    for (; call && !call.callee && !/^(=>|\))$/.test(at(call.start - 1)); call = call.within)
      outermost = call.start;
    const callee = call?.callee ?? '';
    const isField = after === ':' || (before === '[' && /^[\w)\]]/.test(at(start - 2)) && after === ']');
    if (NO_INPUT.test(callee) || before === 'from' || (isField && WORD.test(value))) return [];

    const isNamed = /^[:=]$/.test(before);
    const isRow = (!callee || TABLE.test(callee)) && within !== undefined;
    const endsRow = before === ',' && /^,?[)\]}]/.test(after + at(end + 2));
    const isExpected =
      ASSERTION.test(callee) ||
      [before, after, at(outermost - 1)].some((text) => /^[=!]==?$/.test(text)) ||
      EXPECTED_NAME.test((before === ':' ? at(start - 2) : nameOf(tokens, start)) ?? '') ||
      (isRow &&
        before === ':' &&
        tokens[start - 2]?.value !== undefined &&
        !WORD.test(at(start - 2).slice(1, -1))) ||
      (isRow &&
        endsRow &&
        within.within !== undefined &&
        !within.within.callee &&
        /^[[({,]$/.test(at(within.start - 1)));
    if (isExpected) return [{ value, line, role: 'expected' }];
    // A plain word that follows other arguments, or has a name, most often chooses a mode.
    const isMode = WORD.test(value) && callee !== '' && !isRow && (isNamed || before === ',');
    return [{ value, line, role: isMode ? 'hint' : 'input', call: callee && !isRow ? call : within }];
  });
}
