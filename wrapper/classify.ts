import { readChunks, takeBytes } from '../base/input.ts';
import { parseObject, unfence } from '../base/json.ts';
import { withoutDoubt } from '../classifier/doubt.ts';
import { judgeRun } from './call/judge.ts';
import { countsOf, ReadAudit } from './call/read-audit.ts';
import { nameRunLog, sumUsage, verdictReport } from './call/report.ts';
import type { Report } from './call/report-schema.ts';
import type { Sandbox } from './call/request.ts';
import { profileOf } from './call/resolve.ts';
import { findRequests } from './search/request.ts';
import { readRunLog } from './state/run-logs.ts';
import { doubtInCall } from './stream/doubt.ts';
import { Fold } from './stream/fold.ts';
import { vendorNamed } from './vendors/index.ts';

interface SavedRun {
  path: string;
  stderrPath?: string;
  exitCode?: number;
  sandbox?: Sandbox;
  web?: boolean;
  vendor?: string;
}

/** No run-log is larger than this, so a larger file must be a stream. */
const MAX_DOCUMENT_BYTES = 1 << 20;

/** Judges a saved stream or a run-log, without a vendor and without writing anything. */
export async function classify(saved: SavedRun): Promise<Report> {
  // It may be a pipe, so it is opened once.
  const rest = readChunks({ path: saved.path, label: 'the file' });
  const head = await takeBytes(rest, MAX_DOCUMENT_BYTES);
  if (head.length > MAX_DOCUMENT_BYTES) return classifyStream(saved, head, rest);
  const text = unfence(head.toString());
  const document = parseObject(text);
  if (document && 'evidence' in document) return classifyRunLog(saved.path, head);
  return classifyStream(saved, Buffer.from(document ? JSON.stringify(document) : text), rest);
}

async function classifyRunLog(path: string, bytes: Buffer): Promise<Report> {
  const runLog = readRunLog(path, bytes);
  const { evidence, vendor_version, model, attempts, elapsed_s, partial_answer_file } = runLog;
  const details = { vendor_version, model, attempts, elapsed_s, partial_answer_file, run_log: path };
  const verdict = await judgeRun(evidence, vendor_version);
  return verdictReport(verdict, {
    ...details,
    advice: nameRunLog(verdict.advice, path),
    vendor: evidence.vendor,
    vendor_exit_code: evidence.exit_code,
  });
}

async function classifyStream(saved: SavedRun, head: Buffer, rest: AsyncIterable<Buffer>): Promise<Report> {
  const { stderrPath, exitCode = 0, sandbox = saved.web ? 'read-only' : 'permissive' } = saved;
  const vendor = vendorNamed(saved.vendor);
  const audit = new ReadAudit('/');
  const profile = profileOf(sandbox, saved.web);
  const fold = new Fold({
    vendor,
    reader: await vendor.loadReader(),
    profile,
    onFact: (fact) => audit.observe(fact),
  });
  fold.stdout.push(head);
  for await (const chunk of rest) fold.stdout.push(chunk);
  for await (const chunk of stderrPath ? readChunks({ path: stderrPath, label: '--stderr' }) : [])
    fold.stderr.push(chunk);

  const run = fold.finish({ exit_code: exitCode, deadline_hit: false });
  audit.endAttempt(run);
  doubtInCall(run, audit.digest(), saved);
  let verdict = await judgeRun(run.evidence);
  const { token } = await judgeRun(withoutDoubt(run.evidence));
  // A stream of an unknown sandbox is held to no limit on tools, but it may still have been offered searches.
  const mayAsk = vendor.needsFileMap && saved.sandbox !== 'permissive';
  const requests = [...run.searchRequests, ...findRequests([run.answer.text, run.result?.structured])];
  if (mayAsk && requests.length > 0 && (token === 'ok' || token === 'schema-fail'))
    verdict = await judgeRun({ ...run.evidence, halt: { cause: 'still-searching' } });
  return verdictReport(verdict, {
    conversation_id: run.conversationId ?? null,
    vendor: vendor.name,
    vendor_exit_code: exitCode,
    model: run.model ?? null,
    usage: sumUsage([run.result?.usage]),
    ...countsOf(audit.digest()),
  });
}
