import { homedir } from 'node:os';
import { stripVTControlCharacters } from 'node:util';
import { formatDuration } from '../../classifier/verdict.ts';
import type { Usage } from '../../wrapper/call/report-schema.ts';
import { joinPresent, type Mark, mark, oneLine, paint, widthOf, wrap } from './output.ts';

// The standard for what a person sees. A screen is a headline, indented details, a blank line and next commands.
// Each function takes anybody's text, and returns lines that are safe to print. `stream` is where they will go.

type Stream = NodeJS.WriteStream;

export { type Mark, mark };

export const dim = (text: string, stream?: Stream): string => paint('dim', oneLine(text, stream), stream);

/** Joins the parts that are present, as in `agy · 32 s · 1 file read`. */
export const dotted = (...parts: unknown[]): string => joinPresent(parts, ' · ');

/** A symbol and what happened. The note stands at the right, or below if there is no room. */
export function headline(kind: Mark, text: string, note = '', stream: Stream = process.stdout): string[] {
  const [first = '', ...rest] = wrap(text, 2, stream);
  const line = `${mark(kind, stream)} ${first}`;
  if (rest.length === 0) return withNote(line, note, stream);
  return [line, ...rest.map((more) => `  ${more}`), ...noteBelow(note, stream)];
}

/** Puts a dim note at the right of a line that is ready to print, or below it if there is no room. */
export function withNote(line: string, note: string, stream: Stream = process.stdout): string[] {
  const shown = dim(note, stream);
  const gap = Math.min(80, widthOf(stream)) - lengthOf(line) - lengthOf(shown);
  return note && gap >= 2 ? [line + ' '.repeat(gap) + shown] : [line, ...noteBelow(note, stream)];
}

const lengthOf = (text: string) => stripVTControlCharacters(text).length;

const noteBelow = (note: string, stream: Stream) =>
  wrap(note, 2, stream).map((line) => `  ${dim(line, stream)}`);

/** Prose below a headline. A path, and a command in backticks, stay whole. */
export function detail(text: string, indent = 2, stream: Stream = process.stdout): string[] {
  return wrap(text, indent, stream).map((line) => ' '.repeat(indent) + line);
}

/** The arguments of `agy-dispatch`, alone or with a comment. A step that is absent is left out. */
export type Step = string | [args: string, comment: string] | false | null | undefined;

/** A blank line, and then the commands to run next. A comment is the shell's, so a whole line can be pasted. */
export function nextSteps(steps: Step[], stream: Stream = process.stdout): string[] {
  const rows = steps.flatMap((step) => {
    if (!step) return [];
    const [args, comment = ''] = typeof step === 'string' ? [step] : step;
    return { command: `  agy-dispatch ${oneLine(args, stream)}`, comment: comment && `# ${comment}` };
  });
  const column = Math.max(...rows.map(({ command, comment }) => (comment ? command.length + 3 : 0)));
  const fits = rows.every(({ comment }) => column + comment.length <= widthOf(stream));
  const lines = rows.flatMap(({ command, comment }) => {
    if (!comment) return command;
    return fits ? command.padEnd(column) + dim(comment, stream) : [`  ${dim(comment, stream)}`, command];
  });
  return lines.length > 0 ? ['', ...lines] : [];
}

const SEVERITY_COLOURS: Partial<Record<string, 'red' | 'yellow'>> = { critical: 'red', 'must-fix': 'yellow' };

/** A severity is one word in lower case, and its colour says how much it matters. */
export function severity(word: string, stream?: Stream): string {
  const name = word.toLowerCase();
  return paint(SEVERITY_COLOURS[name] ?? 'dim', name, stream);
}

/** `32 s`, `2 min 5 s` or `1 h 4 min`. */
export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60 || whole >= 600 || whole % 60 === 0) return formatDuration(whole);
  return `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

/** `840 tokens`, `12k tokens` or `1.2M tokens`. */
export function tokens(count: number): string {
  const number = count.toLocaleString('en-US', { notation: 'compact' }).replace('K', 'k');
  return `${number} token${count === 1 ? '' : 's'}`;
}

export const money = (dollars: number): string => (dollars < 0.005 ? '<$0.01' : `$${dollars.toFixed(2)}`);

/** What the work cost, as far as the vendors say: `12k tokens · $0.04`, or nothing. */
export function spent(usage: Usage | null | undefined): string {
  return dotted(usage?.total_tokens && tokens(usage.total_tokens), usage?.cost_usd && money(usage.cost_usd));
}

/** A path as a person would type it, with `~` for the home folder. */
export function shortPath(path: string): string {
  const home = `${homedir()}/`;
  return path.startsWith(home) ? `~/${path.slice(home.length)}` : path;
}
