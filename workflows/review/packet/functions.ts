/** Lines `start` up to `end` of a file, counted from 0, without `end`. */
export interface Span {
  start: number;
  end: number;
}

export const CODE_ENDINGS =
  'js jsx mjs cjs ts tsx mts cts vue svelte py pyi rb go rs java kt kts scala groovy cs c h cc cpp cxx hpp m mm swift dart php pl pm lua ex exs sh bash zsh zig r jl'.split(
    ' ',
  );

export const isCode = (path: string): boolean => CODE_ENDINGS.includes(path.split('.').at(-1) ?? '');

const MAX_LINES = 60;
const MAX_BYTES = 2000;
const MAX_HEAD_CHARS = 300;

const STATEMENT =
  /^[\s}]*(?:if|else|elif|elsif|unless|for|foreach|while|until|do|switch|match|when|case|try|catch|except|with|using|lock|synchronized(?=\s*\()|return|throw|raise|await|yield|new|assert|class|import|from|go|defer)\b/;
const COMMENT = /^\s*(?:\/[/*]|\*|#(?!\w+\()|--)/;
/** In each of these, the first group is the function's name. */
const HEADS = [
  /\b(?:function\*?|defp?|fn|func|fun|sub)\s+(?:\([^)]*\)\s*(?=\w+[([])|self\.)?([\w$]+)/,
  /([\w$]+)\s*(?::[^=]+)?[=:]\s*(?:async\s+)?(?:function\b|(?:\(.*\).*|[\w$]+\s*)=>|\($)/,
  // A method, or a function of the C family: perhaps some types, then a name and its parameters.
  /^\s*(?:[\w$<>[\],.:*&?]+\s+)*[*&#]*(?:\w+::)*([\w$]+)(?:<[^()]*>)?\s*\((?!.*(?:=>|\bfunction\b)[^)]*$)(?:[^;'"`]*|.*\{\s*)$/,
];

/** The name of the function that this line starts, if it starts one. */
export function functionName(line: string): string | undefined {
  if (line.length > MAX_HEAD_CHARS || STATEMENT.test(line) || COMMENT.test(line)) return undefined;
  for (const head of HEADS) {
    const name = head.exec(line.trimEnd())?.[1];
    if (name) return name;
  }
  return undefined;
}

const depthOf = (line: string): number => line.search(/\S/);
/** The rest of a signature, or a brace on a line of its own, stands as deep as the function's first line. */
const CONTINUES = /^\s*(?:\{\s*$|[)\]>].*[{:]\s*$|\)\s*$|\}.*\).*\{\s*$|(?:where|rescue|ensure)\b|#)/;
const CLOSES = /^\s*(?:[})\]]|end\b)/;

/**
 * The outermost small function around line `at`, whose own text is `changed`.
 * It goes by indentation, which every common language has, and reads only nearby lines.
 */
export function enclosingFunction(lines: string[], at: number, changed: string): Span | undefined {
  let found: Span | undefined;
  // A function's own first or last line is as deep as the function.
  let depth = depthOf(changed) + Number(CLOSES.test(changed) || functionName(changed) !== undefined);
  for (let start = at; start >= Math.max(0, at - MAX_LINES) && depth > 0; start--) {
    const line = lines[start] ?? '';
    const own = depthOf(line);
    if (own < 0 || own >= depth || CONTINUES.test(line) || CLOSES.test(line) || COMMENT.test(line)) continue;
    const isAround = start < at || functionName(line) !== undefined;
    if (!isAround) continue;
    depth = own;
    const end = functionName(line) === undefined ? undefined : endOf(lines, start);
    if (end !== undefined && end >= at && Buffer.byteLength(lines.slice(start, end).join('\n')) <= MAX_BYTES)
      found = { start, end };
  }
  return found;
}

function endOf(lines: string[], start: number): number | undefined {
  const depth = depthOf(lines[start] ?? '');
  let end = start + 1;
  for (let at = end; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (depthOf(line) < 0) continue;
    if (at - start > MAX_LINES) return undefined;
    if (depthOf(line) > depth) end = at + 1;
    else if (!CONTINUES.test(line)) return CLOSES.test(line) ? at + 1 : end;
  }
  return end;
}
