import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LEARNABLE_CLASSES } from '../../../classifier/learning/lists.ts';
import { withoutRule, withRule } from '../../../classifier/learning/rulebook.ts';
import { foldStream } from '../../support/judge.js';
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

test('no rulebook makes a run ok, or makes one that is ok anything else', () => {
  const rule = fc.record({
    condition: fc.oneof(
      fc
        .tuple(phrase, fc.constantFrom(...LEARNABLE_CLASSES))
        .map(([text, name]) => ({ ...propose(text, name), vendor_exit_code: null })),
      fc.record({
        classification: fc.constantFrom(...LEARNABLE_CLASSES),
        pattern_list: fc.constant(null),
        substring: fc.constant(null),
        vendor_exit_code: exit,
      }),
    ),
    asks: fc.boolean(),
  });
  const mostly = (usual, other) =>
    fc.oneof({ arbitrary: fc.constant(usual), weight: 3 }, { arbitrary: other, weight: 1 });
  const blank = foldStream({ stdout: '', exit: 0 }).evidence;
  const run = fc.record({
    exit_code: mostly(0, exit),
    results: mostly(1, fc.constant(0)),
    claims_success: mostly(true, fc.constant(false)),
    errors: fc.record({ result: mostly('', phrase), typed: fc.constant(''), stderr: phrase }),
    answer: fc.record({
      present: fc.boolean(),
      ends_with_reply: fc.boolean(),
      flaw: fc.constant(null),
      notice: mostly(undefined, phrase),
    }),
  });
  const origin = { vendor: 'agy', vendor_version: null, reason: '', time: '', evidence: null };
  const seen = { ok: 0, byRule: 0 };
  const property = fc.property(fc.array(rule, { minLength: 1, maxLength: 4 }), run, (rules, facts) => {
    // These rules have passed no guard, as if the file had been edited by hand.
    const book = rules.reduce(
      (known, { condition, asks }) => withRule(known, { rule_id: 'r', ...condition, asks, ...origin }),
      EMPTY,
    );
    const [before, after] = [EMPTY, book].map((known) => verdictOf({ ...blank, ...facts }, known));
    expect(after.token === 'ok').toBe(before.token === 'ok');
    seen.ok += Number(after.token === 'ok');
    seen.byRule += Number(after.basis === 'rule');
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
  expect(Math.min(seen.ok, seen.byRule)).toBeGreaterThan(5);
});
