import { clip } from '../../base/text.ts';

const LF = 0x0a;
const BACKSLASH = 0x5c;
const QUOTE = 0x22;

/**
 * Splits bytes at LF, in bounded memory. Of a line over `maxBytes` only the two ends are kept, and spliced.
 * Such a line is nearly always an event with one huge string in its middle, so the splice is still that event.
 */
export class LineSplitter {
  readonly #maxBytes: number;
  readonly #endBytes: number;
  readonly #onLine: (line: string, spliced: boolean) => void;
  #pieces: Buffer[] = [];
  #length = 0;
  #head: Buffer | undefined;

  constructor(maxBytes: number, onLine: (line: string, spliced: boolean) => void) {
    this.#maxBytes = maxBytes;
    this.#endBytes = Math.floor(maxBytes / 64);
    this.#onLine = onLine;
  }

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(LF); end !== -1; end = chunk.indexOf(LF, start)) {
      if (this.#length === 0 && end - start <= this.#maxBytes) {
        this.#onLine(chunk.toString('utf8', start, end), false);
      } else {
        this.#hold(chunk.subarray(start, end));
        this.end();
      }
      start = end + 1;
    }
    if (start < chunk.length) this.#hold(chunk.subarray(start));
  }

  /** Passes the held bytes on as a line, even if no LF ended them. */
  end(): void {
    if (this.#length === 0) return;
    const head = this.#head;
    const rest = Buffer.concat(this.#pieces);
    this.#head = undefined;
    this.#pieces = [];
    this.#length = 0;
    this.#onLine(head ? splice(head, rest.subarray(-this.#endBytes)) : rest.toString(), head !== undefined);
  }

  #hold(piece: Buffer): void {
    this.#pieces.push(piece);
    this.#length += piece.length;
    if (this.#length > this.#maxBytes) this.#head ??= Buffer.concat(this.#pieces, this.#endBytes);
    while (this.#head && this.#length - (this.#pieces[0]?.length ?? 0) >= this.#endBytes) {
      this.#length -= this.#pieces.shift()?.length ?? 0;
    }
  }
}

/** Joins the ends where no escape sequence is cut in two. */
function splice(head: Buffer, tail: Buffer): string {
  let end = head.lastIndexOf(BACKSLASH);
  if (end < head.length - '\\u0000'.length) end = head.length;
  while (head[end - 1] === BACKSLASH) end--;
  let start = 0;
  while (tail[start] === BACKSLASH || tail[start] === QUOTE) start++;
  return `${head.toString('utf8', 0, end)}…${tail.toString('utf8', start)}`;
}

const KEPT_LINES = { first: 12, fatal: 6, last: 24 };
const LINE_CHARS = 1500;

/** Keeps the first lines, the fatal errors and the last lines of a stream of diagnostics. */
export class Excerpt {
  readonly #first: string[] = [];
  readonly #fatal: string[] = [];
  readonly #last: string[] = [];

  add(line: string): void {
    if (line.trim() === '') return;
    const lines = this.#first.length < KEPT_LINES.first ? this.#first : this.#last;
    lines.push(clip(line.trimEnd(), LINE_CHARS));
    const dropped = this.#last.length > KEPT_LINES.last ? this.#last.shift() : undefined;
    if (dropped && /^error: /i.test(dropped)) this.#fatal.push(dropped);
    if (this.#fatal.length > KEPT_LINES.fatal) this.#fatal.shift();
  }

  text(): string {
    return [...this.#first, ...this.#fatal, ...this.#last].join('\n');
  }
}
