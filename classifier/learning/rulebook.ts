import jsonPatch, { type Operation } from 'fast-json-patch';
import * as z from 'zod/mini';
import {
  isUsableExitCode,
  LAPSES,
  type Lapse,
  LEARNABLE,
  LEARNABLE_CLASSES,
  MIN_SUBSTRING_CHARS,
} from './lists.ts';

/** What a rule or an escalation was learned from. */
const sighting = z.strictObject({ text: z.string(), exit_code: z.nullable(z.int()) });

const origin = {
  vendor: z.string(),
  vendor_version: z.nullable(z.string()),
  /** The analyzer's words: for people, never for the leader. */
  reason: z.string(),
  time: z.string(),
  /** Null for an imported rule. */
  evidence: z.nullable(sighting),
};

const ruleSchema = z
  .strictObject({
    rule_id: z.string().check(z.regex(/^[\w-]{1,64}$/)),
    classification: z.enum(LEARNABLE_CLASSES),
    pattern_list: z.nullable(z.string()),
    substring: z.nullable(z.string().check(z.trim(), z.minLength(MIN_SUBSTRING_CHARS))),
    vendor_exit_code: z.nullable(z.int().check(z.refine(isUsableExitCode, 'this exit code has many causes'))),
    ...origin,
    /** The phrase is from a reply. Such a rule is only a reason to ask the model, and classifies nothing. */
    asks: z.optional(z.boolean()),
    hits: z.int(),
    /** How later runs have borne on it. */
    trial: z.optional(
      z.strictObject({
        /** How many times in a row they have contradicted it. */
        strikes: z.int(),
        /** A retry has once succeeded. */
        proven: z.optional(z.boolean()),
        /** When it last decided a failure, in milliseconds, and the mark of that call. */
        last: z.optional(z.strictObject({ at: z.number(), call: z.string() })),
      }),
    ),
    /** A rule that has lapsed matches nothing. */
    lapsed: z.optional(z.strictObject({ why: z.enum(Object.keys(LAPSES) as Lapse[]), time: z.string() })),
    /** The RFC 6902 patch that added it. */
    patch: z.array(z.unknown()),
  })
  .check(
    z.refine(
      (rule) => (rule.substring === null) !== (rule.vendor_exit_code === null),
      'a rule has either a substring or a vendor_exit_code',
    ),
    z.refine(
      (rule) => rule.pattern_list === (rule.substring === null ? null : LEARNABLE[rule.classification].list),
      "pattern_list is not the list of the rule's classification",
    ),
  );

const escalationSchema = z.strictObject({ fingerprint: z.string(), ...origin });

export const rulebookSchema = z.strictObject({
  format: z.literal(2),
  rules: z.array(ruleSchema),
  escalations: z.array(escalationSchema),
});

export type Sighting = z.infer<typeof sighting>;
export type Rule = z.infer<typeof ruleSchema>;
export type Escalation = z.infer<typeof escalationSchema>;
export type Rulebook = z.infer<typeof rulebookSchema>;

/** The part of a rule that decides what it matches. */
export type Condition = Pick<Rule, 'classification' | 'pattern_list' | 'substring' | 'vendor_exit_code'>;

// Patches are made here from checked values. No path ever comes from an analyzer.

export function withRule(book: Rulebook, rule: Omit<Rule, 'hits' | 'patch'>): Rulebook {
  const patch: Operation[] = [{ op: 'add', path: '/rules/-', value: { ...rule, hits: 0 } }];
  return patched(book, [
    ...patch,
    { op: 'add', path: `/rules/${book.rules.length}/patch`, value: structuredClone(patch) },
  ]);
}

export function withoutRule(book: Rulebook, rule: Rule): Rulebook {
  const path = `/rules/${book.rules.indexOf(rule)}`;
  return patched(book, [
    { op: 'test', path: `${path}/rule_id`, value: rule.rule_id },
    { op: 'remove', path },
  ]);
}

/** Patches a copy, which must still be a valid rulebook. */
function patched(book: Rulebook, patch: Operation[]): Rulebook {
  return rulebookSchema.parse(jsonPatch.applyPatch(book, patch, true, false).newDocument);
}
