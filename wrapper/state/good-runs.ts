import { DAY_MS } from '../../base/store/files.ts';
import { recall, remember } from '../../base/store/memos.ts';
import { marksOf } from '../../classifier/learning/good-runs.ts';

const MAX_MARKS = 2000;

export const goodRunMarks = (vendor: string): string[] => recall('good-runs', vendor)?.split(' ') ?? [];

/** Remembers what a good run printed on stderr, as marks and never as text. It writes only when a mark is new. */
export function noteGoodRun(vendor: string, noise: string): void {
  if (noise === '') return;
  const known = goodRunMarks(vendor);
  const marks = [...new Set([...known, ...marksOf(noise)])];
  if (marks.length > known.length)
    remember('good-runs', vendor, marks.slice(-MAX_MARKS).join(' '), 7 * DAY_MS);
}
