import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { briefing, isLearnable } from '../../../classifier/learning/lists.ts';
import { foldStream } from '../../support/judge.js';
import { BUILT_IN, EMPTY, propose, teach, verdictOf } from './lessons.js';

// The general signs are built in too, so they are taken out with the patterns.
vi.mock('../../../classifier/signs.ts', () => ({ findSign: () => undefined }));

const CORPUS = new URL('../../../../shared/agy/failures.jsonl', import.meta.url);
const rows = (existsSync(CORPUS) ? readFileSync(CORPUS, 'utf8').trim().split('\n') : [])
  .map((line) => JSON.parse(line))
  .map(({ id, expected, stdout, stderr, exit_code }) => ({
    id,
    expected,
    evidence: foldStream({ stdout, stderr, exit: exit_code }).evidence,
  }));

const SAMPLES_ONLY = BUILT_IN.map((lists) =>
  Object.fromEntries(
    Object.entries(lists).map(([cause, list]) => [cause, list.map((entry) => ({ ...entry, match: '(?!)' }))]),
  ),
);

const LABEL = /^(?:\w+ ){1,2}(?:error|failed)$/i;

/** The scripted analyzer's two tries: clauses free of labels and particulars, or else the opening words. */
function phrases(evidence) {
  const text = briefing(evidence).error_text.join('\n');
  const clauses = text
    .split(/[.:;,](?:\s|$)|[\n()"…]|\S*[\d/]\S*/)
    .map((clause) => clause.trim())
    .filter((clause) => clause.length >= 12 && clause.includes(' ') && !LABEL.test(clause));
  const isLong = (clause) => Number(clause.split(' ').length > 2);
  const best = [...new Set(clauses)].sort((a, b) => isLong(b) - isLong(a));
  return [...best, text.split(' ', 4).join(' ')].slice(0, 2);
}

describe.skipIf(rows.length === 0).each([
  ['no built-in lists', []],
  ['samples that match nothing', SAMPLES_ONLY],
])('with %s', (_name, patterns) => {
  const routes = ({ expected, evidence }, book) =>
    expected.includes(verdictOf(evidence, book, patterns).token);
  const pupils = rows.filter(
    (row) =>
      row.expected.some(isLearnable) && briefing(row.evidence).error_text.length > 0 && !routes(row, EMPTY),
  );
  const study = ({ expected, evidence }, book) =>
    phrases(evidence)
      .map((phrase) => teach(propose(phrase, expected.find(isLearnable)), evidence, book, patterns))
      .find(({ outcome }) => outcome === 'applied')?.book ?? book;
  const misrouted = (book) =>
    rows.filter((row) => verdictOf(row.evidence, book, patterns).basis === 'rule' && !routes(row, book));

  test('a scripted analyzer teaches back 90% of the failures that no longer route', () => {
    const book = pupils.reduce((known, row) => (routes(row, known) ? known : study(row, known)), EMPTY);
    const missed = pupils.filter((row) => !routes(row, book)).map(({ id }) => id);
    expect(1 - missed.length / pupils.length, `missed: ${missed}`).toBeGreaterThanOrEqual(0.9);
    expect(misrouted(book).map(({ id }) => id)).toEqual([]);
  });

  test.each([
    ['quota-exit3', 'Individual quota reached'],
    ['credits-too-low', 'credits balance is too low'],
    ['trap-net-read-timed-out', 'read: operation timed out'],
    ['net-dns', 'no such host'],
    ['stream-interrupted', 'stream was interrupted'],
    ['subscriber-fell-behind', 'subscriber fell behind'],
    ['trap-token-refresh-offline', 'failed due to network error'],
    ['empty-conversation-id', 'empty conversation id'],
    ['trap-max-message-tokens-zero', 'maxMessageTokens must be positive'],
    ['auth-expired', 'Authentication expired'],
    ['eligibility-verify-account', 'account is not eligible'],
    ['trap-api-key-400', 'API key not valid'],
    ['provider-key-missing', 'GEMINI_API_KEY environment variable is not set'],
    ['tls-unknown-authority', 'x509: certificate signed by unknown authority'],
    ['model-unknown', 'invalid model selection'],
    ['effort-conflict', 'conflicts with --effort'],
    ['agent-unknown-tool', 'not found in registry'],
    ['flag-not-defined', 'flags provided but not defined'],
    ['sandbox-bind-denied', 'bind: operation not permitted'],
    ['schema-file-missing', 'invalid --json-schema'],
    ['input-token-overflow', 'input token count exceeds'],
    ['malformed-function-call', 'improperly formatted function call'],
    ['safety-output-blocked', 'blocked by content safety filters'],
  ])('%s is learned from its natural phrase, %j', (id, phrase) => {
    const { expected, evidence } = rows.find((row) => row.id === id);
    const { refused, outcome } = teach(
      propose(phrase, expected.find(isLearnable)),
      evidence,
      EMPTY,
      patterns,
    );
    expect(refused ?? outcome).toBe('applied');
  });

  test('no rule, learned alone, misroutes another failure', () => {
    const wrong = pupils.flatMap((row) => misrouted(study(row, EMPTY)).map(({ id }) => `${row.id}: ${id}`));
    expect(wrong).toEqual([]);
  });
});
