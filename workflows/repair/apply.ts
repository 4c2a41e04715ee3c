import { rmSync } from '../../base/os/files.ts';
import { safeLine } from '../../base/secrets/scrub.ts';
import { randomHex } from '../../base/store/files.ts';
import { bookkeep } from '../../base/warnings.ts';
import { escalate, type Learned, learn } from '../../classifier/learning/learn.ts';
import { doubtedReply } from '../../classifier/learning/lists.ts';
import type { Rulebook } from '../../classifier/learning/rulebook.ts';
import { patternsOf } from '../../wrapper/call/judge.ts';
import { changeRulebook, readRulebook } from '../../wrapper/state/rules.ts';
import type { RunLog } from '../../wrapper/state/run-log-schema.ts';
import type { OwnRunLog } from '../../wrapper/state/run-logs.ts';
import { experienceOf } from './experience.ts';
import { seemsPrivate } from './private-phrase.ts';
import { readReply } from './reply.ts';
import { type RepairResult, refusedResult, verdictResult } from './result.ts';

export const newRuleId = (): string => `rule-${randomHex()}`;

/** What a run-log holds of other people's text, besides its error channels. */
export function asidesOf({ timeline, stray_output, schema_problems }: RunLog): string[] {
  const steps = timeline.flatMap(({ tool, target = '', error = '' }) => [tool, target, error]);
  return [...steps, stray_output, schema_problems ?? ''];
}

/** Takes an analyzer's reply through the guard and, if it passes, into the rulebook. No vendor is started. */
export async function applyReply(own: OwnRunLog, text: string, dryRun = false): Promise<RepairResult> {
  const { path, runLog } = own;
  const reply = readReply(text);
  if ('refused' in reply) return { ...refusedResult(reply.refused, path), dry_run: dryRun };

  const { evidence, vendor_version: version } = runLog;
  if (doubtedReply(evidence) && seemsPrivate(reply.proposal?.substring ?? ''))
    return { ...refusedResult('the substring seems to hold a name, an id or a key', path), dry_run: dryRun };
  const reason = safeLine(reply.proposal?.reason ?? reply.reason, 500);
  const experience = experienceOf(evidence.vendor);
  const study = (book: Rulebook): Learned => {
    const patterns = patternsOf(evidence.vendor);
    const lesson = {
      evidence,
      asides: asidesOf(runLog),
      version,
      patterns,
      book,
      experience,
      reason,
      time: new Date().toISOString(),
    };
    return reply.proposal ? learn(reply.proposal, lesson, newRuleId()) : escalate(lesson);
  };
  const learned = dryRun ? study(readRulebook()) : await changeRulebook(study);
  if ('refused' in learned) return { ...refusedResult(learned.refused, path), dry_run: dryRun };

  const result = verdictResult(learned.outcome, learned.verdict, path);
  if (learned.outcome !== 'applied') return { ...result, dry_run: dryRun };
  if (dryRun) return { ...result, rule_id: null, dry_run: true };
  await bookkeep('remove the run-log', () => rmSync(path, { force: true }));
  return { ...result, run_log: null };
}
