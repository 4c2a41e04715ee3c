import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readRows } from '../../../base/git/patch.ts';
import { cutIntoStretches, whatIsNew } from '../../../workflows/review/packet/stretches.ts';

const newFile = (lines) =>
  cutIntoStretches({
    path: 'a',
    text: `diff --git a/a b/a\n@@ -0,0 +1,${lines.length} @@\n${lines.map((line) => `+${line}\n`).join('')}`,
  });

test('any edit sends something again, with every new line at its true number', () => {
  const lines = fc.array(
    fc.nat(30).map((value) => `line ${value}`),
    { minLength: 1, maxLength: 200, size: 'max' },
  );
  const edit = fc.record({
    at: fc.nat(200),
    removed: fc.nat(50),
    added: fc.array(fc.constant('new'), { maxLength: 3 }),
  });
  fc.assert(
    fc.property(lines, edit, (before, { at, removed, added }) => {
      const after = before.toSpliced(at, removed, ...added);
      const seen = new Set(newFile(before).stretches.map(({ digest }) => digest));

      const sent = whatIsNew(newFile(after), seen, []);

      expect(sent === undefined).toBe(after.join() === before.join());
      const rows = readRows(sent?.text ?? '').filter(({ kind }) => kind === 'added');
      expect(rows.map(({ text }) => text)).toEqual(rows.map(({ line }) => after[line - 1]));
      expect(rows.filter(({ text }) => text === 'new')).toHaveLength(added.length);
    }),
    { seed: 1, numRuns: 300 },
  );
});
