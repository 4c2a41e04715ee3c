import * as z from 'zod/mini';
import { describeIssues, UsageError } from '../../base/errors.ts';
import { readJson } from '../../base/input.ts';
import { asObject } from '../../base/json.ts';
import { completeId } from '../../base/names.ts';
import { warn } from '../../base/warnings.ts';
import {
  checkProposal,
  type Experience,
  findConflict,
  type Proposal,
} from '../../classifier/learning/guard.ts';
import { MAX_RULES } from '../../classifier/learning/learn.ts';
import { LEARNABLE, LEARNABLE_CLASSES, ownListName } from '../../classifier/learning/lists.ts';
import { type Rule, type Rulebook, withoutRule, withRule } from '../../classifier/learning/rulebook.ts';
import { patternsOf } from '../../wrapper/call/judge.ts';
import { changeRulebook, readRulebook } from '../../wrapper/state/rules.ts';
import { VENDORS } from '../../wrapper/vendors/index.ts';
import { newRuleId } from './apply.ts';
import { experienceOf } from './experience.ts';
import { seemsPrivate } from './private-phrase.ts';

export async function undoRule(given: string): Promise<Rule> {
  const { rule } = await changeRulebook((book) => {
    const id = completeId(
      given,
      book.rules.map(({ rule_id }) => rule_id),
    );
    const rule = book.rules.find(({ rule_id }) => rule_id === id);
    if (!rule) throw new UsageError(`there is no rule "${id}"`, '`agy-dispatch rules list` shows the ids.');
    return { rule, book: withoutRule(book, rule) };
  });
  return rule;
}

/** People exchange this file between versions, so its format does not follow that of the state folder. */
const SHARED_FORMAT = 1;

/** What `rules export` writes and `rules import` reads. The guard judges each rule, so a bad one costs no other. */
export const sharedRulesSchema = z.object({
  format: z.literal(SHARED_FORMAT),
  rules: z.array(
    z.object({
      vendor: z.string(),
      classification: z.string(),
      pattern_list: z.nullish(z.string()),
      substring: z.nullish(z.string()),
      vendor_exit_code: z.nullish(z.number()),
    }),
  ),
});

/** Gives only what decides a match, in the order that settles ties. An analyzer's reason may quote the error. */
export function exportRules(): z.infer<typeof sharedRulesSchema> {
  const rules = readRulebook().rules.flatMap((rule) => {
    const { rule_id, vendor, classification, pattern_list, substring, vendor_exit_code } = rule;
    const obstacle = findObstacle(rule);
    if (!obstacle) return [{ vendor, classification, pattern_list, substring, vendor_exit_code }];
    warn(
      'rule-withheld',
      `${rule_id} was left out, because ${obstacle}. \`agy-dispatch rules list\` shows it.`,
    );
    return [];
  });
  return { format: SHARED_FORMAT, rules };
}

/** A private phrase is withheld whole: masked it would match nothing, and shortened it would match too much. */
function findObstacle(rule: Rule): string | undefined {
  if (rule.lapsed) return 'it has lapsed';
  if (rule.asks) return "its phrase is from a model's reply";
  if (rule.substring !== null && seemsPrivate(rule.substring))
    return 'its phrase seems to hold a name, an id or a key';
  const checked = checkProposal(rule);
  return 'refused' in checked ? `\`rules import\` would refuse it: ${checked.refused}` : undefined;
}

export interface ImportResult {
  imported: { entry: string; rule_id: string }[];
  skipped: { entry: string; reason: string }[];
}

interface Entry {
  name: string;
  /** This is undefined for a vendor that we do not have. */
  vendor: string | undefined;
  source: string;
  proposal: Proposal;
}

const peerSchema = z.record(
  z.string(),
  z.partial(
    z.strictObject({
      vendor_exit_map: z.record(z.string(), z.unknown()),
      patterns: z.record(z.string(), z.unknown()),
    }),
  ),
);

/** Takes over the entries that pass our checks, from `rules export` or triad-dispatch's classifier-patches.json. */
export async function importRules(path: string): Promise<ImportResult> {
  const file = await readJson({ path, label: 'the file', maxBytes: 1 << 20 });
  const entries = 'format' in asObject(file) ? sharedEntries(file, path) : peerEntries(file, path);
  const experiences = new Map(VENDORS.map(({ name }) => [name, experienceOf(name)]));
  const { imported, skipped } = await changeRulebook((original) => {
    const result: ImportResult & { book: Rulebook } = { imported: [], skipped: [], book: original };
    for (const entry of entries) {
      const rule = toRule(entry, result.book, experiences.get(entry.vendor ?? ''));
      if (typeof rule === 'string') {
        result.skipped.push({ entry: entry.name, reason: rule });
      } else {
        result.imported.push({ entry: entry.name, rule_id: rule.rule_id });
        // The rule is patched into an empty book, since copying the whole book each time would hold the lock for seconds.
        const { rules } = withRule({ ...original, rules: [], escalations: [] }, rule);
        result.book = { ...result.book, rules: [...result.book.rules, ...rules] };
      }
    }
    return result;
  });
  return { imported, skipped };
}

