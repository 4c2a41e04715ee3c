import { judge } from '../../../classifier/judge.ts';
import { learn } from '../../../classifier/learning/learn.ts';
import { LEARNABLE } from '../../../classifier/learning/lists.ts';
import { patternsOf } from '../../../wrapper/call/judge.ts';
import { foldStream } from '../../support/judge.js';
import { failure, stream } from '../../support/streams.js';

export const EMPTY = { format: 2, rules: [], escalations: [] };
export const BUILT_IN = patternsOf('agy');

export const failed = (error, { steps = [], ...run } = {}) =>
  foldStream({ stdout: stream(...steps, failure(error)), exit: 3, ...run }).evidence;

export const propose = (substring, classification = 'oauth-env') => ({
  classification,
  pattern_list: LEARNABLE[classification].list,
  substring,
});

export const lesson = (evidence, book = EMPTY, patterns = BUILT_IN) => ({
  evidence,
  book,
  patterns,
  version: '1.4.10',
  reason: 'a reason',
  time: '2026-01-01T00:00:00.000Z',
});

export const teach = (proposal, evidence, book = EMPTY, patterns = BUILT_IN) =>
  learn(proposal, lesson(evidence, book, patterns), `rule-${book.rules.length}`);

export const verdictOf = (evidence, book, patterns) => judge(evidence, lesson(evidence, book, patterns));
