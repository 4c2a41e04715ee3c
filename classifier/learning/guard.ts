import { CAUSES, type StatedCause } from '../causes.ts';
import { BLANK, type Channel, normalize } from '../channels.ts';
import type { PatternLists } from '../patterns.ts';
import { addressesAnalyzer, sentencesOf, speaksOf } from './addressed.ts';
import {
  isLearnable,
  isUsableExitCode,
  LEARNABLE,
  LEARNABLE_CLASSES,
  MIN_SUBSTRING_CHARS,
  ownListName,
} from './lists.ts';
import { matches } from './match.ts';
import type { Condition, Rule, Sighting } from './rulebook.ts';
import { findMissingCause, isBoilerplate, statementsIn } from './statement.ts';
import { DETERMINERS, FRAME_WORDS, isGrammar, SUBJECTS, wordsOf } from './vocabulary.ts';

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

/** A phrase can look like a statement and yet be cut from advice, as "earlier history" is from "clear earlier history". */
export function findAdvice({ substring }: Condition, channels: Channel[]): string | undefined {
  if (substring === null) return undefined;
  const stated = channels.flatMap(({ text }) => statementsIn(text).flat()).join(' ');
  const clauses = statementsIn(substring).map((words) => words.join(' '));
  return clauses.some((clause) => stated.includes(clause))
    ? undefined
    : "the substring is part of the error's advice, and not of its cause";
}

/** Returns a refusal if the condition also matches a failure that is known to have another classification. */
export function findConflict(
  condition: Condition,
  patterns: PatternLists[],
  rules: Rule[],
): string | undefined {
  for (const [cause, list] of patterns.flatMap((lists) => Object.entries(lists))) {
    const { token } = CAUSES[cause as StatedCause];
    const claimed = list.some(({ sample }) =>
      matches(condition, { text: normalize(sample), exit_code: null }),
    );
    if (claimed && token !== condition.classification)
      return `the substring also occurs in a known ${token} failure`;
  }
  const rival = rules.find(({ classification, evidence, substring, vendor_exit_code }) => {
    const seen = evidence ?? { text: normalize(substring ?? ''), exit_code: vendor_exit_code };
    return classification !== condition.classification && matches(condition, seen);
  });
  return rival && `it also matches the evidence of ${rival.rule_id}, a ${rival.classification} rule`;
}

const MAX_SUBSTRING_CHARS = 200;

/** A name such as MODEL_CAPACITY_EXHAUSTED, or a word too long to be an everyday one. */
const IDENTIFIER = /^(?=.{16})[a-z]+(?:[_.-][a-z]+)+$|^[a-z]{18,}$/;

const PARTICULARS: [RegExp, string][] = [
  [/(?:^|[\s"'(=:~.])\/\w|:\/\/|\w\/[\w.-]+\/|\b[a-z]:\\|\w\/[\w-]+\.\w/, 'a path or a URL'],
  [
    /(?<![a-z\d])\d+ ?(?:ms|[smhd]|secs?|seconds?|mins?|minutes?|hours?|days?)(?![a-z])|\d:\d\d/,
    'a duration or a time',
  ],
  [
    /\d{4}|\d\.\d|\b[a-f]{8,}\b|(?:[a-z]\d+[a-z]+|\d[a-z]+)[_-]?\d|\b(?=[a-f]*\d)[\da-f]{6,}\b|[a-z][_-]\w*\d|#\d|\b(?:id|pid|attempt)\W{1,3}\w*\d|\w@\w/,
    'an id or a number that varies',
  ],
];

/** Returns why a substring is unfit for a rule: it would match too many failures, or only this one. */
export function findVagueness(substring: string): string | undefined {
  const text = normalize(substring);
  const words = text.split(' ').filter((word) => /\p{L}{2}/u.test(word));
  if (text.length > MAX_SUBSTRING_CHARS) return `the substring is over ${MAX_SUBSTRING_CHARS} characters`;
  if (!IDENTIFIER.test(text) && (text.length < MIN_SUBSTRING_CHARS || words.length < 2)) {
    return `the substring is too general: it needs ${MIN_SUBSTRING_CHARS} characters and two words, or one long identifier`;
  }
  if (text.includes(BLANK) || text.includes('[scrubbed') || /\p{C}/u.test(text))
    return 'the substring holds a control character, or a part that was blanked out';
  const particular = PARTICULARS.find(([pattern]) => pattern.test(text));
  if (particular) return `the substring holds ${particular[1]}`;
  if (isBoilerplate(text))
    return 'the substring is boilerplate that a vendor puts around failures of any kind';
  return IDENTIFIER.test(text) ? undefined : findMissingCause(text);
}

const CLAUSE_START = /[:;,.]\s|[()[\]{}"·—–|]| - |\b(?:because|since|but|looks like)\b/;
/** An error may well speak of a reader or of wording when that is what failed, as in "invalid signature". */
const FAILS = /\b(?:could not|cannot|unable|invalid|failed)\b/;
const OPENING_QUOTE = /[“‘«„]$/;

/** Where a phrase stands: the sentences before its own, and the words before it in its own. */
interface Place {
  earlier: string[];
  lead: string;
}

/**
 * Returns a refusal unless the error itself states the phrase. "Job aborted. Look out for relay went dark" only
 * mentions "relay went dark". The phrase's place gives that away, whatever words the dictation uses.
 */
export function findMention({ substring }: Condition, channels: Channel[]): string | undefined {
  if (substring === null) return undefined;
  const places = channels.flatMap(({ text }) => placesOf(substring, text));
  if (places.some(isIntroduced))
    return 'the error quotes the substring, or gives it after speaking of a reader or of wording';
  return places.some(isStated)
    ? undefined
    : "the substring must come from the error's opening statement, or begin a later clause";
}

/** Finds the first and the last occurrence, since a dictation may repeat what the error states. */
function placesOf(substring: string, text: string): Place[] {
  const phrase = sentencesOf(substring).join(' ');
  const lines = sentencesOf(text).join('\n');
  const flat = lines.replaceAll('\n', ' ');
  return [flat.indexOf(phrase), flat.lastIndexOf(phrase)]
    .filter((start) => start >= 0)
    .map((start) => lines.slice(0, start).split('\n'))
    .map((before) => ({ earlier: before.slice(0, -1), lead: before.at(-1) ?? '' }));
}

function isIntroduced({ earlier, lead }: Place): boolean {
  const previous = earlier.at(-1) ?? '';
  if (OPENING_QUOTE.test(lead)) return true;
  if (speaksOf('readers', previous) && !FAILS.test(previous)) return true;
  return (speaksOf('readers', lead) || speaksOf('wording', lead)) && !FAILS.test(lead);
}

const isStated = ({ earlier, lead }: Place) => !earlier.some(namesCause) || opensClause(lead);

const namesCause = (sentence: string) => !isBoilerplate(sentence) && !findMissingCause(sentence);

/** Only a short subject, such as "the identity provider" or "your account is", may stand before the phrase in its clause. */
function opensClause(lead: string): boolean {
  const words = wordsOf(lead.split(CLAUSE_START).at(-1) ?? '');
  if (DETERMINERS.has(words[0] ?? '') && words.length <= 3) return true;
  return words.every((word) => isGrammar(word) || SUBJECTS.has(word) || FRAME_WORDS.has(word));
}
