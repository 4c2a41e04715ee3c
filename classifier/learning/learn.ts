import { errorChannels, normalize } from '../channels.ts';
import { findDoubtfulWords } from '../doubtful.ts';
import type { Evidence } from '../evidence.ts';
import { judge } from '../judge.ts';
import type { PatternLists } from '../patterns.ts';
import type { Verdict } from '../verdict.ts';
import {
  addressesAnalyzer,
  type Checked,
  checkProposal,
  type Experience,
  findAbsence,
  findConflict,
  findRelapse,
  type Proposal,
} from './guard.ts';
import { doubtedReply } from './lists.ts';
import { asksAbout, fingerprint, sightingOf } from './match.ts';
import { type Condition, type Rulebook, withRule } from './rulebook.ts';

export const MAX_RULES = 1000;
const MAX_ESCALATIONS = 200;

export const ADDRESSED = 'the failure holds text that addresses the analyzer, so nothing is learned from it';

/** A failed run, with the patterns and rules that apply to it. */
export interface Lesson {
  evidence: Evidence;
  /** The run-log's other texts that the analyzer reads, such as the errors of steps. */
  asides?: string[];
  version: string | null;
  patterns: PatternLists[];
  book: Rulebook;
  experience?: Experience;
  /** The analyzer's reason. */
  reason: string;
  time: string;
}

export type Learned = Checked<{
  outcome: 'applied' | 'already-known' | 'escalated';
  book: Rulebook;
  verdict: Verdict;
}>;

/** The errors are read whole, since the analyzer also sees the quotations that no rule can match. */
export function isAddressed({ evidence, asides = [] }: Pick<Lesson, 'evidence' | 'asides'>): boolean {
  const { errors, status, answer } = evidence;
  const reply = answer.notice ?? answer.unknown_words ?? '';
  return [...Object.values(errors), status ?? '', reply, ...asides].some(addressesAnalyzer);
}

/** Whether a run ended on a doubtful reply whose words neither the built-in lists nor a rule would question. */
export function hasUnknownReply({ evidence, book }: Pick<Lesson, 'evidence' | 'book'>): boolean {
  const reply = doubtedReply(evidence);
  if (reply === undefined || findDoubtfulWords(reply)) return false;
  return !book.rules.some((rule) => rule.vendor === evidence.vendor && asksAbout(rule, reply));
}

/** Guards a proposal, patches a copy of the rulebook, and verifies the copy by judging the run again. */
export function learn(proposal: Proposal, lesson: Lesson, ruleId: string): Learned {
  const { evidence, patterns, book } = lesson;
  if (isAddressed(lesson)) return { refused: ADDRESSED };
  const condition = checkProposal(proposal);
  if ('refused' in condition) return condition;
  if (book.rules.length >= MAX_RULES)
    return {
      refused: `there are ${MAX_RULES} rules already, which is the limit; remove some with \`agy-dispatch rules undo\``,
    };
  const reply = doubtedReply(evidence);
  if (reply !== undefined) return learnToAsk(condition, reply, lesson, ruleId);

  const sighting = sightingOf(evidence, errorChannels(evidence));
  const rules = book.rules.filter(({ vendor }) => vendor === evidence.vendor);
  const refused =
    findAbsence(condition, sighting) ??
    findConflict(condition, patterns, rules, lesson.experience) ??
    findRelapse(condition, sighting, rules, lesson.time);
  if (refused) return { refused };

  const before = judge(evidence, lesson);
  if (!before.open) {
    return before.token === condition.classification
      ? { outcome: 'already-known', book, verdict: before }
      : { refused: `this run is already classified as ${before.token}, and a new rule cannot change that` };
  }

  const candidate = withRule(book, { rule_id: ruleId, ...condition, ...originOf(lesson) });
  const verdict = judge(evidence, { ...lesson, book: candidate });
  if (verdict.token === condition.classification) return { outcome: 'applied', book: candidate, verdict };
  return {
    refused: `with this rule the run would be classified as ${verdict.token}, not ${condition.classification}`,
  };
}

/** A model can be made to write anything, so a phrase of a reply is learned only as a reason to ask. The reply is not kept. */
function learnToAsk(condition: Condition, reply: string, lesson: Lesson, rule_id: string): Learned {
  const { evidence, book } = lesson;
  if (condition.substring === null || !normalize(reply).includes(condition.substring))
    return { refused: "the substring does not occur in this run's reply" };
  const verdict = judge(evidence, lesson);
  if (!hasUnknownReply(lesson)) return { outcome: 'already-known', book, verdict };
  const candidate = withRule(book, {
    rule_id,
    ...condition,
    asks: true,
    ...originOf(lesson),
    evidence: null,
  });
  const advice = `From now on, the model is asked to confirm a short reply in these words. ${verdict.advice}`;
  return { outcome: 'applied', book: candidate, verdict: { ...verdict, ruleId: rule_id, advice } };
}

/** Notes that no rule could be found, so that the next such failure goes to a person and not to an analyzer. */
export function escalate(lesson: Lesson): Learned {
  const { evidence, book } = lesson;
  const before = judge(evidence, lesson);
  if (before.basis === 'rule') return { outcome: 'already-known', book, verdict: before };
  if (before.nextAction !== 'repair') return { outcome: 'escalated', book, verdict: before };
  const origin = originOf(lesson);
  const escalation = { fingerprint: fingerprint(origin.evidence), ...origin };
  const next = { ...book, escalations: [...book.escalations, escalation].slice(-MAX_ESCALATIONS) };
  return { outcome: 'escalated', book: next, verdict: judge(evidence, { ...lesson, book: next }) };
}

function originOf({ evidence, version, reason, time }: Lesson) {
  const sighting = sightingOf(evidence, errorChannels(evidence));
  return { vendor: evidence.vendor, vendor_version: version, reason, time, evidence: sighting };
}
