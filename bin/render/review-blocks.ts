/** A stretch of a model's text. Code has a `language`, which may be empty. */
export interface Block {
  lines: string[];
  language?: string;
}

/** A fence on a line of its own, or three backticks that end a sentence. */
const OPENINGS = [/^()\s*(`{3,}(?=[^`]*$)|~{3,})[ \t]*(\S*).*$/, /^((?:(?!```).)*[^`])(```)([\w+#-]*)\s*$/];
const INDENTED = /^(?: {4}|\t)/;

/** Splits a model's Markdown into prose and code. A fence that is never closed runs to the end. */
export function splitBlocks(text: string): Block[] {
  const lines = text.split(/\r\n|[\n\r\u2028\u2029]/).reverse();
  const blocks: Block[] = [];
  function addProse(line: string) {
    const last = blocks.at(-1);
    if (last && last.language === undefined) last.lines.push(line);
    else blocks.push({ lines: [line] });
  }
  for (let line = lines.pop(); line !== undefined; line = lines.pop()) {
    const [, before, fence, language = ''] = OPENINGS[0]?.exec(line) ?? OPENINGS[1]?.exec(line) ?? [];
    if (fence) {
      if (before) addProse(before);
      blocks.push({ lines: dedent(takeFenced(lines, fence)), language });
    } else if (INDENTED.test(line) && /(?:^|:)\s*$/.test(blocks.at(-1)?.lines.at(-1) ?? '.')) {
      const end = lines.findLastIndex((next) => next.trim() !== '' && !INDENTED.test(next));
      blocks.push({ lines: dedent([line, ...lines.splice(end + 1).reverse()]), language: '' });
    } else addProse(line);
  }
  return blocks.filter((block) => block.lines.some((line) => line.trim() !== ''));
}

/** Takes the lines up to the closing fence off a reversed list. Words that follow that fence are put back. */
function takeFenced(lines: string[], fence: string): string[] {
  const closing = new RegExp(`^\\s*${fence}+(?![\\w${fence[0]}])(.*)$`);
  const end = lines.findLastIndex((line) => closing.test(line));
  const code = lines.splice(end + 1).reverse();
  if (end >= 0) lines[end] = closing.exec(lines[end] ?? '')?.[1]?.trim() ?? '';
  return code;
}

/** Lines of code without their common indent, their tabs, or blank lines around them. */
export function dedent(given: string[]): string[] {
  const lines = given.map((line) => line.replaceAll('\t', '    ').trimEnd());
  const indent = lines.reduce((least, line) => (line ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return lines
    .slice(lines.findIndex(Boolean), lines.findLastIndex(Boolean) + 1)
    .map((line) => line.slice(indent));
}
