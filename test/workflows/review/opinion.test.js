import { expect, test } from 'vitest';
import { holdsQuote } from '../../../workflows/review/opinion/code.ts';
import { isOutline, outlineOf } from '../../../workflows/review/packet/outline.ts';
import { renderPart, splitIntoParts } from '../../../workflows/review/packet/parts.ts';

const removed = { line: 2, text: 'return sum(items) + 1;', signs: '-', isNew: false };
const code = {
  rows: [removed],
  lines: ['function mean(items) {', '  return sum(items) / n;', '  stop();', '}'],
};

test.each([
  ['return sum(items) / n;', true],
  ['function mean(items) {\r\n\treturn sum(items)/n;', true],
  ['> 2|+  return sum(items) / n;', true],
  ['stop();', true],
  ['return sum(items) / count;', false],
  ['return sum(items) + 1;', false],
  ['function mean(items) {\nstop();', false],
  ['items', false],
  ['}', false],
  ['', false],
])('the quotation %j', (quotation, isFound) => {
  expect(holdsQuote(code, quotation)).toBe(isFound);
});

test('a deleted file can be quoted', () => {
  expect(holdsQuote({ rows: [removed], lines: [] }, removed.text)).toBe(true);
});

test('an outline names every file, prefers declarations, and is no larger than a part', () => {
  const sections = ['a.js', 'b.js', 'c.js'].map((path, at) => ({
    path,
    text: `diff --git a/${path} b/${path}\n@@ -1 +1,301 @@\n${'+  total += step;\n'.repeat(300)}-function old${at}(a) {\n+function fresh${at}(a, b) {\n`,
  }));
  const parts = splitIntoParts(sections, 12_000);
  const outline = outlineOf(parts);

  expect([...parts, outline].map(isOutline)).toEqual([false, false, false, true]);
  expect(renderPart(outline)).toMatch(/a\.js.*old0.*301 \+function fresh0.*b\.js.*fresh1.*c\.js.*fresh2/s);
  expect(renderPart(outline).length).toBeLessThan(12_000);
});