function sharedEntries(file: unknown, path: string): Entry[] {
  if (Number(asObject(file).format) > SHARED_FORMAT)
    throw new UsageError(`${path} has a newer format than this build reads`, 'Update agy-dispatch.');
  const parsed = z.safeParse(sharedRulesSchema, file);
  if (!parsed.success)
    throw new UsageError(
      `${path} is not a file of shared rules: ${describeIssues(parsed.error.issues)}`,
      'Correct it, or write it again with `agy-dispatch rules export`.',
    );
  return parsed.data.rules.map(({ vendor, ...proposal }) => {
    const { classification, substring, vendor_exit_code } = proposal;
    const condition = substring == null ? `exit ${vendor_exit_code}` : JSON.stringify(substring);
    return {
      name: `${vendor} ${classification} ${condition}`,
      vendor: VENDORS.find(({ name }) => name === vendor)?.name,
      source: 'a file of shared rules',
      proposal,
    };
  });
}

function peerEntries(file: unknown, path: string): Entry[] {
  const parsed = z.safeParse(peerSchema, file);
  if (!parsed.success)
    throw new UsageError(
      `${path} is neither the output of \`rules export\` nor a classifier-patches.json`,
      'The first has "format" and "rules". The second maps each CLI to its "patterns" and "vendor_exit_map".',
    );
  const originOf = (cli: string) => ({
    vendor: VENDORS.find(({ label }) => label === cli)?.name,
    source: 'triad-dispatch',
  });
  return Object.entries(parsed.data).flatMap(([cli, { patterns = {}, vendor_exit_map = {} }]) => [
    ...Object.entries(patterns).flatMap(([list, substrings]) =>
      [substrings].flat().map((text) => ({
        name: `${cli} ${list} ${JSON.stringify(text)}`,
        ...originOf(cli),
        proposal: listProposal(list, text),
      })),
    ),
    ...Object.entries(vendor_exit_map).map(([code, token]) => ({
      name: `${cli} exit ${code}`,
      ...originOf(cli),
      proposal: { classification: typeof token === 'string' ? token : '', vendor_exit_code: Number(code) },
    })),
  ]);
}

function listProposal(list: string, text: unknown): Proposal {
  // The peer's files spell a list with or without the suffix.
  const pattern_list = ownListName(`${list.replace(/_PATTERNS$/, '')}_PATTERNS`);
  const classification = LEARNABLE_CLASSES.find((name) => LEARNABLE[name].list === pattern_list) ?? '';
  return { classification, pattern_list, substring: typeof text === 'string' ? text : null };
}

/** Returns the rule for an entry, or the reason why there is none. */
function toRule(
  { vendor, source, proposal }: Entry,
  book: Rulebook,
  experience?: Experience,
): Omit<Rule, 'hits' | 'patch'> | string {
  if (!vendor) return 'agy-dispatch does not support that CLI';
  const condition = checkProposal(proposal);
  if ('refused' in condition) return condition.refused;
  const rules = book.rules.filter((rule) => rule.vendor === vendor);
  const twins = rules.filter(
    (rule) =>
      !rule.asks &&
      rule.substring === condition.substring &&
      rule.vendor_exit_code === condition.vendor_exit_code,
  );
  const same = twins.find((rule) => rule.classification === condition.classification);
  if (same) return `${same.rule_id} has it already${same.lapsed ? ', and has lapsed' : ''}`;
  const rival = twins.find((rule) => !rule.lapsed);
  if (rival) return `${rival.rule_id} has it already, as ${rival.classification}`;
  if (book.rules.length >= MAX_RULES) return `there are ${MAX_RULES} rules already, which is the limit`;
  const origin = {
    vendor,
    vendor_version: null,
    reason: `Imported from ${source}.`,
    time: new Date().toISOString(),
    evidence: null,
  };
  return (
    findConflict(condition, patternsOf(vendor), rules, experience) ?? {
      rule_id: newRuleId(),
      ...condition,
      ...origin,
    }
  );
}
