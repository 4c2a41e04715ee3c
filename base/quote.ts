/** Characters that a reader cannot see, and that agy drops. In a change they deserve a look. */
const INVISIBLE = /[^\P{C}\t]|[\u2028\u2029]/gu;

export function visible(line: string): string {
  const ending = line.endsWith('\r') ? '\r' : '';
  const body = ending ? line.slice(0, -1) : line;
  const hex = (char: string) => char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
  return body.replace(INVISIBLE, (char) => `<U+${hex(char)}>`) + ending;
}

/** Every line of somebody else's text stands behind a mark, so none can pass for a line of ours. */
export const quote = (text: string): string =>
  text
    .split(/\r\n?|\n/)
    .map((line) => `> ${visible(line)}\n`)
    .join('');

/** The first lines that fit in `maxBytes` once quoted, and then a note if any text is missing. Mask them first. */
export function fitLines(lines: string[], maxBytes: number, note: string): string[] {
  let room = maxBytes;
  for (const [index, line] of lines.entries()) {
    const size = Buffer.byteLength(quote(line));
    if (size > room) {
      // A paragraph on one line would otherwise be lost whole.
      const start = room > 200 ? [`${line.slice(0, (line.length * room) / size)}…`] : [];
      return [
        ...lines.slice(0, index),
        ...start,
        `(${note}; ${lines.length - index} of ${lines.length} lines did not fit)`,
      ];
    }
    room -= size;
  }
  return lines;
}
