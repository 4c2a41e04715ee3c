import { existsSync, writeFileSync } from 'node:fs';
import instructions from '../../agents/agy-wrapper-repair.md';
import { withScratch } from '../../base/os/folders.ts';
import { join } from '../../base/os/path.ts';
import { steadyNow } from '../../base/time.ts';
import { bookkeep, warn } from '../../base/warnings.ts';
import { judge } from '../../classifier/judge.ts';
import { ADDRESSED, hasUnknownReply, isAddressed } from '../../classifier/learning/learn.ts';
import { judgeRun, patternsOf } from '../../wrapper/call/judge.ts';
import { sumUsage, verdictReport } from '../../wrapper/call/report.ts';
import type { Report } from '../../wrapper/call/report-schema.ts';
import type { CallRequest } from '../../wrapper/call/request.ts';
import { BACKOFF_SECONDS, backOff } from '../../wrapper/call/retries.ts';
import type { Outcome } from '../../wrapper/dispatch.ts';
import { fromZod } from '../../wrapper/schema/from-zod.ts';
import { readRulebook } from '../../wrapper/state/rules.ts';
import { type OwnRunLog, readOwnRunLog } from '../../wrapper/state/run-logs.ts';
import { installedVendors } from '../../wrapper/vendors/binary.ts';
import { vendorNamed } from '../../wrapper/vendors/index.ts';
import type { Context } from '../context.ts';
import { applyReply, asidesOf } from './apply.ts';
import { replySchema } from './reply.ts';
import { type RepairResult, refusedResult, verdictResult } from './result.ts';

export interface RepairOptions {
  analyzer?: string;
  timeoutSeconds?: number;
}

const DEFAULT_TIMEOUT_SECONDS = 300;

/** Has a read-only analyzer study a run-log, and applies its reply. A refused proposal gets one more try. */
export async function repair(
  own: OwnRunLog,
  options: RepairOptions,
  context: Context,
): Promise<RepairResult> {
  const { config, flags, signal, call } = context;
  // The analyzer gets none of the messages or listeners of the call that failed.
  const ofAnalyzer = { config, flags, signal, cwd: context.cwd };
  const deadline = steadyNow() + (options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000;
  const { evidence, vendor_version: version } = own.runLog;
  // No analyzer is called if the failure was already analysed, or if the rulebook cannot be read.
  const book = readRulebook();
  const verdict = judge(evidence, { patterns: patternsOf(evidence.vendor), book, version });
  if (verdict.escalation) return verdictResult('escalated', verdict, own.path);
  if (!verdict.open && !hasUnknownReply({ evidence, book }))
    return verdictResult('already-known', verdict, own.path);
  if (isAddressed({ evidence, asides: asidesOf(own.runLog) })) return refusedResult(ADDRESSED, own.path);

  const vendor = options.analyzer ?? config.analyzer ?? defaultAnalyzer(config);
  return withScratch(async (makeFolder) => {
    const cwd = makeFolder();
    const copy = join(cwd, 'run-log.json');
    writeFileSync(copy, JSON.stringify(own.runLog, null, 2), { mode: 0o600 });
    // The guard judges the reply, so the schema check accepts anything and causes no paid retry.
    const schema = { ...fromZod(replySchema), check: (value: unknown) => ({ value }) };

    async function analyse(note: string): Promise<RepairResult> {
      const prompt = `${instructions.text.replace(/^---[\s\S]*?---\s*/, '')}\nThe run-log: ${copy}\n${note}`;
      const timeoutSeconds = Math.max(0.001, (deadline - steadyNow()) / 1000);
      const { answer, report } = await call(
        { prompt, vendor, cwd, ownCwd: true, schema, timeoutSeconds, purpose: 'analysis' },
        ofAnalyzer,
      );
      return answer === null ? analyzerFailed(report, own.path) : applyReply(own, answer);
    }

    const first = await analyse('');
    return first.outcome === 'refused'
      ? analyse(`\nAn earlier proposal was refused: ${first.reason}. Propose another, or escalate.\n`)
      : first;
  });
}

/** Picks the first installed vendor other than agy, since a failing agy is the least likely to answer. */
function defaultAnalyzer(config: Context['config']): string {
  const agy = vendorNamed();
  return (installedVendors(config).find((vendor) => vendor !== agy) ?? agy).name;
}

/** The next action is never another repair, however the analyzer's call was classified. */
function analyzerFailed(report: Report, path: string): RepairResult {
  const reason = `the analyzer's own call ended as ${report.classification}: ${report.reason}`;
  const advice = `${report.next_action === 'repair' ? '' : `${report.advice} `}Nothing was learned. To have another vendor analyse the failure, name it with --analyzer.`;
  return { ...refusedResult(reason, path), outcome: 'failed', exit_code: report.exit_code, advice };
}

/** Analyses a call that has just failed, inside its deadline, and gives the outcome as it is now understood. */
export async function autoRepair(failed: Outcome, request: CallRequest, context: Context): Promise<Outcome> {
  const { report, call, attempt } = failed;
  const startedAt = steadyNow() - report.elapsed_s * 1000;
  const deadline = startedAt + call.timeoutSeconds * 1000;
  const remaining = () => (deadline - steadyNow()) / 1000;
  const elapsed = () => (steadyNow() - startedAt) / 1000;
  const { signal } = context;
  const path = report.run_log;
  if (!path || !attempt || remaining() < 1) return failed;

  const result = await bookkeep('repair', () =>
    repair(readOwnRunLog(path), { timeoutSeconds: remaining() }, context),
  );
  if (result?.outcome === 'refused' || result?.outcome === 'failed')
    warn('repair-failed', `could not repair: ${result.reason}`);
  const verdict = await judgeRun(attempt.evidence, report.vendor_version, context.flags);

  if (
    verdict.token === 'server-capacity' &&
    !attempt.acted &&
    (await backOff(BACKOFF_SECONDS[0], verdict.retryAfterSeconds, { deadline, signal }))
  ) {
    // After a fallback, the call that failed is not the one that the request names.
    const same = { vendor: call.vendor.name, model: call.model, effort: call.effort };
    const retry = await context.call(
      { ...request, ...same, repairMode: true, retryOf: attempt.evidence, timeoutSeconds: remaining() },
      context,
    );
    const totals = {
      attempts: report.attempts + retry.report.attempts,
      usage: sumUsage([report.usage, retry.report.usage]),
      elapsed_s: elapsed(),
    };
    return { ...retry, report: { ...retry.report, ...totals } };
  }
  const { classification, exit_code, next_action, reason, advice, retry_after_seconds, rule_id } =
    verdictReport(verdict);
  const learned = { classification, exit_code, next_action, reason, advice, retry_after_seconds, rule_id };
  return {
    ...failed,
    verdict,
    report: { ...report, ...learned, run_log: existsSync(path) ? path : null, elapsed_s: elapsed() },
  };
}
