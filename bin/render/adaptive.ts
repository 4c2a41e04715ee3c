import stringWidth from 'string-width';
import { printable } from '../../base/text.ts';
import { isPersonLooking, paragraph, table, withoutAsides } from '../cli/output.ts';
import { detail, dim, headline, type Mark, mark, nextSteps, type Step, shortPath } from '../cli/screen.ts';

// A small result has one rendering, made of these parts. Each follows the standard for a person, and is plain otherwise.

/** What happened, as one sentence. */
export const outcome = (kind: Mark, text: string, note?: string): string[] =>
  isPersonLooking() ? headline(kind, text.replace(/\.$/, ''), note) : [paragraph(text)];

/** Prose that belongs to an outcome. */
export const remark = (text: string): string[] =>
  isPersonLooking() ? detail(withoutAsides(text)) : [paragraph(text)];

/** A program is offered no commands. */
export const offer = (...steps: Step[]): string[] => (isPersonLooking() ? nextSteps(steps) : []);

export const place = (path: string): string => (isPersonLooking() ? shortPath(path) : path);

/** An item of a list, behind its symbol or else its word. An item with no kind is neither good nor bad. */
export const item = (kind: Mark | undefined, word: string, text: string): string =>
  isPersonLooking() ? paragraph(text, `${symbol(kind)} `, '  ') : paragraph(text, word);

export const symbol = (kind: Mark | undefined): string => (kind ? mark(kind) : '·');

/** A table for a person, with a symbol before each row. No row wraps. */
export function markedTable(headings: string[], rows: [Mark | undefined, ...string[]][]): string[] {
  const room = (process.stdout.columns || 80) - 2;
  const [top = '', ...lines] = table([headings, ...rows.map(([, ...cells]) => cells)]).map((line) =>
    fit(line, room),
  );
  return [`  ${dim(top)}`, ...lines.map((line, row) => `${symbol(rows[row]?.[0])} ${line}`)];
}

/** Makes anybody's text one harmless line that leaves the last column free, so that it never wraps. */
export function fit(text: string, columns = process.stdout.columns || 80): string {
  const line = printable(text);
  if (stringWidth(line) < columns) return line;
  let kept = '';
  for (const { segment } of new Intl.Segmenter().segment(line)) {
    if (stringWidth(kept + segment) > columns - 2) break;
    kept += segment;
  }
  return `${kept}…`;
}
