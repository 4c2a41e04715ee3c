import { readFileSync } from 'node:fs';
import { tryOr } from '../../../base/errors.ts';
import { BLANK } from '../../../classifier/channels.ts';
import type { RunLog } from '../../../wrapper/state/run-logs.ts';
import { readEntries } from '../../conversation/history.ts';

const WORD = /[\p{L}\p{N}_]+/gu;
/** Fewer words in a row than this are shared by chance. */
const RUN_WORDS = 4;
const SHORTEST_ECHO = 8;
/** A call is noted in the history just after its run-log is written, or after its fallbacks and its repair. */
const NOTED_WITHIN_MS = 3_600_000;

/** The prompts and the partial answer that an error of this run could repeat, as far as they were kept. */
export function textsOf({ evidence, partial_answer_file }: RunLog): string[] {
  const endedAt = Date.parse(evidence.ended_at);
  const prompts = readEntries()
    .filter(({ time }) => Math.abs(Date.parse(time) - endedAt) < NOTED_WITHIN_MS)
    .filter(({ classification }) => classification !== 'ok')
    .map(({ prompt }) => prompt ?? '');
  const answer = partial_answer_file && tryOr(() => readFileSync(partial_answer_file, 'utf8'), '');
  // A vendor may give its error as the reply too, and that is no answer.
  const isError = Object.values(evidence.errors).includes(answer?.trim() ?? '');
  return answer && !isError ? [...prompts, answer] : prompts;
}

/** Blanks each stretch of a text that repeats four words in a row from a source, or the whole of a shorter one. */
export function blankEchoes(text: string, sources: string[]): string {
  const words = [...text.matchAll(WORD)];
  const echoed = new Set<number>();
  for (const source of sources) {
    const known = source.toLowerCase().match(WORD) ?? [];
    const length = Math.min(RUN_WORDS, known.length);
    const haystack = ` ${known.join(' ')} `;
    for (let start = 0; start + length <= words.length; start++) {
      const run = words
        .slice(start, start + length)
        .join(' ')
        .toLowerCase();
      if (run.length < SHORTEST_ECHO || !haystack.includes(` ${run} `)) continue;
      for (let index = start; index < start + length; index++) echoed.add(index);
    }
  }
  let index = 0;
  return text
    .replace(WORD, (word) => (echoed.has(index++) ? BLANK : word))
    .replace(new RegExp(`${BLANK}(?:[^\\p{L}\\p{N}"<]{0,3}${BLANK})+`, 'gu'), BLANK);
}
