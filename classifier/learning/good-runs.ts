import { errorChannels, normalize } from '../channels.ts';
import type { Evidence } from '../evidence.ts';

/** What vendors are known to print on stderr in runs that go well. */
const SAMPLES = `
root agent idle; waiting up to 5s for 1 background task(s)
terminating 1 background task(s) on exit
terminating 1 daemon task(s) on exit
Fetching available models...
Reading prompt from stdin...`;

/** Such a line tells of a real failure that the vendor got over, so a rule for its words may well be right. */
const RETRIED = /^.*\b(?:retrying|reconnecting|attempt \d).*$/gim;

/** What a good run printed on stderr. One that also reports an error, such as an earlier turn's, proves nothing. */
export function noiseOf({ errors }: Evidence): string {
  if (errors.stderr === '' || errors.result + errors.typed !== '') return '';
  const channels = errorChannels({ errors: { ...errors, stderr: errors.stderr.replace(RETRIED, '') } });
  return normalize(channels.at(-1)?.text ?? '');
}

/** A short FNV-1a hash. It tells whether a text has been seen before, and is too short to stand for the text. */
export function markOf(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 8).toString(36);
}

/** One mark for each pair of neighbouring words. Numbers are left out, so a line that recurs adds no mark. */
export function marksOf(text: string): string[] {
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  return words.slice(1).map((word, index) => markOf(`${words[index]} ${word}`));
}

/** Whether good runs print a phrase, by the samples and by the marks of the user's own runs. */
export function isNoise(phrase: string, marks: string[]): boolean {
  const own = marksOf(phrase);
  return normalize(SAMPLES).includes(phrase) || (own.length > 0 && own.every((mark) => marks.includes(mark)));
}
