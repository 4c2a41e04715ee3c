import { maskSecrets } from '../../base/secrets/find.ts';
import { scrubDeep } from '../../base/secrets/scrub.ts';
import { FORMAT, newId, writePrivate } from '../../base/store/files.ts';
import { bookkeep } from '../../base/warnings.ts';
import { briefing, doubtedReply } from '../../classifier/learning/lists.ts';
import type { Verdict } from '../../classifier/verdict.ts';
import type { CallRecord } from '../state/call-schema.ts';
import { appendCall, expireCalls } from '../state/calls.ts';
import { expireLogs, writeAnswer, writeReadAudit, writeRunLog } from '../state/logs.ts';
import { describeQuestion } from '../state/question.ts';
import type { Digest } from '../state/read-audit-schema.ts';
import { updateWall } from '../state/walls.ts';
import type { Call } from '../vendors/vendor.ts';
import type { Conclusion } from './attempt.ts';
import { MAX_INLINE_BYTES } from './report.ts';
import type { Report } from './report-schema.ts';
import { weighRules } from './weigh.ts';

type Files = Pick<Report, 'run_log' | 'read_audit_file' | 'answer_file' | 'partial_answer_file'>;

/** Stores what a call leaves behind, and says where. Nothing here can fail the call. */
export async function record(
  call: Call,
  conclusion: Conclusion,
  report: Report,
  digest: Digest,
): Promise<Files> {
  const { vendor } = call;
  const { verdict, attempts } = conclusion;
  const id = newId();
  const ok = verdict.token === 'ok';
  const text = attempts.findLast(({ answer }) => answer.text.trim() !== '')?.answer.text ?? '';
  // A reviewer's or a worker's reply is masked, since it only feeds our report. A user's answer is saved as it came.
  const saveText = (name: string) =>
    bookkeep('save the answer', () => writeAnswer(vendor, name, call.ownCwd ? maskSecrets(text) : text));

  const answer_file = ok && Buffer.byteLength(text) > MAX_INLINE_BYTES ? await saveText(`${id}.txt`) : null;
  const partial_answer_file = !ok && text !== '' ? await saveText(`${id}.partial.txt`) : null;
  const run_log = ok
    ? null
    : await bookkeep('write the run-log', () =>
        saveRunLog(id, call, conclusion, { ...report, partial_answer_file }),
      );
  const read_audit_file = await saveReadAudit(id, call, report, digest);
  // A rule whose retry succeeded is in the log too, although the report names none.
  const weighed = await bookkeep('weigh the learned rules', () =>
    weighRules(call, conclusion, report.elapsed_s),
  );
  const rule_id = report.rule_id ?? weighed ?? null;
  const log = await bookkeep('record the call', () =>
    appendCall(describeCall(id, call, verdict, { ...report, rule_id }, ok ? text : null)),
  );
  await bookkeep('note the quota', () => updateWall(vendor.name, call.model, verdict));
  // A plain answer seldom pays for a look at the folders. The larger files are capped as they come.
  if (log?.isTidyDue || run_log || answer_file) await bookkeep('prune the logs', () => expireLogs(vendor));
  if (log?.startsFile) await bookkeep('prune the history', expireCalls);
  return { run_log, read_audit_file, answer_file, partial_answer_file };
}

function saveRunLog(id: string, call: Call, conclusion: Conclusion, report: Report): string {
  const { verdict, evidence, attempts } = conclusion;
  const last = attempts.at(-1);
  return writeRunLog(call.vendor, {
    format: FORMAT,
    id,
    vendor_version: report.vendor_version,
    model: report.model,
    sandbox: call.sandbox,
    cwd: call.cwd,
    attempts: report.attempts,
    elapsed_s: report.elapsed_s,
    classification: verdict.token,
    reason: verdict.reason,
    advice: verdict.advice,
    decided_by: { basis: verdict.basis, ...verdict.quote, rule_id: verdict.ruleId },
    learning: verdict.open || verdict.ruleId || doubtedReply(evidence) ? briefing(evidence) : undefined,
    evidence,
    ...scrubDeep({
      timeline: last?.timeline ?? [],
      stray_output: last?.strayOutput ?? '',
      schema_problems: last?.answer.problems ?? null,
    }),
    partial_answer_file: report.partial_answer_file,
  });
}

async function saveReadAudit(id: string, call: Call, report: Report, digest: Digest): Promise<string | null> {
  const { vendor, readAuditFile: override } = call;
  const { classification, exit_code, vendor_exit_code, elapsed_s } = report;
  const meta = {
    cli: vendor.label,
    ts_utc: new Date().toISOString(),
    classification: classification ?? '',
    exit_code,
    vendor_exit_code,
    elapsed_s,
  };
  const wanted =
    override &&
    (await bookkeep('write the read audit', () =>
      writePrivate(override, `${JSON.stringify({ format: FORMAT, meta, digest })}\n`),
    ));
  const audit = { format: FORMAT, meta: { ...meta, copied_from: wanted || undefined }, digest } as const;
  const own = await bookkeep('write the read audit', () => writeReadAudit(vendor, id, audit));
  return wanted || own;
}

function describeCall(
  id: string,
  call: Call,
  verdict: Verdict,
  report: Report,
  answer: string | null,
): CallRecord {
  // A permissive call may resume any conversation, which keeps the agent that it had.
  const keepsAgent = call.conversation !== undefined && call.profile === 'permissive';
  return {
    format: FORMAT,
    id,
    ts: new Date().toISOString(),
    mode: call.purpose ?? (call.repairMode ? 'repair' : 'call'),
    sandbox: call.sandbox,
    cause: verdict.cause,
    admission: verdict.cause === 'errored-reads' ? 'admitted-with-errored-steps' : undefined,
    prompt_bytes: Buffer.byteLength(call.prompt),
    answer_bytes: Buffer.byteLength(answer ?? ''),
    classification: report.classification,
    exit_code: report.exit_code,
    next_action: report.next_action,
    rule_id: report.rule_id,
    vendor: report.vendor,
    vendor_version: report.vendor_version,
    vendor_exit_code: report.vendor_exit_code,
    model: report.model,
    attempts: report.attempts,
    elapsed_s: report.elapsed_s,
    usage: report.usage,
    files_read: report.files_read,
    web_steps: report.web_steps,
    conversation_id: report.conversation_id,
    agent: keepsAgent ? undefined : call.vendor.conversations?.agentName(call.profile),
    closed: verdict.cause === 'forbidden-read' ? call.conversation : undefined,
    question: call.question && describeQuestion(call.question, call, report, answer),
  };
}
