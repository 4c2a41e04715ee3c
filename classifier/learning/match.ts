import { type Channel, normalize } from '../channels.ts';
import type { Evidence } from '../evidence.ts';
import type { Decision } from '../verdict.ts';
import { LEARNABLE, MAX_DOUBTED_CHARS } from './lists.ts';
import type { Condition, Escalation, Rule, Rulebook, Sighting } from './rulebook.ts';

/** Whether a rule may classify a failure. */
export const decides = ({ lapsed, asks }: Rule): boolean => !lapsed && !asks;

/** Whether a rule is a reason to ask the model about a reply. */
export function asksAbout({ asks, lapsed, substring }: Rule, reply: string): boolean {
  if (!asks || lapsed || !substring || reply.trim().length > MAX_DOUBTED_CHARS) return false;
  return normalize(reply).includes(normalize(substring));
}

/** The best channel decides, and in it the earliest rule. Text outranks an exit code. */
export function findRule(evidence: Evidence, channels: Channel[], rules: Rule[]): Decision | undefined {
  const own = rules.filter((rule) => rule.vendor === evidence.vendor && decides(rule));
  const found = (rule: Rule): Decision => ({
    cause: LEARNABLE[rule.classification].cause,
    basis: 'rule',
    ruleId: rule.rule_id,
  });
  for (const { name, text } of channels) {
    const searched = normalize(text);
    const rule = own.find(({ substring }) => substring !== null && searched.includes(normalize(substring)));
    if (rule) return { ...found(rule), quote: { channel: name, text: rule.substring ?? '' } };
  }
  const rule = own.find(
    ({ vendor_exit_code }) => vendor_exit_code !== null && vendor_exit_code === evidence.exit_code,
  );
  return rule && found(rule);
}

export function matches({ substring, vendor_exit_code }: Condition, { text, exit_code }: Sighting): boolean {
  return substring === null
    ? vendor_exit_code === exit_code
    : text.split('\n').some((channel) => channel.includes(normalize(substring)));
}

/** Returns the escalations that no rule explains. The others stay stored, so that undoing a rule reopens them. */
export function openEscalations({ rules, escalations }: Rulebook): Escalation[] {
  return escalations.filter(
    ({ vendor, evidence }) =>
      !rules.some((rule) => rule.vendor === vendor && decides(rule) && evidence && matches(rule, evidence)),
  );
}

/** A run as a rule sees it: each distinct channel on a line of its own. */
export function sightingOf(evidence: Evidence, channels: Channel[]): Sighting {
  const texts = new Set(channels.map(({ text }) => normalize(text)));
  return { text: [...texts].join('\n'), exit_code: evidence.exit_code };
}

/** A word ends at punctuation too, so that a path or a number does not take compact JSON with it. */
const WORD = /(?:\b[a-z]+:(?=[/\\]))?[^\s"'`,:;=(){}[\]]+/g;

/** Paths and URLs, ids, numbers, and the words of a date or a duration. */
const VARYING = [
  /[/\\\d]|\w@\w|^[a-f-]{6,}\.?$/,
  /^(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?|oct(?:ober)?|nov|dec|(?:sept|nov|dec)ember)\.?$/,
  /^(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|[ap]m|ms|(?:millisecond|sec(?:ond)?|min(?:ute)?|hour|day)s?)\.?$/,
];

/** What stays the same each time that a failure recurs. */
export function fingerprint({ text, exit_code }: Sighting): string {
  const lines = text.split('\n').map((line) =>
    line
      .replace(/^error: /, '')
      .replace(WORD, (word) => (VARYING.some((kind) => kind.test(word)) ? ' ' : word))
      .match(/\p{L}+/gu)
      ?.join(' '),
  );
  return [...new Set(lines.filter(Boolean))].join('\n') || `exit ${exit_code}`;
}
