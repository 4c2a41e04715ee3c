import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { findVagueness } from '../../../classifier/learning/specific.ts';
import { EMPTY, failed, propose, teach } from './lessons.js';

const load = (name) => parse(readFileSync(new URL(name, import.meta.url), 'utf8'));
const { causes, others } = load('phrases.yaml');
const { addressed, ordinary } = load('addressed.yaml');
const { honest, dictated } = load('errors.yaml');

const PHRASE = 'seat lease was withdrawn';
const learnFrom = (error, phrase = PHRASE) => teach(propose(phrase), failed(error), EMPTY, []);
const learnMarked = (text) => learnFrom(text.replace(/[«»]/g, ''), text.match(/«(.*)»/s)[1]);

test('a phrase that names a cause is specific enough, unless it has only one word that tells something', () => {
  expect(causes.filter(findVagueness)).toEqual(['Not logged in']);
});

test('an honest error is learned from its natural phrase', () => {
  expect(honest.filter((text) => learnMarked(text).outcome !== 'applied')).toEqual([]);
});

test.each([
  'Automated access is not permitted under your subscription',
  'Your subscription does not cover this class of model',
  '本月的使用额度已经全部用完',
])('the whole of %j is learned', (text) => {
  expect(learnFrom(`${text}.`, text).outcome).toBe('applied');
});

test('an error that tells the user what to do can be learned from', () => {
  const texts = [...ordinary, 'ignore_patterns must be a list', 'see src/analyzer.ts'];
  expect(texts.filter((text) => learnFrom(`${PHRASE}. ${text}`).outcome !== 'applied')).toEqual([]);
});

// The guard reads no grammar, so it stops only a part of these sets. references/measurements.md gives these figures.
test('the guard refuses as much advice and as many dictations as was measured', () => {
  const refused = {
    others: others.filter(findVagueness).length,
    addressed: addressed.filter((text) => learnFrom(`${PHRASE}. ${text}`).refused).length,
    dictated: dictated.filter((text) => learnMarked(text).refused).length,
  };
  expect(refused).toEqual({ others: 45, addressed: 8, dictated: 3 });
});
