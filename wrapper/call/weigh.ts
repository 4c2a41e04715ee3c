import { markOf, noiseOf } from '../../classifier/learning/good-runs.ts';
import { type Sequel, weigh } from '../../classifier/learning/lapse.ts';
import { noteGoodRun } from '../state/good-runs.ts';
import { peekRules } from '../state/peek-rules.ts';
import type { Call } from '../vendors/vendor.ts';
import type { Conclusion } from './attempt.ts';
import { judgeRun } from './judge.ts';

/**
 * Holds the learned rules against a call that has ended, and returns the id of the rule that decided one of its runs.
 * The rulebook is locked and written only if the call bears on a rule.
 */
export async function weighRules(
  call: Call,
  { verdict, evidence, attempts }: Conclusion,
  elapsedSeconds: number,
): Promise<string | undefined> {
  const vendor = call.vendor.name;
  if (verdict.token === 'ok') noteGoodRun(vendor, noiseOf(evidence));
  const rules = peekRules(vendor);
  const final = attempts.at(-1);
  if (rules.length === 0 || !final) return undefined;

  // The failure that --auto-repair has just learned from is the first run of its retry.
  const earlier = [call.retryOf ?? [], attempts.slice(0, -1).map((attempt) => attempt.evidence)].flat();
  const runs: Sequel['runs'] = [];
  for (const evidence of earlier) runs.push({ evidence, verdict: await judgeRun(evidence) });
  runs.push({ evidence, verdict });
  const endedAt = Date.now();
  const { model, effort, prompt, cwd, ownCwd, profile, conversation, schema } = call;
  const request = [model, effort, prompt, ownCwd || cwd, profile, conversation, schema?.json];
  const sequel = {
    runs,
    reply: final.answer.reply,
    startedAt: endedAt - elapsedSeconds * 1000,
    endedAt,
    model: markOf(model ?? ''),
    request: markOf(JSON.stringify(request)),
  };
  if (rules.some((rule) => weigh(rule, sequel) !== rule))
    await (await import('../state/rules.ts')).weighStoredRules(vendor, sequel);
  return rules.find((rule) => weigh(rule, sequel).hits > rule.hits)?.rule_id;
}
