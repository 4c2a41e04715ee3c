import { fstatSync, writeFileSync } from 'node:fs';
import { styleText } from 'node:util';
import { hasCode, MachineError, messageOf, tryOr } from '../../base/errors.ts';
import { clip, endLine, printable, showControls } from '../../base/text.ts';
import { stamped } from '../../base/triad-dispatch.ts';
import { withWarnings } from '../../base/warnings.ts';

type Style = Parameters<typeof styleText>[0];

/** Stands for a space at which no line may break. Printable text never holds it. */
const GLUE = '\0';

/** Claude Code, Codex and Gemini CLI set these for the commands that their models run. */
const AGENT_VARIABLES = ['CLAUDECODE', 'CODEX_THREAD_ID', 'CODEX_SANDBOX', 'GEMINI_CLI'];

let isForProgram = false;

/** After `--json`, stderr keeps its documented lines too, wherever it leads. */
export function keepPlainLines(): void {
  isForProgram = true;
}

/**
 * Whether this stream gets a screen in place of the documented lines. stdout and stderr each decide for themselves.
 * An agent's shell may be a terminal too, and a screen can hold the text of a failed run, which no leader may read.
 */
export function isPersonLooking(stream: NodeJS.WriteStream = process.stdout): boolean {
  return Boolean(stream.isTTY) && !isForProgram && !AGENT_VARIABLES.some((name) => process.env[name]);
}

/** Somebody else's text as one line. A terminal shows its control characters as text, and a pipe gets none. */
export function oneLine(text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return printable(stream.isTTY ? showControls(text.replaceAll('\r\n', '\n')) : text);
}

export function print(text: string): Promise<boolean> {
  return write(endLine(text));
}

export function printJson(value: object): Promise<boolean> {
  return print(JSON.stringify(Array.isArray(value) ? value : withWarnings(value)));
}

/** Prints a result as JSON, as a screen if a person is looking and there is one, or else as plain lines. */
export async function printResult<T extends object>(
  value: T,
  json: boolean | undefined,
  render: (value: T) => string[],
  screen?: (value: T) => string[] | Promise<string[]>,
): Promise<boolean> {
  if (json) return printJson(value);
  return print((screen && isPersonLooking() ? await screen(value) : render(value)).join('\n'));
}

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  const coloured = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return coloured ? admitColours(styleText(style, showControls(text), { stream })) : text;
}

const MARKS = { good: ['green', '✓'], failed: ['red', '✗'], look: ['yellow', '!'] } as const;
export type Mark = keyof typeof MARKS;

export const mark = (kind: Mark, stream?: NodeJS.WriteStream): string =>
  paint(MARKS[kind][0], MARKS[kind][1], stream);

/** Our advice without the remarks that it makes to agents. */
export const withoutAsides = (advice: string): string =>
  advice.replace(
    / \(an agent must [^)]*\)|, (?:so|which) an agent must [^.]*| ?An agent must report this to its user\./g,
    '',
  );

/**
 * Wraps prose to the terminal behind a hanging indent. A pipe gets one line, which is easier to search.
 * A command in backticks stays on one line, so that it can be copied. Text behind a bar has no such right, because
 * the part that ran over the edge would have no bar.
 */
export function paragraph(text: string, lead = '', indent = ' '.repeat(lead.length)): string {
  if (!process.stdout.isTTY) return lead + oneLine(text);
  return lead + wrap(text, indent.length, process.stdout, !indent.trim()).join(`\n${indent}`);
}

/** Prose is hard to read in longer lines than these, however wide the terminal is. */
export const widthOf = (stream: NodeJS.WriteStream): number => Math.min(100, stream.columns || 80);

