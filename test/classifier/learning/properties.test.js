import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LEARNABLE_CLASSES } from '../../../classifier/learning/lists.ts';
import { withoutRule } from '../../../classifier/learning/rulebook.ts';
import { BUILT_IN, EMPTY, failed, propose, teach, verdictOf } from './lessons.js';

const PHRASES = [
  'seat lease was withdrawn',
  'shard is draining',
  'ledger out of balance',
  'gate is shut tight',
];
const SAMPLES = BUILT_IN.flatMap((lists) => Object.values(lists).flat()).map(({ sample }) => sample);
const CODES = [401, 402, 413, 503].map((code) => `(code ${code})`);

const phrase = fc.constantFrom(...PHRASES);
const exit = fc.constantFrom(7, 42);
const step = fc.tuple(phrase, exit, fc.constantFrom(...LEARNABLE_CLASSES), fc.boolean());
// Each settled run also holds a phrase and an exit code that a rule may claim.
const settled = fc
  .tuple(fc.oneof(fc.constantFrom(...SAMPLES), fc.constantFrom(...CODES)), phrase, exit)
  .map(([known, text, exit]) => failed(`${text}\n${known}`, { exit }));

test('no patches change a built-in verdict, and undo restores every former one', () => {
  const open = PHRASES.map((text) => failed(text, { exit: 7 }));
  let [applied, guarded] = [0, 0];
  const property = fc.property(
    fc.array(step, { maxLength: 6 }),
    fc.array(settled, { maxLength: 4 }),
    (steps, runs) => {
      const verdicts = (book, of = [...runs, ...open]) => of.map((run) => verdictOf(run, book));
      const builtIn = runs.filter((run) => !verdictOf(run, EMPTY).open);
      const history = [];
      let book = EMPTY;
      for (const [text, exit, classification, byCode] of steps) {
        const proposal = byCode ? { classification, vendor_exit_code: exit } : propose(text, classification);
        const before = verdicts(book);
        const learned = teach(proposal, failed(text, { exit }), book);
        if (learned.outcome !== 'applied') continue;
        history.unshift(before);
        book = learned.book;
        applied++;
        guarded += builtIn.length;
        expect(verdicts(book, builtIn)).toEqual(verdicts(EMPTY, builtIn));
      }
      for (const before of history) {
        book = withoutRule(book, book.rules.at(-1));
        expect(verdicts(book)).toEqual(before);
      }
      expect(book).toEqual({ format: 2, rules: [], escalations: [] });
    },
  );
  fc.assert(property, { seed: 3, numRuns: 60 });
  expect(Math.min(applied, guarded)).toBeGreaterThan(50);
});
