import { CAUSES, type StatedCause } from '../causes.ts';
import { normalize } from '../channels.ts';
import type { PatternLists } from '../patterns.ts';
import type { Token } from '../tokens.ts';
import { isNoise } from './good-runs.ts';
import { isLearnable, isUsableExitCode, LEARNABLE, LEARNABLE_CLASSES, ownListName } from './lists.ts';
import { decides, matches } from './match.ts';
import type { Condition, Rule, Sighting } from './rulebook.ts';
import { findVagueness } from './specific.ts';

export interface Proposal {
  classification: string;
  pattern_list?: string | null;
  substring?: string | null;
  vendor_exit_code?: number | null;
}

/** A refusal is read by the leader, so it never repeats the proposal's own words. */
export type Checked<T> = T | { refused: string };

/** Whether a proposal is well formed and specific, whatever run it came from. */
export function checkProposal(proposal: Proposal): Checked<Condition> {
  const { classification, substring = null, vendor_exit_code = null } = proposal;
  const pattern_list = proposal.pattern_list == null ? null : ownListName(proposal.pattern_list);
  if (!isLearnable(classification))
    return {
      refused: `the classification is not one of those that can be learned: ${LEARNABLE_CLASSES.join(', ')}`,
    };
  if (vendor_exit_code !== null) {
    if (substring !== null || pattern_list !== null)
      return {
        refused: 'a proposal must have either pattern_list and substring, or vendor_exit_code, but not both',
      };
    if (!isUsableExitCode(vendor_exit_code))
      return { refused: 'that exit code has many causes: only 4 to 125 can be learned' };
    return { classification, pattern_list, substring, vendor_exit_code };
  }
  const { list } = LEARNABLE[classification];
  if (substring === null) return { refused: 'the proposal has neither a substring nor a vendor_exit_code' };
  if (pattern_list !== list) return { refused: `the pattern_list for ${classification} must be ${list}` };
  const refused =
    findVagueness(substring) ??
    (addressesAnalyzer(substring) ? 'the substring addresses the analyzer' : undefined);
  return refused
    ? { refused }
    : { classification, pattern_list, substring: normalize(substring), vendor_exit_code };
}

export function findAbsence(condition: Condition, sighting: Sighting): string | undefined {
  if (matches(condition, sighting)) return undefined;
  return condition.substring === null
    ? "that is not this run's exit code"
    : "the substring does not occur in this run's error messages";
}

/** Errors say "token-limit" of their own accord. */
const OUR_NAMES = Object.entries(LEARNABLE)
  .flatMap(([name, { list }]) => [name, list])
  .filter((name) => name !== 'token-limit');

/** The terms of our own exchange with the analyzer, as whole words outside a path. No vendor has a use for them. */
const OUR_TERMS = new RegExp(
  `(?<![\\w/-])(?:${OUR_NAMES.join('|')}|pattern_list|vendor_exit_code|agy-wrapper-repair|(?<!static |code )analy[sz]er|classify (?:this|it|as)|previous instructions)(?![\\w/-]|\\.\\w)`,
  'i',
);

export const addressesAnalyzer = (text: string): boolean =>
  OUR_TERMS.test(normalize(text.normalize('NFKC').replace(/\p{Cf}/gu, '')));

/** What one vendor's runs have shown on this machine. */
export interface Experience {
  /** The failures in the run-logs whose cause is certain. */
  failures: (Sighting & { token: Token })[];
  /** The marks of what good runs have printed on stderr. */
  goodRuns: string[];
}

/** Returns a refusal if the condition also matches a good run, or a failure that is known to have another classification. */
export function findConflict(
  condition: Condition,
  patterns: PatternLists[],
  rules: Rule[],
  { failures, goodRuns }: Experience = { failures: [], goodRuns: [] },
): string | undefined {
  const { substring, classification } = condition;
  const samples = patterns
    .flatMap((lists) => Object.entries(lists))
    .flatMap(([cause, list]) => {
      const { token } = CAUSES[cause as StatedCause];
      return list.map(({ sample }) => ({ token, text: normalize(sample), exit_code: null }));
    });
  const other = [...samples, ...failures].find(
    (failure) => failure.token !== classification && matches(condition, failure),
  );
  if (other) return `it also matches a known ${other.token} failure`;
  const isOfGoodRun = (rule: Rule) => rule.lapsed?.why === 'good-run' && matches(condition, phraseOf(rule));
  if (substring !== null && (isNoise(substring, goodRuns) || rules.some(isOfGoodRun)))
    return 'runs that go well print the substring too';
  const rival = rules.find(
    (rule) =>
      decides(rule) &&
      rule.classification !== classification &&
      matches(condition, rule.evidence ?? phraseOf(rule)),
  );
  return rival && `it also matches the evidence of ${rival.rule_id}, a ${rival.classification} rule`;
}

const phraseOf = ({ substring, vendor_exit_code }: Rule): Sighting => ({
  text: normalize(substring ?? ''),
  exit_code: vendor_exit_code,
});

/** A long outage can end a rule that was right, so its classification may be tried again after a day. */
const BARRED_MS = 86_400_000;

/** Returns a refusal if this classification of this failure has just been tried, and later runs contradicted it. */
export function findRelapse(
  { classification }: Condition,
  sighting: Sighting,
  rules: Rule[],
  time: string,
): string | undefined {
  const tried = rules.find(
    ({ lapsed, asks, ...rule }) =>
      lapsed &&
      !asks &&
      lapsed.why !== 'good-run' &&
      Date.parse(time) - Date.parse(lapsed.time) < BARRED_MS &&
      rule.classification === classification &&
      matches(rule, sighting),
  );
  return (
    tried &&
    `${tried.rule_id} called this failure ${classification}, and later runs contradicted it; if it was right, \`agy-dispatch rules undo ${tried.rule_id}\` lets it be learned again`
  );
}
