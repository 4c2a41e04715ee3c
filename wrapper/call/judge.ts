import { existsSync } from 'node:fs';
import { bookkeep } from '../../base/warnings.ts';
import type { Evidence } from '../../classifier/evidence.ts';
import { judge } from '../../classifier/judge.ts';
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
