import type { Evidence } from '../classifier/evidence.ts';
import { judge } from '../classifier/judge.ts';
import common from '../classifier/patterns/common.yaml';
import type { Verdict } from '../classifier/verdict.ts';
import { vendorNamed } from './vendors/index.ts';

/** Judges evidence by all that is known of its vendor. */
export async function judgeRun(evidence: Evidence): Promise<Verdict> {
  return judge(evidence, { patterns: [vendorNamed(evidence.vendor).patterns, common] });
}
