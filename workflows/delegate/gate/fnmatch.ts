const TOKEN = /\*+|\?|\[!(\][^\]]*|[^\]]+)\]|\[(?!!)(\][^\]]*|[^\]]+)\]|./gsu;

/** Python's `fnmatchcase`, in which the gate's callers write their globs: `*` crosses `/`, and `\` is no escape. */
export function fnmatch(globs: string[]): (path: string) => boolean {
  const patterns = globs.map((glob) => new RegExp(`^${glob.replace(TOKEN, translate)}$`, 'su'));
  return (path) => patterns.some((pattern) => pattern.test(path));
}

function translate(token: string, excluded?: string, included?: string): string {
  if (excluded) return `[^${members(excluded)}]`;
  if (included) return `[${members(included)}]`;
  return token.startsWith('*') ? '.*' : token === '?' ? '.' : literal(token);
}

/** A range that runs backwards holds nothing. */
function members(set: string): string {
  return set.replace(/(.)-(.)|./gsu, (char, low?: string, high?: string) => {
    if (!low || !high) return literal(char);
    return codeOf(low) <= codeOf(high) ? `${literal(low)}-${literal(high)}` : '';
  });
}

const codeOf = (char: string) => char.codePointAt(0) ?? 0;
const literal = (char: string) => `\\u{${codeOf(char).toString(16)}}`;