/** Breaks text at its spaces, into lines that fit behind an indent. */
export function wrap(
  text: string,
  indent: number,
  stream = process.stdout as NodeJS.WriteStream,
  keepsCommands = true,
): string[] {
  const line = oneLine(text, stream);
  const width = Math.max(30, widthOf(stream) - indent);
  const glued = keepsCommands ? line.replace(/`[^`]*`/g, (command) => command.replaceAll(' ', GLUE)) : line;
  const lines = glued.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'g')) ?? [];
  return lines.map((part) => part.replaceAll(GLUE, ' '));
}

/** Aligns labelled values, and leaves out those that are absent. */
export function fields(entries: Record<string, string | number | null | undefined>, indent = ''): string[] {
  const present = Object.entries(entries).filter(
    ([, value]) => value !== null && value !== undefined && value !== '',
  );
  const width = Math.max(...present.map(([label]) => label.length)) + 2;
  return present.map(([label, value]) => paragraph(String(value), indent + label.padEnd(width)));
}

/** Joins the parts that are present. */
export const joinPresent = (parts: unknown[], separator = ', ') => parts.filter(Boolean).join(separator);

export function table(rows: (string | number)[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => oneLine(String(cell))));
  const widths =
    cells[0]?.map((_, column) =>
      cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
    ) ?? [];
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** Cuts lines to the width of the terminal. A pipe gets them whole. */
export function clipToTerminal(lines: string[]): string[] {
  return process.stdout.isTTY ? lines.map((line) => clip(line, process.stdout.columns || 80)) : lines;
}

/** Puts a vendor's or a model's text behind a bar, so that no line of it can pass for ours. */
export function quote(text: string): string[] {
  return text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => paragraph(line, '  | ', '  | '));
}

let makeWay: ((stream: NodeJS.WriteStream) => void) | undefined;

/** Lets the lines of progress get out of the way of everything else that we write. */
export function beforeEachWrite(listener: typeof makeWay): void {
  makeWay = listener;
}

/** Writes lines that are ready to print to stderr. */
export function tell(lines: string[]): void {
  makeWay?.(process.stderr);
  process.stderr.write(`${lines.join('\n')}\n`);
}

/** Begins one of our sentences with a capital, unless it may begin with the name of a program, a command or a file. */
export const capitalised = (text: string): string =>
  text.replace(
    /^(?:an?|another|both|cannot|could|its?|no|nothing|that|the|there|this|unexpected|your) /,
    (word) => word.charAt(0).toUpperCase() + word.slice(1),
  );

/** Why a vendor is unavailable, in plain words that follow its name. */
export const UNAVAILABLE_WORDS = {
  'server-capacity': 'is overloaded or out of reach',
  'cli-subscription-cap': 'has used up its quota',
  'oauth-env': 'is not signed in',
};

const inPlainWords = (text: string) =>
  Object.entries(UNAVAILABLE_WORDS).reduce(
    (rest, [token, words]) => rest.replace(`was unavailable (${token})`, words),
    capitalised(withoutAsides(text)),
  );

/** A symbol and our words, wrapped for a person. Each text begins a line. */
function notice(symbol: string, ...texts: string[]): string[] {
  return texts
    .flatMap((text) => wrap(inPlainWords(text), 2, process.stderr))
    .map((line, index) => `${index === 0 ? symbol : ' '} ${line}`);
}

/** Writes one line to stderr. A program gets the local time in front, and a person gets a symbol. */
export function log(line: string): void {
  const { stderr } = process;
  if (!isPersonLooking(stderr)) tell([stamped(oneLine(line, stderr))]);
  else if (line.startsWith(WARNING)) tell(notice(mark('look', stderr), line.slice(WARNING.length)));
  else tell(notice('·', line));
}

const WARNING = 'warning: ';

export function printError(reason: string, advice: string): void {
  const { stderr } = process;
  if (isPersonLooking(stderr)) tell(notice(mark('failed', stderr), reason, advice));
  else tell([`agy-dispatch: ${reason}`, advice].map((line) => oneLine(line, stderr)));
}

let failure: unknown;
const painted = new Set<string>();

/** Admits a piece of text that we have coloured. Every other escape code is shown as text on a terminal. */
function admitColours(text: string): string {
  painted.add(text);
  return text;
}

function forTerminal(text: string): string {
  const ours = [...painted].filter((piece) => text.includes(piece));
  if (ours.length === 0) return showControls(text);
  const pattern = ours.map((piece) => piece.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|');
  return text
    .split(new RegExp(`(${pattern})`))
    .map((part, index) => (index % 2 === 1 ? part : showControls(part)))
    .join('');
}

/** Writes to stdout, and says whether all of it got there. */
export async function write(given: string | Buffer): Promise<boolean> {
  makeWay?.(process.stdout);
  const text = process.stdout.isTTY ? forTerminal(String(given)) : given;
  try {
    // To a file, Node's stream makes one write, and does not notice when a filling disk takes only part of it.
    if (tryOr(() => fstatSync(1).isFile(), false)) writeFileSync(1, text);
    else
      await new Promise<void>((resolve, reject) =>
        process.stdout.write(text, (error) => (error ? reject(error) : resolve())),
      );
    return true;
  } catch (error) {
    failure ??= error;
    return false;
  }
}

/** Throws if a write to stdout failed, unless the reader had closed the pipe and so wanted no more. */
export function checkStdout(): void {
  if (failure === undefined || hasCode(failure, 'EPIPE', 'ECONNRESET', 'ENOTCONN')) return;
  throw new MachineError(
    `cannot write to stdout: ${messageOf(failure)}`,
    'Free some space on that disk, or redirect stdout somewhere else.',
  );
}
