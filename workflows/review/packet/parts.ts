import { UsageError } from '../../../base/errors.ts';
import { isInNewFile, readProse, readRows, type Section, spellRow } from '../../../base/git/patch.ts';
import { visible } from '../../../base/quote.ts';
import { sha256 } from '../../../base/text.ts';
import { DEFAULT_PARTS } from '../options.ts';

export interface Line {
  address: string;
  /** Its number in the new file, and for a piece of a long line which piece it is, as in `12 [2/9]`. */
  label?: string;
  text: string;
}

type Unaddressed = Omit<Line, 'address'>;

/** What one call sees of the change. */
export type Part = Line[];

const ADDRESS_BYTES = 'A999999|  \n'.length;
const CLOSING_BYTES = 100;
const LONG_LINE_CHARS = 2000;
/** A piece is short enough to be asked for as proof of delivery. */
const PIECE = /.{1,250}/gsu;
const LEAST_ROOM = 1500;

/** Every line stands behind its address, so no text in a change can pass for ours. */
export const renderPart = (part: Part): string =>
  part.map(({ address, label, text }) => `${address}| ${label ? `${label} ` : ''}${text}\n`).join('');

const sizeOf = ({ label = '', text }: Unaddressed) => Buffer.byteLength(text) + label.length + ADDRESS_BYTES;

/** Splits between files where it can, and else between lines. Nothing that the change adds is cut. */
export function splitIntoParts(
  sections: Section[],
  maxBytes: number,
  maxParts = DEFAULT_PARTS,
  isProse = false,
): Part[] {
  const budget = maxBytes - CLOSING_BYTES;
  if (budget < LEAST_ROOM)
    throw new UsageError(
      'the notes and the earlier findings leave no room for the change',
      'Shorten --facts and --decided, or review without --continue.',
    );
  const parts: Unaddressed[][] = [];
  let room = 0;
  function add(line: Unaddressed): void {
    parts.at(-1)?.push(line);
    room -= sizeOf(line);
  }
  function startPart(): void {
    parts.push([]);
    room = budget;
  }

  for (const { path, text } of sections) {
    // A character takes up to three bytes, and a line shares its part with the note that continues a file.
    const lines = numberLines(
      text.replace(/\n$/, ''),
      isProse,
      Math.min(LONG_LINE_CHARS, Math.floor(budget / 6)),
    );
    const total = lines.reduce((sum, line) => sum + sizeOf(line), 0);
    if (parts.length === 0 || (total > room && total <= budget)) startPart();
    for (const line of lines) {
      if (sizeOf(line) > room) {
        startPart();
        add({ text: visible(`(${path}, continued from the part before)`) });
      }
      add(line);
    }
  }
  if (parts.length > maxParts)
    throw new UsageError(
      `the change needs ${parts.length} calls for each reviewer, and the limit is ${maxParts} calls`,
      `Run \`agy-dispatch review --max-parts ${parts.length}\` with your other options unchanged, or review a few commits at a time, with --range.`,
    );
  return address(parts);
}

function numberLines(text: string, isProse: boolean, longest: number): Unaddressed[] {
  return (isProse ? readProse(text) : readRows(text)).flatMap((row): Unaddressed | Unaddressed[] => {
    const { kind, signs, line, text: body } = row;
    const label = isInNewFile(row) && line !== null ? String(line) : undefined;
    const shown = visible(spellRow(row));
    if (shown.length <= longest) return { label, text: shown };
    const pieces = shown.slice(signs.length).match(PIECE) ?? [];
    // Text that is not plainly an old line of a hunk may be new, so it is sent whole.
    if (kind !== 'added' && line !== null && signs !== '')
      return { label, text: `${signs}${pieces[0]}… (shortened from ${body.length} characters)` };
    return pieces.map((piece, at) => ({
      label: `${label ?? ''} [${at + 1}/${pieces.length}]`.trim(),
      text: signs + piece,
    }));
  });
}

/** Each part closes with a line that nobody could guess, which proves that its end arrived. */
function address(parts: Unaddressed[][]): Part[] {
  let count = 0;
  return parts.map((lines, index) => {
    const seal = sha256(lines.map(({ text }) => text).join('\n')).slice(0, 12);
    const closing: Unaddressed = { text: `(end of part ${index + 1} of ${parts.length}, seal ${seal})` };
    return [...lines, closing].map(({ label, text }) => ({ address: `A${++count}`, label, text }));
  });
}
