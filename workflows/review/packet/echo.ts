import { randomInt } from 'node:crypto';
import type { Line, Part } from './parts.ts';

const PICKS = 5;

/** One line at random from each fifth of a part, and its last. */
export function pickLines(part: Part): Line[] {
  const body = part.slice(0, -1);
  // A line that is short or common could be guessed, and a long or odd one is easily miscopied.
  const counts = new Map<string, number>();
  for (const { text } of body) counts.set(text, (counts.get(text) ?? 0) + 1);
  const copyable = body.filter(
    ({ text }) => /\w/.test(text) && text.length <= 300 && !text.includes('\uFFFD'),
  );
  const telling = copyable.filter(({ text }) => text.trim().length >= 12 && counts.get(text) === 1);

  const picks = Array.from({ length: PICKS }, (_, index) => {
    const stretch = new Set(
      body.slice(Math.floor((index * body.length) / PICKS), Math.floor(((index + 1) * body.length) / PICKS)),
    );
    const candidates = [telling, copyable]
      .map((lines) => lines.filter((line) => stretch.has(line)))
      .find((lines) => lines.length > 0);
    return candidates?.[randomInt(candidates.length)] ?? [];
  });
  return [...picks.flat(), ...part.slice(-1)];
}

/** Each address must be answered exactly once, so that guesses cannot be piled up. */
export function echoesAll(asked: Line[], echo: Line[]): boolean {
  return asked.every((line) => {
    const answers = echo.filter(({ address }) => address.trim() === line.address);
    return answers.length === 1 && isCopy(answers[0]?.text ?? '', line);
  });
}

/** A line's number can be worked out, so it may come with the text but never stands in for it. */
function isCopy(answer: string, { label = '', text }: Line): boolean {
  const copy = essence(answer);
  const labels = [label, ...label.split(' ')].filter((start) => copy.startsWith(start));
  return [copy, ...labels.map((start) => essence(copy.slice(start.length)))].includes(essence(text));
}

/** Models vary in whether they copy the address, a diff's sign and the spacing. None of those proves anything. */
function essence(text: string): string {
  return text
    .replace(/^(?:[\s+-]|A\d+\|)+/, '')
    .replace(/\s+/g, ' ')
    .trim();
}
