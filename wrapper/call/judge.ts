import { existsSync, readFileSync } from 'node:fs';
import { tryOr } from '../../base/errors.ts';
import { asList, asObject, parseObject, unfence } from '../../base/json.ts';
import { bookkeep } from '../../base/warnings.ts';
import type { Evidence } from '../../classifier/evidence.ts';
import { judge } from '../../classifier/judge.ts';
import { asksAbout } from '../../classifier/learning/match.ts';
import type { Rule } from '../../classifier/learning/rulebook.ts';
import common from '../../classifier/patterns/common.yaml';
import providers from '../../classifier/patterns/providers.yaml';
import type { PatternLists } from '../../classifier/patterns.ts';
import type { Verdict } from '../../classifier/verdict.ts';
import { rulesFile } from '../state/logs.ts';
import { vendorNamed } from '../vendors/index.ts';

export const patternsOf = (vendor: string): PatternLists[] => [
  vendorNamed(vendor).patterns,
  providers,
  common,
];

/**
 * A vendor's rules in force, read without their schema, which is too slow to load for a good call. They may only raise
 * a question or lead to a proper reading, so a damaged file can do no harm here.
 */
export function peekRules(vendor: string): Rule[] {
  if (!existsSync(rulesFile())) return [];
  const book = tryOr(() => parseObject(unfence(readFileSync(rulesFile(), 'utf8'))), undefined);
  return asList(book?.rules)
    .map(asObject)
    .filter((rule) => rule.vendor === vendor && !rule.lapsed)
    .filter(({ substring }) => substring === null || typeof substring === 'string') as Rule[];
}

/** Whether a learned phrase is a reason to ask the model about a reply. */
export const isLearnedDoubt = (vendor: string, reply: string): boolean =>
  peekRules(vendor).some((rule) => asksAbout(rule, reply));

/** Judges evidence by all that is known of its vendor. Learned rules are read only when they could matter. */
export async function judgeRun(
  evidence: Evidence,
  version: string | null = null,
  flags?: string[],
): Promise<Verdict> {
  const patterns = patternsOf(evidence.vendor);
  const builtIn = judge(evidence, { patterns, flags });
  if (!builtIn.open || !existsSync(rulesFile())) return builtIn;
  const book = await bookkeep('use the learned rules', async () =>
    (await import('../state/rules.ts')).readRulebook(),
  );
  return book ? judge(evidence, { patterns, book, version, flags }) : builtIn;
}
