import { expect, test } from 'vitest';
import { weigh } from '../../../classifier/learning/lapse.ts';
import { foldStream } from '../../support/judge.js';
import { result, say, stream } from '../../support/streams.js';
import { EMPTY, failed, propose, teach, verdictOf } from './lessons.js';

const PHRASE = 'seat lease was withdrawn';
const good = (stderr = '') =>
  foldStream({ stdout: stream(say('It is 4.'), result({ response: 'It is 4.' })), stderr, exit: 0 }).evidence;
const RUNS = {
  F: failed(PHRASE),
  G: good(),
  N: good(`${PHRASE}\n`),
  R: good(`${PHRASE}, retrying\n`),
  K: failed(`Individual quota reached. ${PHRASE}`),
};

/**
 * Plays calls such as "FFG", one letter for each run. Before a call, "+" lets an hour pass, "=" starts it with the
 * first one, "?" gives it another prompt and "!" another model.
 */
function play(classification, calls) {
  let [rule] = teach(propose(PHRASE, classification), RUNS.F).book.rules;
  let now = 0;
  for (const call of calls.trim().split(' ')) {
    const startedAt = call[0] === '=' ? 0 : now + (call[0] === '+' ? 3_600_000 : 100);
    now = Math.max(now, startedAt) + 1000;
    const book = { ...EMPTY, rules: [rule] };
    const runs = call
      .match(/[A-Z]/g)
      .map((name) => ({ evidence: RUNS[name], verdict: verdictOf(RUNS[name], book) }));
    const marks = { model: String(call[0] === '!'), request: /^[?!]/.test(call) ? `${now}` : 'same' };
    rule = weigh(rule, { runs, reply: '', startedAt, endedAt: now, ...marks });
  }
  return rule.lapsed?.why;
}

test.each([
  ['server-capacity', 'FFF '.repeat(4), undefined],
  ['server-capacity', 'FFF '.repeat(5), 'never-passed'],
  ['server-capacity', 'FFF ?G '.repeat(5), 'never-passed'],
  ['server-capacity', 'F '.repeat(6), 'never-passed'],
  ['server-capacity', '?F '.repeat(9), undefined],
  ['server-capacity', `FFF ${'=FFF '.repeat(9)}`, undefined],
  ['server-capacity', 'FFF FFF FFF FFF +G '.repeat(6), undefined],
  ['server-capacity', `FG ${'FFF '.repeat(19)}`, undefined],
  ['server-capacity', `FG ${'FFF '.repeat(20)}`, 'never-passed'],
  ['server-capacity', 'R R R', undefined],
  ['server-capacity', 'N', 'good-run'],
  ['cli-subscription-cap', 'F G G G', undefined],
  ['cli-subscription-cap', 'F ?G F ?G', 'did-not-last'],
  ['cli-subscription-cap', 'F +G '.repeat(4), undefined],
  ['cli-subscription-cap', 'F =G '.repeat(4), undefined],
  ['cli-subscription-cap', 'F !G '.repeat(4), undefined],
  ['cli-subscription-cap', 'F G F +F G', undefined],
  ['cli-subscription-cap', 'K K K', undefined],
  ['oauth-env', 'F G F G', undefined],
  ['oauth-env', 'F G F G F G', 'did-not-last'],
  ['oauth-env', 'K K K', 'other-class'],
  ['token-limit', 'F ?G '.repeat(4), undefined],
  ['token-limit', 'F G '.repeat(3), 'did-not-last'],
  ['vendor-error', 'F G '.repeat(4), undefined],
])('a %s rule, after %s, lapses as %s', (classification, calls, why) => {
  expect(play(classification, calls)).toBe(why);
});
