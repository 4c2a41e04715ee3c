import { sumUsage, verdictReport } from './call/make-report.ts';
import { profileOf, type Sandbox } from './call/request.ts';
import { readBytes, readChunks } from './input.ts';
import { parseObject, unfence } from './json.ts';
import { judgeRun } from './judge-run.ts';
import { ReadAudit } from './read-audit.ts';
import type { Report } from './report.ts';
import { readRunLog } from './state/run-logs.ts';
import { Fold } from './stream/fold.ts';
import { vendorNamed } from './vendors/index.ts';

export interface SavedRun {
  path: string;
  stderrPath?: string;
  exitCode?: number;
  sandbox?: Sandbox;
  web?: boolean;
  vendor?: string;
}

/** No run-log is larger, so a file that is can only be a stream. */
const MAX_DOCUMENT_BYTES = 1 << 20;

/** Judges a saved stream or a run-log, without a vendor and without writing anything. */
export async function classify(saved: SavedRun): Promise<Report> {
  const input = { path: saved.path, label: 'the file' };
  const head = await readBytes({ ...input, maxBytes: MAX_DOCUMENT_BYTES });
  const whole = head.length <= MAX_DOCUMENT_BYTES ? unfence(head.toString()) : undefined;
  const document = whole === undefined ? undefined : parseObject(whole);
  if (document && 'evidence' in document) return classifyRunLog(saved.path);
  return classifyStream(
    saved,
    whole === undefined ? readChunks(input) : [Buffer.from(document ? JSON.stringify(document) : whole)],
  );
}

async function classifyRunLog(path: string): Promise<Report> {
  const { evidence, vendor_version, model, attempts, elapsed_s, partial_answer_file } = readRunLog(path);
  const details = {
    vendor: evidence.vendor,
    vendor_exit_code: evidence.exit_code,
    vendor_version,
    model,
    attempts,
    elapsed_s,
    partial_answer_file,
  };
  return verdictReport(await judgeRun(evidence, vendor_version), { ...details, run_log: path });
}

async function classifyStream(saved: SavedRun, stdout: AsyncIterable<Buffer> | Buffer[]): Promise<Report> {
  const { stderrPath, exitCode = 0, sandbox = saved.web ? 'read-only' : 'permissive' } = saved;
  const vendor = vendorNamed(saved.vendor);
  const audit = new ReadAudit('/');
  const fold = new Fold({
    vendor,
    profile: profileOf(sandbox, saved.web),
    onFact: (fact) => audit.observe(fact),
  });
  for await (const chunk of stdout) fold.stdout.push(chunk);
  for await (const chunk of stderrPath ? readChunks({ path: stderrPath, label: '--stderr' }) : [])
    fold.stderr.push(chunk);

  const run = fold.finish({ exit_code: exitCode, deadline_hit: false });
  const verdict = await judgeRun(run.evidence);
  const digest = audit.digest();
  return verdictReport(verdict, {
    conversation_id: run.conversationId ?? null,
    vendor: vendor.name,
    vendor_exit_code: exitCode,
    model: run.model ?? null,
    usage: sumUsage([run.result?.usage]),
    files_read: digest.files_read.length + digest.files_read_omitted,
    web_steps: digest.web.length + digest.web_omitted,
  });
}
