import { existsSync, readFileSync } from 'node:fs';
import { tryOr } from '../../base/errors.ts';
import { asList, asObject, parseObject, unfence } from '../../base/json.ts';
import { asksAbout } from '../../classifier/learning/match.ts';
import type { Rule } from '../../classifier/learning/rulebook.ts';
import { rulesFile } from './logs.ts';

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
