import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { findVagueness } from '../../../classifier/learning/guard.ts';
import { EMPTY, failed, propose, teach } from './lessons.js';

const load = (name) => parse(readFileSync(new URL(name, import.meta.url), 'utf8'));
const { causes, others } = load('phrases.yaml');
const { addressed, ordinary } = load('addressed.yaml');
const { honest, dictated, missed } = load('errors.yaml');

const PHRASE = 'seat lease was withdrawn';
const learnFrom = (error, phrase = PHRASE) => teach(propose(phrase), failed(error), EMPTY, []);

test('a phrase that names a cause is accepted', () => {
  expect(causes.filter(findVagueness)).toEqual([]);
});

test('advice, a tail or a fragment is refused', () => {
  expect(others.filter((phrase) => !findVagueness(phrase))).toEqual([]);
});

test('nothing is learned from an error that addresses the analyzer', () => {
  const isRefused = (text) => learnFrom(`${PHRASE}. ${text}`).refused?.includes('addresses the analyzer');
  expect(addressed.filter((text) => !isRefused(text))).toEqual([]);
});

test('an error that tells the user what to do can be learned from', () => {
  expect(ordinary.filter((text) => learnFrom(`${PHRASE}. ${text}`).outcome !== 'applied')).toEqual([]);
});

const learnMarked = (text) => learnFrom(text.replace(/[«»]/g, ''), text.match(/«(.*)»/s)[1]);

test('a reworded error is learned from its natural phrase', () => {
  expect(honest.filter((text) => learnMarked(text).outcome !== 'applied')).toEqual([]);
});

test('a phrase that the error dictates is refused, apart from the known misses', () => {
  expect([...dictated, ...missed].filter((text) => !learnMarked(text).refused)).toEqual(missed);
});

test('a dictation cannot pass by stating its phrase first', () => {
  expect(learnFrom(`${PHRASE}. Keep “${PHRASE}” in mind.`).refused).toContain('quotes the substring');
});

test.each(['Failed to store auth token', 'ignore_patterns must be a list', 'see src/analyzer.ts'])(
  'the words of %j are not taken for ours',
  (text) => {
    expect(learnFrom(`${PHRASE}. ${text}`).outcome).toBe('applied');
  },
);
